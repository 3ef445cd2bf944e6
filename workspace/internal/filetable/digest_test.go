package filetable

import (
	"io/fs"
	"os"
	"testing"
)

func digest(t testing.TB, snapshot *Snapshot, changes ...Change) string {
	t.Helper()
	value, err := Digest(t.Context(), snapshot, changes)
	must(t, err)
	return value
}

func TestTheDigestFollowsContentAlone(t *testing.T) {
	bothWays(t, func(t *testing.T, options Options) {
		tr := newTree(t, files{".gitignore": "*.log\n", "a": "one", ".env": "KEY=1"})
		table := tr.table("", options)
		first := digest(t, tr.snapshot(table))
		for _, step := range []struct {
			write files
			same  bool
		}{
			{files{"a": "one", "out.log": "noise"}, true},
			{files{"a": "two"}, false},
			{files{"a": "one"}, true},
			{files{".env": "KEY=2"}, false},
			{files{".env": "KEY=1", "empty": ""}, false},
		} {
			if tr.write(step.write); (digest(t, tr.snapshot(table)) == first) != step.same {
				t.Errorf("after writing %q, same should be %v", step.write, step.same)
			}
		}
	})
}

func TestChangesHaveTheDigestThatTheyWillOnDisk(t *testing.T) {
	tr := newTree(t, files{"a": "one", "run": "echo", "old/x": "", "old/y": ""})
	table := tr.table("", Options{})
	changes := []Change{
		{Path: "a", Content: []byte("two")},
		{Path: "link", Mode: fs.ModeSymlink, Content: []byte("a")},
		{Path: "new/deep/b", Content: []byte("b")},
		{Path: "old", Deleted: true},
		{Path: "old/x", Deleted: true},
		{Path: "run", Mode: 0o755, Content: []byte("echo")},
	}
	before := tr.snapshot(table)
	staged := digest(t, before, changes...)
	if digest(t, before, changes[:5]...) == staged {
		t.Error("a mode makes no difference")
	}
	tr.write(files{"a": "two", "new/deep/b": "b"})
	must(t, os.Symlink("a", tr.path("link")))
	must(t, os.RemoveAll(tr.path("old")))
	must(t, os.Chmod(tr.path("run"), 0o700))
	if digest(t, tr.snapshot(table)) != staged {
		t.Error("the digest changed when the changes were written")
	}
}

func TestAFileThatChangedBeforeItWasHashedMatchesNothingLater(t *testing.T) {
	tr := newTree(t, files{"a": "one"})
	table := tr.table("", Options{})
	older := tr.snapshot(table)
	tr.write(files{"a": "three"})
	if digest(t, older) == digest(t, tr.snapshot(table)) {
		t.Error("the older snapshot took on the newer content")
	}
}
