package ignore

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/gitrepo"
)

// maxIncludes bounds the work that a repository's configuration can ask for.
const maxIncludes = 32

// config is the part of git's configuration that bears on ignoring.
type config struct {
	excludesFile string
	ignoreCase   bool

	gitDir   string
	read     gitrepo.Reader
	includes int
}

func loadConfig(gitDir, sharedDir string, read gitrepo.Reader) config {
	userDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), gitrepo.Resolve("", "~/.config")), "git")
	c := config{excludesFile: filepath.Join(userDir, "ignore"), gitDir: gitDir, read: read}
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		c.load(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		c.load(global)
	} else {
		c.load(filepath.Join(userDir, "config"))
		c.load(gitrepo.Resolve("", "~/.gitconfig"))
	}
	if sharedDir != "" {
		c.load(filepath.Join(sharedDir, "config"))
		c.load(filepath.Join(gitDir, "config.worktree"))
	}
	return c
}

func (c *config) load(path string) {
	text := strings.TrimPrefix(string(c.read(path)), byteOrderMark)
	text = strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(text)
	var section, subsection string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if header, found := strings.CutPrefix(line, "["); found {
			section, subsection, line = parseHeader(header)
		}
		key, value, hasValue := strings.Cut(line, "=")
		value = parseValue(value)
		switch name := strings.ToLower(section + "." + parseValue(key)); {
		case name == "core.excludesfile" && subsection == "":
			c.excludesFile = value
		case name == "core.ignorecase" && subsection == "":
			c.ignoreCase = !hasValue || isTrue(value)
		case name == "include.path", name == "includeif.path" && c.holds(subsection, filepath.Dir(path)):
			if c.includes++; c.includes <= maxIncludes {
				c.load(gitrepo.Resolve(filepath.Dir(path), value))
			}
		}
	}
}

// parseHeader takes what follows the opening bracket of [section "subsection"].
func parseHeader(header string) (section, subsection, rest string) {
	if section, quoted, found := strings.Cut(header, ` "`); found && !strings.Contains(section, "]") {
		subsection, rest, _ = strings.Cut(quoted, `"]`)
		return strings.TrimSpace(section), subsection, rest
	}
	section, rest, _ = strings.Cut(header, "]")
	return section, "", rest
}

// parseValue removes quotes, escapes and a trailing comment.
func parseValue(text string) string {
	var value []byte
	quoted, end := false, 0
	text = strings.TrimSpace(text)
	for i := 0; i < len(text) && (quoted || text[i] != '#' && text[i] != ';'); i++ {
		switch b := text[i]; {
		case b == '"':
			quoted = !quoted
		case b == '\\' && i+1 < len(text):
			i++
			value = append(value, text[i])
			end = len(value)
		default:
			if value = append(value, b); quoted || b != ' ' && b != '\t' {
				end = len(value)
			}
		}
	}
	return string(value[:end])
}

func isTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

// holds evaluates the gitdir conditions of includeIf, found in a file in the folder base.
func (c *config) holds(condition, base string) bool {
	kind, glob, _ := strings.Cut(condition, ":")
	if c.gitDir == "" || kind != "gitdir" && kind != "gitdir/i" {
		return false
	}
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	if strings.HasPrefix(glob, "~/") || strings.HasPrefix(glob, "./") {
		glob = gitrepo.Resolve(base, glob)
	}
	glob, absolute := strings.CutPrefix(glob, "/")
	if !absolute {
		glob = "**/" + glob
	}
	segments, ok := compile(glob, kind == "gitdir/i")
	return ok && matchPath(segments, strings.TrimPrefix(c.gitDir, "/"))
}
