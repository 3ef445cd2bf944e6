package loop

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
	"tenon/internal/describe"
	"tenon/workspace"
)

// rulesFiles are the names of a folder's rules. The first that has any text counts.
var rulesFiles = []string{"AGENTS.md", "CLAUDE.md"}

// rules reads the rules of those folders where they differ from what the model was told, with their new digests.
func (t *turn) rules(folders []string, told map[string]string) ([]prompt.Rules, map[string]string) {
	var changed []prompt.Rules
	digests := map[string]string{}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		rules, digest := t.rulesIn(folder)
		if digest == told[folder] {
			continue
		}
		if room := t.window.stated * model.BytesPerToken / 3; len(rules.Text) > room {
			t.notice(rules.Path + " would take more than a third of the model's window, so its middle is left out.")
			rules.Text = clip(rules.Text, room)
		}
		changed, digests[folder] = append(changed, rules), digest
	}
	return changed, digests
}

// rulesIn reads the person's own text, since an edit that is only staged is no rule yet. The digest is "" if there is none.
func (t *turn) rulesIn(folder string) (rules prompt.Rules, digest string) {
	view, none := t.Workspace.View(), prompt.Rules{Path: path.Join(folder, rulesFiles[0])}
	if entry, err := view.Stat(folder); err != nil || entry.Type != workspace.Dir {
		return none, ""
	}
	for _, name := range rulesFiles {
		name = path.Join(folder, name)
		switch document, err := view.Read(name); {
		case workspace.KindOf(err) == workspace.NotFound:
		case err != nil:
			t.warn("The model is not given the rules in %s: %v", name, err)
		case strings.TrimSpace(document.Text) != "":
			if !utf8.ValidString(document.Text) {
				t.warn("%s is not UTF-8, so the model misses some of its characters. Save it as UTF-8, or set files.encoding.", name)
			}
			return prompt.Rules{Path: name, Text: strings.ToValidUTF8(document.Text, "\uFFFD")}, fmt.Sprintf("%.8x", sha256.Sum256([]byte(document.Text)))
		}
	}
	return none, ""
}

// foldersOf lists the root and every folder whose rules the model was told.
func foldersOf(told map[string]string) []string {
	return slices.AppendSeq([]string{"."}, maps.Keys(told))
}

// folders lists those that a call touches.
func (t *turn) folders(call model.Call) []string {
	var folders []string
	for _, path := range t.paths(call) {
		folders = append(folders, ancestors(path)...)
	}
	return folders
}

// paths lists the canonical paths in a call's arguments.
func (t *turn) paths(call model.Call) []string {
	cwd, _ := argumentsOf(call)["cwd"].(string)
	return t.resolve(append(describe.Of(call.Name, call.Object()).Paths, cwd))
}

// resolve gives the canonical names of those paths that can be read.
func (t *turn) resolve(given []string) (paths []string) {
	for _, path := range given {
		if resolved, err := t.Workspace.Resolve(path); err == nil && path != "" {
			paths = append(paths, resolved)
		}
	}
	return paths
}

var dependency = regexp.MustCompile(`^vendor/|(^|/)(node_modules|site-packages)/`)

// ancestors lists a path, which may be a folder, and the folders between it and the root.
// It leaves out those of a library, under the root or not: its rules are for its own authors.
func ancestors(name string) []string {
	var folders []string
	for ; name != "." && !path.IsAbs(name); name = path.Dir(name) {
		if !dependency.MatchString(name) {
			folders = append(folders, name)
		}
	}
	return folders
}
