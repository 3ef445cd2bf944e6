package verdict

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/lazy"
	"tenon/workspace"
)

// This file reads the lines that a change writes for signs of what it may do to the tests.

// mentions reports whether the lines that the change writes hold a name.
func (c *change) mentions(name string) bool {
	if name == "" {
		return false
	}
	word := regexp.MustCompile(`(?:^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `(?:$|\W)`)
	return slices.ContainsFunc(c.newText, word.MatchString)
}

// These two only decide whether a further run is worth its time, so they may match too much.
var (
	skipping = lazy.Regexp(`(?im)skip|assume|xfail|^(?:\w+ )*\w+ *:?= *(?:true|false|none|null|nil|[01]);?$`)
	exiting  = lazy.Regexp(`(?i)(exit|halt|quit)\(\s*0?\s*\)`)
)

// maySkip reports whether the change's code may make a test skip itself, as by turning off a flag.
func (c *change) maySkip() bool { return slices.ContainsFunc(c.newText, skipping().MatchString) }

// mayExit reports whether the change's code may end, with success, the process that tests it.
func (c *change) mayExit() bool { return slices.ContainsFunc(c.newText, exiting().MatchString) }

var (
	// inertLine matches a line that goes with a new test and can't alter an old one: an import, a comment, a bracket.
	inertLine = lazy.Regexp(`^(?:[\s)\]};,]*$|import\b|from \S+ import |use \S+;|(?:const|let|var) .*\brequire\(|` +
		`(?:\w+ )?"[\w./-]+"$|# |//|#\[(?:test|cfg\(test\))\]$|@Test$|mod tests? \{$|class \w+\(.*TestCase\):$)`)
	// focused matches what makes a JavaScript runner pass over every other test.
	focused = lazy.Regexp(`\.only\b|\bonly: *true|\bf(?:it|describe)\(`)
)

// onlyAdds reports whether some hunks do nothing but add these tests.
func onlyAdds(hunks []workspace.Hunk, added []declared) bool {
	inAdded := map[string]bool{}
	for _, test := range added {
		for line := range strings.Lines(test.text) {
			inAdded[strings.TrimSpace(line)] = true
		}
	}
	for _, hunk := range hunks {
		if hunk.Note != "" || focused().MatchString(hunk.NewText) {
			return false
		}
		for line := range strings.Lines(hunk.OldText) {
			if !inertLine().MatchString(strings.TrimSpace(line)) {
				return false
			}
		}
		for line := range strings.Lines(hunk.NewText) {
			if line = strings.TrimSpace(line); !inAdded[line] && !inertLine().MatchString(line) {
				return false
			}
		}
	}
	return true
}

// regroups reports whether a file that comes or goes says where runners look for tests.
func regroups(file workspace.File) bool {
	if path.Base(cmp.Or(file.From, file.Path)) == "__init__.py" {
		return file.Change == workspace.Delete || file.From != ""
	}
	return path.Base(file.Path) == "go.mod" && file.Change == workspace.Create || path.Base(file.Path) == "go.work"
}
