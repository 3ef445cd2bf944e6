// Package testcode reads a change to tell tests from the code that they test, and from the definition of the check.
package testcode

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/linediff"
	"tenon/internal/toolchain"
	"tenon/internal/verdict/report"
	"tenon/workspace"
)

// Kind is the part that a hunk plays.
type Kind int

const (
	// Code is anything else. A hunk that changes both code and tests is code.
	Code Kind = iota
	// Test is tests, with their helpers, fixtures and snapshots.
	Test
	// Check is what the check runs: a make target, a script, the runner's configuration.
	Check
)

var (
	testName = lazy.Regexp(`^(` +
		`.*_test\.(go|py|rb|exs|c|cc|cpp|dart|lua|ts)|test_.*\.(py|rb|c|cc|cpp|lua)|(conftest|.*_tests)\.py|` +
		`tests?\.(py|rs|[cm]?[jt]s)|test-.*\.[cm]?[jt]s|` +
		`.*[._-](test|spec|test-d)\.[cm]?[jt]sx?|.*_spec\.(rb|lua)|.*_tests?\.rs|.*\.(snap|bats|golden)|` +
		`.*[a-z\d](Test|Tests|IT)\.(java|kt|scala|cs|php|swift)` +
		`)$`)
	testFolder = lazy.Regexp(`(^|/)(tests?|specs?|testdata|__tests__|__snapshots__|__mocks__|__fixtures__)/`)
	// compiled files never define a check.
	compiled = lazy.Regexp(`\.(go|rs|java|kt|c|h|cc|cpp|hpp|md)$`)
)

func isTestFile(name string) bool {
	return !strings.Contains("/"+name, "/src/main/") &&
		(testName().MatchString(path.Base(name)) || testFolder().MatchString(name))
}

// Sort gives the kind of each hunk of a file. Files is the project without the change, and check its command.
func Sort(file workspace.File, files toolchain.Files, check string) []Kind {
	kinds := make([]Kind, len(file.Hunks))
	oldPath := cmp.Or(file.From, file.Path)
	mayDefine := !compiled().MatchString(file.Path) && !testName().MatchString(path.Base(file.Path))
	var definitions []toolchain.Definition
	if mayDefine {
		definitions = report.Definitions(files, check)
	}
	for i, hunk := range file.Hunks {
		after := withHunk(file, hunk)
		switch {
		case mayDefine && !slices.Equal(definitions, report.Definitions(changed{files, file, after}, check)):
			kinds[i] = Check
		case isTestFile(oldPath) || isTestFile(file.Path) && file.From == "":
			kinds[i] = Test
		case path.Ext(file.Path) == ".rs" && file.From == "" && onlyRustTestsDiffer(file.Path, file.Text, after):
			kinds[i] = Test
		}
	}
	return kinds
}

// withHunk is a file's text after one hunk alone.
func withHunk(file workspace.File, hunk workspace.Hunk) string {
	if hunk.Start > hunk.End || hunk.End > len(file.Text) {
		return file.Text
	}
	return linediff.Apply(file.Text, []linediff.Splice{{Start: hunk.Start, End: hunk.End, Text: hunk.NewText}})
}

// changed is a project in which one file has another text, or has been made, moved or deleted.
type changed struct {
	toolchain.Files
	file workspace.File
	text string
}

func (c changed) isGone(name string) bool {
	return name == c.file.From || name == c.file.Path && c.file.Change == workspace.Delete
}

func (c changed) Text(name string) (string, bool) {
	switch {
	case c.isGone(name):
		return "", false
	case name == c.file.Path:
		return c.text, true
	}
	return c.Files.Text(name)
}

func (c changed) Exists(name string) bool {
	return !c.isGone(name) && (name == c.file.Path || c.Files.Exists(name))
}

func (c changed) Names(dir string) []string {
	names := c.Files.Names(dir)
	if base := path.Base(c.file.Path); path.Dir(c.file.Path) == dir && !slices.Contains(names, base) {
		names = append(slices.Clone(names), base)
		slices.Sort(names)
	}
	return names
}
