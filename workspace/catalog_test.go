package workspace

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func (d *fixture) stored(c *Changeset, name string) string {
	return filepath.Join(d.StateDir(), "changesets", c.ID(), name)
}

func (d *fixture) wantListed(want ...*Changeset) {
	d.t.Helper()
	list := d.Changesets(background)
	for i := range max(len(list), len(want)) {
		if len(list) != len(want) || list[i].ID != want[i].ID() {
			d.t.Fatalf("the list is %+v, want %d changesets in order", list, len(want))
		}
	}
}

func TestOneLiveServerOwnsAChangeset(t *testing.T) {
	d := newFixture(t, tree{"f": numberedLines(5)})
	other := d.second()
	first, second := d.replace(nil, "f", "line 1.", "one\nmore"), other.replace(nil, "f", "line 5.", "five")
	if list := other.Changesets(background); len(list) != 2 || !list[0].Elsewhere || list[1].Elsewhere {
		t.Fatalf("the list is %+v", list)
	}
	d.fails(errOf(other.Changeset(first.ID())), Failed, "another running Tenon")
	other.accept(second)
	d.must(d.Close())
	first, err := other.Changeset(first.ID())
	d.must(err)
	other.accept(first)
	d.wantDisk(tree{"f": "one\nmore\nline 2.\nline 3.\nline 4.\nfive\n"})
	for _, id := range []string{"", "../" + first.ID(), "aaaaaaaaaa"} {
		if _, err := other.Changeset(id); !errors.Is(err, ErrUnknownID) {
			t.Errorf("the id %q gives %v", id, err)
		}
	}
}

func TestARecordThatCannotBeReadIsReportedAndTheOthersOpen(t *testing.T) {
	for name, harm := range map[string]struct {
		file    string
		change  func(string) string
		message string
	}{
		"cut short":      {"record.json", func(data string) string { return data[:len(data)/2] }, "set aside"},
		"emptied":        {"record.json", func(string) string { return "" }, "set aside"},
		"one changed":    {"record.json", func(data string) string { return strings.Replace(data, "two", "tw0", 1) }, "set aside"},
		"a changed blob": {"blobs/*", strings.ToUpper, "set aside"},
		"newer":          {"record.json", func(data string) string { return strings.Replace(data, `"version":1`, `"version":99`, 1) }, "newer Tenon"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"f": "one\n"})
			harmed, sound := d.replace(nil, "f", "one", "two"), d.replace(nil, "f", "one", "three")
			d.must(d.Close())
			files, _ := filepath.Glob(d.stored(harmed, harm.file))
			data, err := os.ReadFile(files[0])
			d.must(errors.Join(err, os.WriteFile(files[0], []byte(harm.change(string(data))), 0o600)))
			d.start()
			d.wantListed(sound)
			if problems := d.Problems(); len(problems) != 1 || !strings.Contains(problems[0], harmed.ID()) || !strings.Contains(problems[0], harm.message) {
				t.Fatalf("the problems are %q", problems)
			}
			if _, err := d.Changeset(harmed.ID()); err == nil {
				t.Fatal("it opens")
			}
			if kept, _ := filepath.Glob(filepath.Join(d.StateDir(), "*", harmed.ID()+"*", "record.json")); len(kept) != 1 {
				t.Fatalf("its record is at %q", kept)
			}
		})
	}
}

func TestOnlyResolvedChangesetsArePruned(t *testing.T) {
	d := newFixture(t, tree{"f": "0\n", "g": "0\n"})
	unresolved := d.replace(nil, "g", "0", "1")
	var resolved []*Changeset
	for i := range 3 {
		resolved = append(resolved, d.replace(nil, "f", fmt.Sprint(i), fmt.Sprint(i+1)))
		d.accept(resolved[i])
	}
	wantKept := func(n int) {
		t.Helper()
		if history := d.History(background); len(history) != n || n > 0 && history[0].ID != resolved[2].ID() {
			t.Fatalf("want the newest %d, got %+v", n, history)
		}
		d.wantListed(unresolved)
	}
	d.second().prune(time.Now().Add(2*keepFor), 0)
	wantKept(3) // a live server holds them
	d.must(d.Close())
	d.start()
	wantKept(3)
	d.prune(time.Now(), 0)
	wantKept(1)
	d.prune(time.Now().Add(2*keepFor), keepBytes)
	wantKept(0)
}

func TestOldResolvedChangesetsAreLetGoAndStillWork(t *testing.T) {
	d := newFixture(t, tree{"unresolved": "one\n", "unsaved": "one\n"})
	d.open("unsaved")
	unresolved, unsaved := d.replace(nil, "unresolved", "one", "two"), d.replace(nil, "unsaved", "one", "two")
	d.accept(unsaved)
	var resolved []*Changeset
	for i := range keepAwake + 3 {
		resolved = append(resolved, d.NewChangeset("test"))
		d.write(resolved[i], fmt.Sprint(i), "new\n")
		d.accept(resolved[i])
	}
	if held := d.Held(); len(held) != keepAwake+2 || !slices.Contains(held, unresolved) || !slices.Contains(held, unsaved) {
		t.Fatalf("%d changesets are held", len(held))
	}
	d.undo(resolved[0])
	d.wantHunks(resolved[0], "p")
	if again, err := d.Changeset(resolved[1].ID()); again != resolved[1] || again.Revision() != 1 {
		t.Fatalf("taking it again gives %p, %v", again, err)
	}

	other := d.second()
	taken, err := other.Changeset(resolved[2].ID())
	d.must(err)
	other.undo(taken)
	d.fails(errOf(resolved[2].Write("f", "", nil)), Failed, "another running Tenon")
	d.must(other.Close())
	d.wantHunks(resolved[2], "p")
}

func TestTypingAfterASaveKeepsNoChangesetHeld(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n\nend\n"})
	d.open("f")
	saved := d.replace(nil, "f", "one", "two")
	d.accept(saved)
	d.put(tree{"f": "two\n\nend\n"})
	d.show("f", "two\n\nend\ntyped\n")
	for i := range keepAwake {
		later := d.NewChangeset("test")
		d.write(later, fmt.Sprint(i), "new\n")
		d.accept(later)
	}
	if slices.Contains(d.Held(), saved) {
		t.Fatal("a changeset whose hunks are on disk is still held")
	}
}

func TestBlobsThatNoHunkNeedsAreRemoved(t *testing.T) {
	d := newFixture(t, tree{})
	c := d.NewChangeset("test")
	for i := range 3 {
		d.write(c, "f", fmt.Sprint(i))
	}
	if blobs, _ := filepath.Glob(d.stored(c, "blobs/*")); len(blobs) != 1 {
		t.Fatalf("the blobs are %q", blobs)
	}
}

var addFixture = flag.Bool("fixture", false, "write the fixture of a new store.Version; a released one is never rewritten")

// The fixture holds a record with every kind of entry, its blobs, a mark, and the journal of an apply that crashed.
func TestFormat1StillOpens(t *testing.T) {
	const fixture = "testdata/format-1"
	d := newFixture(t, tree{"applied": "two\n", "text": "caf\xe9 2\n", "new/place": "1", "made": "\x00"})
	d.must(os.CopyFS(d.StateDir(), os.DirFS(fixture)))
	d.must(d.Close())
	d.start()
	d.wantDisk(tree{"applied": "two\n", "text": "caf\xe9 1\n", "old": "1", "gone/file": "2"})

	c, err := d.Changeset(d.Changesets(background)[0].ID)
	d.must(err)
	snapshot := c.Snapshot(background)
	if decisions, _ := c.Decisions(0); snapshot.Title != "test" || snapshot.TaskID != "task" || snapshot.Tested != TestsPassed || len(decisions) != 1 {
		t.Fatalf("it opens as %+v with %+v", snapshot, decisions)
	}
	d.write(c, "old", "staged over")
	d.must(errOf(c.Delete("text")))
	d.must(c.Rewind(c.record.Marks[0].Sum.String()))
	d.wantHunks(c, "pppp")
	d.undo(c)
	d.accept(c)
	d.wantDisk(tree{"applied": "two\n", "text": "caf\xe9 2\n", "new/place": "1", "made": "\x00"})
}

// The fixture holds a record with a base, a pack, a large mark, a reject, an amendment and an edit over the base.
func TestFormat2StillOpens(t *testing.T) {
	const fixture = "testdata/format-2"
	before, want := tree{}, tree{}
	for i := range 102 {
		before[fmt.Sprint(i)], want[fmt.Sprint(i)] = fmt.Sprintln(i), fmt.Sprintln(-i-1)
	}
	d := newFixture(t, before)
	if *addFixture {
		c := d.rewriteAll(want)
		d.mark(c)
		d.reject(c, hunksOf(c)[0].ID)
		d.must(c.Amend("1", "mine\n"))
		d.write(c, "2", "later\n")
		d.must(os.CopyFS(filepath.Join(fixture, "changesets", c.ID()), os.DirFS(d.stored(c, ""))))
		t.Skip("written")
	}
	d.must(os.CopyFS(d.StateDir(), os.DirFS(fixture)))
	c, err := d.Changeset(d.Changesets(background)[0].ID)
	d.must(err)
	if got := d.read(c.View(), "2"); got != "later\n" {
		t.Fatalf("the edit over the base gives %q", got)
	}
	d.must(c.Rewind(c.record.Marks[0].Sum.String()))
	d.restore(c)
	d.accept(c)
	want["1"] = "mine\n"
	d.wantDisk(want)
}
