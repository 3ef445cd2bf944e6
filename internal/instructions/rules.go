package instructions

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/paths"
)

const (
	maxImportDepth = 5
	maxRulesFiles  = 64
)

// Rules is the text of one file of rules.
type Rules struct {
	Path, Text string
	// Personal is set for the person's own rules, which hold in every project.
	Personal bool
}

// Rules reads those of a folder under the root, each file followed by what it imports. The root's begin with
// the person's own, and with those of the folders above it in the repository.
func (r *Reader) Rules(folder string) []Rules {
	g := gathering{Reader: r}
	folders := []place{{path: filepath.Join(r.root, folder)}}
	if folder == "." {
		folders = r.projectFolders()
		if r.configDir != "" {
			g.addFile(place{filepath.Join(r.configDir, "AGENTS.md"), true})
		}
	}
	for _, folder := range folders {
		if !g.addFile(folder.join("AGENTS.md")) {
			g.addFile(folder.join("CLAUDE.md"))
		}
		g.addFile(folder.join("CLAUDE.local.md"))
	}
	return g.rules
}

// gathering collects files of rules, each once.
type gathering struct {
	*Reader
	rules []Rules
	seen  []string
}

// addFile adds a folder's own file, and reports whether it has any rules.
func (g *gathering) addFile(file place) bool {
	text, err := g.read(file)
	// The person may have let tools read the folder that it links to.
	if errors.Is(err, errOutside) {
		if document, readErr := g.view.Read(file.path); readErr == nil {
			text, err = document.Text, nil
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		g.report("The model is not given the rules in %s: %v.", g.name(file), reason(err))
	}
	g.add(file, text, 0)
	return strings.TrimSpace(text) != ""
}

func (g *gathering) add(file place, text string, depth int) {
	real := paths.Real(file.path)
	if strings.TrimSpace(text) == "" || slices.Contains(g.seen, real) {
		return
	}
	g.rules, g.seen = append(g.rules, Rules{g.name(file), text, file.personal}), append(g.seen, real)
	if extension := filepath.Ext(file.path); extension != "" && !isMarkdown(file.path) {
		return // in code and data, an @ means something else
	}
	for _, written := range imports(text) {
		imported := place{locate(written, filepath.Dir(real)), file.personal}
		if slices.Contains(g.seen, paths.Real(imported.path)) {
			continue
		}
		text, err := g.read(imported)
		switch {
		case errors.Is(err, fs.ErrNotExist) && !isMarkdown(written): // more likely a person or a package than a file
		case err != nil:
			g.report("%s imports @%.200s, which the model is not given: %v.", g.name(file), written, reason(err))
		case depth == maxImportDepth || len(g.rules) >= maxRulesFiles:
			g.report("Not all the imports of %s are followed: the most is %d files, %d deep.",
				g.name(file), maxRulesFiles, maxImportDepth)
			return
		default:
			g.add(imported, text, depth+1)
		}
	}
}

// reason is an error as the end of a sentence.
func reason(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "there is no such file"
	}
	return strings.TrimSuffix(err.Error(), ".")
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdc", ".mdx"}, strings.ToLower(filepath.Ext(name)))
}

func locate(written, from string) string {
	if rest, inHome := paths.Within("~", written); inHome {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(from, written)
}

var (
	fence    = regexp.MustCompile("^[ \t>]*(`{3,}|~{3,})")
	codeSpan = regexp.MustCompile("``.*?``|`[^`]*`")
	mention  = regexp.MustCompile(`(?:^|[\s\p{Zs}(*（：])@((?:\\ |[^\s\p{Zs}#。，、）])+)`)
	unescape = strings.NewReplacer(`\ `, " ", `\`, "/")
)

// imports lists the paths that Markdown names with an @, outside its code.
func imports(text string) (written []string) {
	const mostMentions = 1000
	open := ""
	for line := range strings.Lines(text) {
		marks := fence.FindStringSubmatch(line)
		switch {
		case marks != nil && open == "":
			open = marks[1]
		case marks != nil && strings.HasPrefix(marks[1], open):
			open = ""
		case open == "":
			prose := codeSpan.ReplaceAllString(line, " ")
			for _, match := range mention.FindAllStringSubmatch(prose, mostMentions-len(written)) {
				written = append(written, strings.TrimRight(unescape.Replace(match[1]), ".,;:!?)*"))
			}
		}
	}
	return written
}
