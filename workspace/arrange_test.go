package workspace

import (
	"maps"
	"os"
	"slices"
	"syscall"
	"testing"
)

func TestFilesAndFoldersChangePlaces(t *testing.T) {
	move := func(from, to string) func(*Changeset) error {
		return func(c *Changeset) error { return c.Move(from, to) }
	}
	remove := func(name string) func(*Changeset) error {
		return func(c *Changeset) error { return errOf(c.Delete(name)) }
	}
	write := func(name string) func(*Changeset) error {
		return func(c *Changeset) error { return errOf(c.Write(name, "new\n", nil)) }
	}
	folder := func(name string) func(*Changeset) error {
		return func(c *Changeset) error { return errOf(c.MakeDir(name)) }
	}
	type steps []func(*Changeset) error
	for name, s := range map[string]struct {
		before tree
		steps  steps
		after  tree
	}{
		"a file becomes a folder":     {tree{"a": "1"}, steps{remove("a"), write("a/b")}, tree{"a/b": "new\n"}},
		"a folder becomes a file":     {tree{"a/b/c": "1", "a/e/": ""}, steps{remove("a"), write("a")}, tree{"a": "new\n"}},
		"an empty folder for a file":  {tree{"a": "1"}, steps{remove("a"), folder("a")}, tree{"a/": ""}},
		"a file for an empty folder":  {tree{"a/": ""}, steps{remove("a"), write("a")}, tree{"a": "new\n"}},
		"a folder is emptied":         {tree{"a/b": "1"}, steps{remove("a"), folder("a")}, tree{"a/": ""}},
		"a deleted folder is needed":  {tree{"a/": ""}, steps{remove("a"), write("a/b")}, tree{"a/b": "new\n"}},
		"its last file goes":          {tree{"a/b": "1"}, steps{remove("a/b")}, tree{"a/": ""}},
		"new folders":                 {tree{}, steps{folder("a/b"), write("c/d/e")}, tree{"a/b/": "", "c/d/e": "new\n"}},
		"a folder moves":              {tree{"a/b": "\x00\xff", "a/e/": "", "a/l": "-> b"}, steps{move("a", "x/y")}, tree{"x/y/b": "\x00\xff", "x/y/e/": "", "x/y/l": "-> b"}},
		"two files swap":              {tree{"a": "1", "b": "2"}, steps{move("a", "t"), move("b", "a"), move("t", "b")}, tree{"a": "2", "b": "1"}},
		"a move's source is reused":   {tree{"a": "1"}, steps{move("a", "b"), write("a")}, tree{"a": "new\n", "b": "1"}},
		"a move under its old name":   {tree{"a": "1"}, steps{move("a", "t"), move("t", "a/b")}, tree{"a/b": "1"}},
		"a folder where it was":       {tree{"a": "1"}, steps{move("a", "b"), write("a/c")}, tree{"a/c": "new\n", "b": "1"}},
		"a link goes, not its target": {tree{"a": "1", "l": "-> a"}, steps{remove("l")}, tree{"a": "1"}},
		"a link becomes a file":       {tree{"a": "1", "l": "-> a"}, steps{remove("l"), write("l")}, tree{"a": "1", "l": "new\n"}},
		"a link becomes a folder":     {tree{"d/a": "1", "l": "-> d"}, steps{remove("l"), write("l/a")}, tree{"d/a": "1", "l/a": "new\n"}},
		"through a linked folder":     {tree{"d/a": "1", "l": "-> d"}, steps{write("l/b")}, tree{"d/a": "1", "d/b": "new\n", "l": "-> d"}},
		"awkward names":               {tree{"a \"b\"\t\xff": "1"}, steps{move("a \"b\"\t\xff", "é\\ x "), write("-\n")}, tree{"é\\ x ": "1", "-\n": "new\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, s.before)
			c := d.NewChangeset("test")
			for _, step := range s.steps {
				d.must(step(c))
			}
			d.wantDisk(s.before)
			d.same("git apply", withoutFolders(d.patched(withoutFolders(d.onDisk()), c.Snapshot(background).Diff)), withoutFolders(maps.Clone(s.after)))
			for range 2 {
				c = d.crash(c)
				d.accept(c)
				d.wantDisk(s.after)
				d.wantHunks(c, "")
				d.undo(c)
				d.wantDisk(s.before)
			}
		})
	}
}

func TestAMoveAndItsEditsAreAcceptedInAnyOrder(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {2, 1, 0}} {
		for _, open := range []bool{false, true} {
			d := newFixture(t, tree{"old": "a\nb\nc\n"})
			c := d.replace(nil, "old", "a", "A")
			d.must(c.Move("old", "dir/new"))
			all := d.wantHunks(d.replace(c, "dir/new", "c", "C"), "ppp")
			if open {
				d.show("old", "a\nmine\nc\n")
			} else {
				d.put(tree{"old": "a\nmine\nc\n"})
			}
			for _, i := range order {
				d.accept(c, all[i].ID)
			}
			d.wantSeen(tree{"dir/new": "A\nmine\nC\n"})
			for range order {
				d.undo(c)
			}
			d.wantSeen(tree{"old": "a\nmine\nc\n"})
			d.wantHunks(c, "ppp")
		}
	}
}

func TestAHunkWaitsForThoseThatClearItsWay(t *testing.T) {
	d := newFixture(t, tree{"a": "1"})
	c := d.NewChangeset("test")
	d.must(errOf(c.Delete("a")))
	d.write(c, "a/b", "2")
	all := d.wantHunks(c, "pp")
	d.fails(errOf(c.Apply(background, []string{all[1].ID}, nil)), Stale, "a is a file")
	d.must(errOf(c.Reject([]string{all[0].ID})))
	d.wantHunks(c, "c")
}

func TestWhatAppearsInAFolderIsKept(t *testing.T) {
	d := newFixture(t, tree{"old/a": "1"})
	c := d.NewChangeset("test")
	d.must(errOf(c.Delete("old")))
	d.must(errOf(c.MakeDir("new")))
	d.fails(errOf(c.View().Stat("old")), NotFound)
	d.put(tree{"old/mine": "2"})
	d.accept(c)
	d.put(tree{"new/mine": "3"})
	d.undo(c)
	d.wantDisk(tree{"old/a": "1", "old/mine": "2", "new/mine": "3"})
}

func TestUndoRestoresModesAndSpecialFiles(t *testing.T) {
	d := newFixture(t, tree{"dir/run": "1"})
	d.must(syscall.Mkfifo(d.path("dir/pipe"), 0o640))
	d.must(os.Chmod(d.path("dir/run"), 0o500))
	d.must(os.Chmod(d.path("dir"), 0o700))
	before, c := d.onDisk(), d.NewChangeset("test")
	d.must(errOf(c.Delete("dir")))
	if omitted := c.Snapshot(background).Omitted; !slices.Equal(omitted, []string{"dir/pipe"}) {
		t.Fatalf("omitted is %q", omitted)
	}
	d.accept(c)
	d.wantDisk(tree{})
	d.undo(d.crash(c))
	d.wantDisk(before)
	if d.mode("dir") != 0o700 || d.mode("dir/run") != 0o500 {
		t.Fatalf("the modes are %v and %v", d.mode("dir"), d.mode("dir/run"))
	}
}

func TestUndoOfACreationThatWasEditedSince(t *testing.T) {
	d := newFixture(t, tree{})
	c := d.NewChangeset("test")
	d.write(c, "f", "a\n")
	d.accept(c)
	d.put(tree{"f": "a\nmine\n"})
	d.fails(errOf(c.Undo(background)), Stale, "later edits")
	d.put(tree{"f": "a\n"})
	d.undo(d.replace(c, "f", "a", "b"))
	d.wantDisk(tree{})
	if h := d.wantHunks(c, "p")[0]; h.NewText != "b\n" {
		t.Fatalf("the proposal is %+v", h)
	}
}

func TestAnOpenFileIsDeletedByTheEditorAndComesBackWithItsTyping(t *testing.T) {
	d := newFixture(t, tree{"f": "saved\n"})
	d.show("f", "typed\n")
	c := d.NewChangeset("test")
	d.must(errOf(c.Delete("f")))
	d.show("f", "typed more\n")
	d.wantHunks(c, "c")
	d.show("f", "typed\n")
	d.onEdit = func([]FileEdit) error { return os.Remove(d.path("f")) } // and, like VS Code, no didClose yet
	d.accept(c)
	d.fails(errOf(d.View().Stat("f")), NotFound)
	d.undo(c)
	d.wantDisk(tree{"f": "typed\n"})
}

func TestLookingAtAFileThatIsYetToBeCreated(t *testing.T) {
	d := newFixture(t, tree{})
	c := d.NewChangeset("test")
	d.write(c, "f", "new\n")
	d.show("f", "\n")
	d.accept(c)
	d.wantSeen(tree{"f": "new\n"})
	d.wantDisk(tree{})
	d.show("f", "\n")
	d.wantHunks(c, "p")
}

func TestArrangingRefusesWhatMakesNoSense(t *testing.T) {
	d := newFixture(t, tree{"a": "1", "b": "2", "dir/x": "3", "app/.env": "secret", "repo/.git/config": ""})
	c := d.NewChangeset("test")
	d.fails(c.Move("a", "b"), Exists)
	d.fails(c.Move("a", "dir"), Exists, "whole new path")
	d.fails(c.Move("a", "new/"), InvalidArgument, "whole new path")
	d.fails(c.Move("dir", "dir/sub"), InvalidArgument, "itself")
	d.fails(c.Move("nothing", "c"), NotFound)
	d.fails(c.Move("a", ".env"), Permission)
	d.fails(c.Move("app", "elsewhere"), Permission, ".env")
	d.fails(errOf(c.Delete("repo")), Permission, ".git")
	d.fails(errOf(c.Delete(".")), InvalidArgument, "root")
	d.fails(errOf(c.MakeDir("a")), Exists)
	d.must(c.Move("a", "c"))
	d.must(c.Move("c", "a"))
	d.wantHunks(c, "")
}

func TestAMoveWaitsForTheMoveThatClearsItsWay(t *testing.T) {
	for name, accept := range map[string]func(*fixture, *Changeset){
		"by the server": func(d *fixture, c *Changeset) { d.accept(c) },
		"by the client": func(d *fixture, c *Changeset) { d.must(d.obey(c.Snapshot(background).Edits)) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"a": "1", "c": "2"})
			c := d.NewChangeset("test")
			d.must(c.Move("a", "n"))
			d.accept(c)
			d.must(c.Move("c", "a/c"))
			d.undo(c)
			accept(d, c)
			d.wantDisk(tree{"n": "1", "a/c": "2"})
		})
	}
}

func TestADeletionIsNotProposedAgainForALaterFileOfTheSameName(t *testing.T) {
	d := newFixture(t, tree{"f": ""})
	c := d.NewChangeset("test")
	d.must(errOf(c.Delete("f")))
	d.accept(c)
	d.write(c, "f", "new\n")
	d.accept(c)
	d.put(tree{"f": ""})
	d.wantHunks(c, "")
}
