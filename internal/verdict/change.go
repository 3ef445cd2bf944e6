package verdict

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tenon/internal/toolchain"
	"tenon/internal/verdict/report"
	"tenon/internal/verdict/testcode"
	"tenon/workspace"
)

// change is a changeset's hunks, sorted by the part that they play.
type change struct {
	// code, tests and checks hold hunk ids. They are never nil, which would choose every hunk.
	code, tests, checks []string
	// paths are those of all its files.
	paths []string
	// checkFiles are the files in which the change edits what the check runs.
	checkFiles []changedFile
	// oldFiles and newFiles are the files of tests that it touches, by their paths before and after. With shared,
	// it also touches something that any test may use.
	oldFiles, newFiles []string
	shared             bool
	// editsOldTests is set unless every test that was there is surely as it was.
	editsOldTests bool
	// deletesTestFile is set if a whole file of tests goes, whether or not they could be read.
	deletesTestFile bool
	// regroups is set if it makes or removes a file that says where runners look for tests.
	regroups bool

	// The first two are as the files were, and edited, which takes in those added, is as they will be.
	removed, skipped []declared
	edited           []declared
	moved            []move
	newText          []string
}

// move is a test that comes back in another file, or under another name.
type move struct{ from, to declared }

// all is the ids of all its hunks, and is never nil.
func (c *change) all() []string {
	return append(append([]string{}, c.code...), slices.Concat(c.tests, c.checks)...)
}

type changedFile struct {
	path    string
	hunkIDs []string
	created bool
}

// declared is a test in a file of the change.
type declared struct {
	testcode.Declaration
	changedFile
	text  string
	added bool
}

func (d declared) matches(test report.Test) bool {
	return !test.NoLoad && d.covers(test)
}

// keptFromLoading reports whether a failure is that of the file or package which holds the test.
func (d declared) keptFromLoading(test report.Test) bool {
	return test.NoLoad && d.covers(test)
}

// covers reports whether a result is of the test, or of its file's failure to load.
func (d declared) covers(test report.Test) bool {
	return testcode.Matches(test, d.path, d.Name)
}

// renames reports whether the test differs from another only in its name.
func (d declared) renames(other declared) bool {
	own := func(test declared) string { return test.Name[strings.LastIndexByte(test.Name, '.')+1:] }
	return d.Name != other.Name && sameWords(strings.Replace(d.text, own(d), own(other), 1), other.text)
}

// readChange sorts the chosen hunks. View has them, and base has none.
func readChange(
	ctx context.Context, changeset *workspace.Changeset, hunkIDs []string, view, base *workspace.View, check string,
) *change {
	c := &change{code: []string{}, tests: []string{}, checks: []string{}}
	before, after := toolchain.In(base), toolchain.In(view)
	for _, file := range changeset.SnapshotOf(ctx, workspace.Parts{Files: true}).Files {
		file.Hunks = slices.DeleteFunc(slices.Clone(file.Hunks), func(hunk workspace.Hunk) bool {
			return hunk.Conflict || hunkIDs != nil && !slices.Contains(hunkIDs, hunk.ID)
		})
		if len(file.Hunks) > 0 {
			c.addFile(file, testcode.Sort(file, before, check), before, after)
		}
	}
	// A test that comes back in another file, or under another name, has only moved.
	c.removed = slices.DeleteFunc(c.removed, func(gone declared) bool {
		i := slices.IndexFunc(c.edited, func(d declared) bool {
			return d.added && (d.Name == gone.Name || d.renames(gone))
		})
		switch {
		case i < 0:
			return false
		case c.edited[i].Skipped && !gone.Skipped:
			c.skipped = append(c.skipped, gone)
		default:
			c.moved = append(c.moved, move{gone, c.edited[i]})
		}
		if c.edited[i].added = false; c.edited[i].text == gone.text || c.edited[i].renames(gone) {
			c.edited = slices.Delete(c.edited, i, i+1)
		}
		return true
	})
	// Only the whole check shows whether a runner finds a test in its new place.
	c.shared = c.shared || slices.ContainsFunc(c.moved, func(m move) bool { return m.from.path != m.to.path })
	return c
}

func (c *change) addFile(file workspace.File, kinds []testcode.Kind, before, after toolchain.Files) {
	c.paths = append(c.paths, file.Path)
	c.regroups = c.regroups || regroups(file)
	var testHunks []workspace.Hunk
	edits := changedFile{path: file.Path, created: file.Change == workspace.Create}
	for i, hunk := range file.Hunks {
		c.newText = append(c.newText, hunk.NewText)
		switch kinds[i] {
		case testcode.Test:
			c.tests, testHunks = append(c.tests, hunk.ID), append(testHunks, hunk)
		case testcode.Check:
			c.checks, edits.hunkIDs = append(c.checks, hunk.ID), append(edits.hunkIDs, hunk.ID)
		default:
			c.code = append(c.code, hunk.ID)
		}
	}
	if len(edits.hunkIDs) > 0 {
		c.checkFiles, c.editsOldTests, c.shared = append(c.checkFiles, edits), true, true
	}
	oldPath := cmp.Or(file.From, file.Path)
	was := declaredIn(oldPath, before, file)
	if len(was) == 0 && len(testHunks) == 0 {
		return
	}
	is := declaredIn(file.Path, after, file)
	added, touchesOld := c.compareDeclared(was, is, oldPath != file.Path)
	if len(testHunks) == 0 {
		return
	}
	c.shared = c.shared || len(was)+len(is) == 0
	if file.Change != workspace.Create {
		c.oldFiles = append(c.oldFiles, oldPath)
	}
	if file.Change != workspace.Delete {
		c.newFiles = append(c.newFiles, file.Path)
	}
	c.deletesTestFile = c.deletesTestFile || file.Change == workspace.Delete
	if touchesOld || len(added) == 0 || file.Change != workspace.Create && !onlyAdds(testHunks, added) {
		c.editsOldTests = true
	}
}

// declaredIn gives each test of a file the ids of the hunks near it, or else of all the file's hunks.
func declaredIn(name string, files toolchain.Files, file workspace.File) []declared {
	text, _ := files.Text(name) // a file that is missing or no text declares nothing
	found := testcode.Declared(name, text)
	if len(found) == 0 {
		return nil
	}
	lines := strings.SplitAfter(text, "\n")
	var all []string
	spans := make([][2]int, len(file.Hunks))
	for i, hunk := range file.Hunks {
		first := strings.Count(file.Text[:min(hunk.Start, len(file.Text))], "\n") + 1
		all, spans[i] = append(all, hunk.ID), [2]int{first, first + strings.Count(hunk.OldText, "\n")}
	}
	tests := make([]declared, len(found))
	for i, d := range found {
		start := min(max(d.StartLine-1, 0), len(lines))
		tests[i] = declared{Declaration: d, text: strings.Join(lines[start:min(max(d.EndLine, start), len(lines))], "")}
		tests[i].path = name
		for h, span := range spans {
			if span[0] <= d.EndLine && span[1] >= d.StartLine {
				tests[i].hunkIDs = append(tests[i].hunkIDs, all[h])
			}
		}
		if tests[i].hunkIDs == nil {
			tests[i].hunkIDs = all
		}
	}
	return tests
}

// compareDeclared pairs a file's tests by name, in order. It returns those added, and whether any other changed.
func (c *change) compareDeclared(was, is []declared, renamed bool) (added []declared, touchesOld bool) {
	byName := map[string][]declared{}
	for _, test := range is {
		byName[test.Name] = append(byName[test.Name], test)
	}
	for _, old := range was {
		same := byName[old.Name]
		if len(same) == 0 {
			c.removed, touchesOld = append(c.removed, old), true
			continue
		}
		byName[old.Name] = same[1:]
		test := same[0]
		switch {
		case test.Skipped && !old.Skipped:
			c.skipped, touchesOld = append(c.skipped, old), true
		case !sameWords(test.text, old.text) || test.Skipped != old.Skipped:
			c.edited, touchesOld = append(c.edited, test), true
		}
		if renamed {
			c.moved, touchesOld = append(c.moved, move{old, test}), true
		}
	}
	for _, test := range is {
		if left := byName[test.Name]; len(left) > 0 && left[0].StartLine == test.StartLine {
			byName[test.Name], test.added = left[1:], true
			added = append(added, test)
		}
	}
	c.edited = append(c.edited, added...)
	return added, touchesOld
}

func sameWords(a, b string) bool {
	return slices.Equal(strings.Fields(a), strings.Fields(b))
}

// adds reports whether a test is one that the change brings.
func (c *change) adds(test report.Test) bool {
	return slices.ContainsFunc(c.edited, func(d declared) bool { return d.added && d.matches(test) })
}

// wasFailing reports whether a failure is that of a test which the change moves, and which failed in its old place.
func (c *change) wasFailing(test report.Test, before []report.Test) bool {
	return slices.ContainsFunc(c.moved, func(m move) bool {
		return m.to.matches(test) && slices.ContainsFunc(before, func(old report.Test) bool {
			return m.from.matches(old) && (old.Name == test.Name || old.Message == test.Message)
		})
	})
}
