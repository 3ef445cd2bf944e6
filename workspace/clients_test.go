package workspace

import (
	"errors"
	"os"
	"strings"
	"testing"
)

// attach is another client of the same server.
func (d *fixture) attach() *fixture {
	other := &fixture{t: d.t, dir: d.dir, state: d.state, texts: tree{}, versions: map[string]int{}}
	other.Workspace = d.Attach(other)
	return other
}

func (d *fixture) reads(name, want string) {
	d.t.Helper()
	document, err := d.View().Read(name)
	if d.must(err); document.Text != want {
		d.t.Fatalf("%s reads %q, want %q", name, document.Text, want)
	}
}

// proposes stages new text for the file "a".
func (d *fixture) proposes(text string) *Changeset {
	d.t.Helper()
	c := d.NewChangeset("test")
	d.must(c.Amend("a", text))
	return c
}

func TestAClientSeesAndEditsAnotherEditorsUnsavedText(t *testing.T) {
	project := newFixture(t, tree{"a": "one\n\ntwo\n"})
	editor, idle, terminal := project.attach(), project.attach(), project.attach()
	idle.show("a", "one\n\ntwo\n")
	editor.show("a", "one\n\ntyped\n")
	terminal.reads("a", "one\n\ntyped\n")
	idle.reads("a", "one\n\ntyped\n")

	c := terminal.proposes("1\n\ntyped\n")
	applied, err := c.Apply(terminal.Asking(background, true), nil, nil)
	if project.must(err); !applied.Files[0].Open {
		t.Error("the file is not named as left to save")
	}
	project.same("the editor", editor.texts, tree{"a": "1\n\ntyped\n"})
	project.same("the other editor", idle.texts, tree{"a": "one\n\ntwo\n"})
	project.same("the disk", project.onDisk(), tree{"a": "one\n\ntwo\n"})

	editor.Detach()
	terminal.reads("a", "one\n\ntwo\n")
	if hunks := c.Summary(background).Hunks; hunks != 1 {
		t.Errorf("%d hunks are pending once the only buffer that held the change has gone", hunks)
	}
}

func TestEditorsThatDisagreeEachSeeTheirOwnAndNoApplyChoosesForThem(t *testing.T) {
	project := newFixture(t, tree{"a": "one\n\ntwo\n"})
	left, right := project.attach(), project.attach()
	left.show("a", "one\n\nleft\n")
	right.show("a", "one\n\nright\n")
	left.reads("a", "one\n\nleft\n")
	right.reads("a", "one\n\nright\n")
	c := left.proposes("1\n\nleft\n")
	project.fails(errOf(c.Apply(background, nil, nil)), Stale, "two editors")

	right.show("a", "one\n\nleft\n")
	right.onEdit = func([]FileEdit) error { return errors.New("read-only") }
	project.fails(errOf(c.Apply(background, nil, nil)), Failed, "Nothing was changed")
	project.same("after a refusal by the other", left.texts, tree{"a": "one\n\nleft\n"})

	right.onEdit = nil
	project.must(errOf(c.Apply(background, nil, nil)))
	project.same("left", left.texts, tree{"a": "1\n\nleft\n"})
	project.same("right", right.texts, left.texts)
}

func TestAnEditorThatOnlyShowsAFileFollowsAndNeverDisagrees(t *testing.T) {
	project := newFixture(t, tree{"a": "one\n\ntwo\n"})
	busy, idle := project.attach(), project.attach()
	busy.show("a", "one\n\ntwo\n")
	idle.show("a", "one\n\ntwo\n")
	project.must(errOf(idle.proposes("1\n\ntwo\n").Apply(busy.Asking(background, false), nil, nil)))
	project.same("the idle editor", idle.texts, tree{"a": "1\n\ntwo\n"})

	busy.show("a", "1\n\ntyped\n")
	project.must(errOf(busy.proposes("I\n\ntyped\n").Apply(background, nil, nil)))
	project.same("the busy editor", busy.texts, tree{"a": "I\n\ntyped\n"})
}

func TestAScriptsApplyAndUndoReachTheDiskUnderASavedBuffer(t *testing.T) {
	project := newFixture(t, tree{"a": "one\n"})
	editor, script := project.attach(), project.attach()
	editor.show("a", "one\n")
	c, asking := script.proposes("two\n"), script.Asking(background, true)
	applied, err := c.Apply(asking, nil, nil)
	if project.must(err); applied.Files[0].Open {
		t.Error("the file is named as left to save")
	}
	project.same("the disk", project.onDisk(), tree{"a": "two\n"})
	project.same("the editor", editor.texts, tree{"a": "two\n"})
	project.must(errOf(c.Undo(asking)))
	project.same("the disk", project.onDisk(), tree{"a": "one\n"})
	project.same("the editor", editor.texts, tree{"a": "one\n"})
}

func TestABufferThatWasNotReloadedHidesNothingFromOtherClients(t *testing.T) {
	project := newFixture(t, tree{"a": "old\n"})
	editor, terminal := project.attach(), project.attach()
	editor.show("a", "saved\n")
	project.put(tree{"a": "saved\n"})
	editor.BufferSaved("a")
	project.put(tree{"a": "checked out\n"})
	editor.reads("a", "saved\n")
	terminal.reads("a", "checked out\n")
	project.must(errOf(terminal.proposes("new\n").Apply(terminal.Asking(background, true), nil, nil)))
	project.same("the disk", project.onDisk(), tree{"a": "new\n"})
	project.same("the editor", editor.texts, tree{"a": "saved\n"})
}

func TestPrivateFilesAddUpAndReadableFoldersDoNot(t *testing.T) {
	project, outside := newFixture(t, tree{"secret": "x\n"}), newFixture(t, tree{"library": "y\n"})
	left, right := project.attach(), project.attach()
	left.configure(Settings{Private: []string{"secret"}, Readable: []string{outside.dir}, Encoding: "gbk"})
	project.fails(right.Configure(Settings{Encoding: "shift_jis"}), Failed, "gbk")
	left.reads(outside.path("library"), "y\n")
	c := left.NewChangeset("test")
	c.UseFrom(right.Workspace)
	for _, view := range []*View{right.View(), c.View()} {
		project.fails(errOf(view.Read(outside.path("library"))), Permission)
		project.fails(errOf(view.Read("secret")), Permission)
	}
	left.Detach()
	if right.reads("secret", "x\n"); right.Encoding() != "shift_jis" {
		t.Errorf("the encoding is still %s", right.Encoding())
	}
}

func TestABufferThatWasNotReloadedIsNeverSavedOverTheDisk(t *testing.T) {
	project := newFixture(t, tree{"a": "one\n\ntwo\n"})
	editor, terminal := project.attach(), project.attach()
	editor.open("a")
	c, asking := editor.proposes("1\n\ntwo\n"), terminal.Asking(background, true)
	project.put(tree{"a": "one\n\nsaved elsewhere\n"})
	project.fails(errOf(c.Apply(asking, nil, nil)), Stale, "reload")
	project.fails(errOf(c.Apply(project.attach().Asking(background, false), nil, nil)), Stale, "reload")

	editor.open("a")
	project.must(errOf(c.Apply(asking, nil, nil)))
	project.same("the disk", project.onDisk(), tree{"a": "1\n\nsaved elsewhere\n"})
	editor.BufferSaved("a")
	project.put(tree{"a": "1\n\nsaved again\n"})
	project.fails(errOf(c.Undo(asking)), Stale, "reload")
	project.same("the disk", project.onDisk(), tree{"a": "1\n\nsaved again\n"})
}

func TestADeletionIsUndoneThoughAnotherEditorStillShowsTheFile(t *testing.T) {
	project := newFixture(t, tree{"a": "one\n"})
	idle, busy := project.attach(), project.attach()
	idle.open("a")
	busy.show("a", "typed\n")
	c := idle.NewChangeset("test")
	project.must(errOf(c.Delete("a")))
	project.accept(c)
	project.undo(c)
	project.same("the disk", project.onDisk(), tree{"a": "typed\n"})
}

func TestUnsavedTextOutlivesACrashAfterTheEditorHasDroppedIt(t *testing.T) {
	d := newFixture(t, tree{"a": "one\n"})
	c := d.NewChangeset("test")
	d.must(c.Move("a", "b"))
	d.show("a", "typed\n")
	d.onEdit = func([]FileEdit) error {
		d.must(os.Rename(d.path("a"), d.path("b")))
		d.discard("a")
		panic(powerCut{})
	}
	_, _ = d.interrupt(-1, true, func() error { return errOf(c.Apply(background, nil, nil)) })
	d.crash(c)
	d.same("the disk", d.onDisk(), tree{"a": "one\n"})
	_, kept, _ := strings.Cut(strings.Join(d.Problems(), ""), "it is in ")
	if text, err := os.ReadFile(strings.TrimSuffix(kept, ".")); string(text) != "typed\n" {
		t.Errorf("%q names %q, %v", d.Problems(), text, err)
	}
}
