package workspace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// everyKind stages one of each kind of step, and returns the tree that applying them gives.
func everyKind(t *testing.T) (*fixture, *Changeset, tree) {
	d := newFixture(t, tree{"plain": "one\n", "hard": "one and some more\n", "gone/file": "1", "old": "one\n", "link": "-> plain", "swap": "1"})
	d.must(os.Link(d.path("hard"), d.path("twin")))
	c := d.replace(d.replace(nil, "plain", "one", "two"), "hard", "one and some more", "two")
	d.must(c.Move("old", "new/place"))
	d.replace(c, "new/place", "one", "two")
	for _, name := range []string{"gone", "link", "swap"} {
		d.must(errOf(c.Delete(name)))
	}
	d.write(c, "swap/inside", "2")
	return d, c, tree{"plain": "two\n", "hard": "two\n", "twin": "two\n", "new/place": "two\n", "swap/inside": "2"}
}

type powerCut struct{}

// interrupt runs an action whose nth effect fails, or whose server dies there. It returns that point, or "" if there were fewer.
func (d *fixture) interrupt(n int, dies bool, action func() error) (point string, err error) {
	d.engine.Probe = func(at string) error {
		if n--; n != -1 {
			return nil
		}
		if point = at; dies {
			panic(powerCut{})
		}
		return syscall.ENOSPC
	}
	defer func() {
		if cause := recover(); cause != nil && cause != (powerCut{}) {
			panic(cause)
		}
		d.engine.Probe = nil
	}()
	err = action()
	return point, err
}

func TestAnInterruptedApplyOrUndoIsAllOrNothing(t *testing.T) {
	for _, undoing := range []bool{false, true} {
		for _, dies := range []bool{false, true} {
			t.Run(fmt.Sprintf("undo=%t,crash=%t", undoing, dies), func(t *testing.T) {
				t.Parallel()
				d, c, after := everyKind(t)
				before, hunks, action := d.onDisk(), len(hunksOf(c)), func() error { return errOf(c.Apply(background, nil, nil)) }
				hunksAfter := 0
				if undoing {
					d.accept(c)
					before, after, hunks, hunksAfter = after, before, 0, hunks
					action = func() error { return errOf(c.Undo(background)) }
				}
				for n := 0; ; n++ {
					point, err := d.interrupt(n, dies, action)
					if dies {
						c = d.crash(c)
					}
					if point == "remove the journal" && n > 20 {
						break
					}
					d.same("after stopping at "+point, d.onDisk(), before)
					d.wantHunks(c, strings.Repeat("p", hunks))
					if !dies {
						d.fails(err, Failed, "no space left", "othing was changed")
					}
				}
				d.wantDisk(after)
				d.wantHunks(d.crash(c), strings.Repeat("p", hunksAfter))
				d.wantDisk(after)
			})
		}
	}
}

// dieBeforeCommit crashes an apply just before its commit, when every file has been written.
func (d *fixture) dieBeforeCommit(c *Changeset) {
	d.engine.Probe = func(at string) error {
		if at == "commit" {
			panic(powerCut{})
		}
		return nil
	}
	defer func() {
		if d.engine.Probe = nil; recover() == nil {
			d.t.Fatalf("the apply never came to its commit")
		}
	}()
	_, _ = c.Apply(background, nil, nil)
}

func TestRecoveryCanItselfBeInterrupted(t *testing.T) {
	d, c, _ := everyKind(t)
	before := d.onDisk()
	for n, point := 0, "start"; point != ""; n++ {
		d.dieBeforeCommit(c)
		point, _ = d.interrupt(n, true, func() error {
			d.engine.Recover()
			return nil
		})
		c = d.crash(c)
		d.same("after stopping recovery at "+point, d.onDisk(), before)
	}
}

func TestRecoverySparesWhatWasEditedSince(t *testing.T) {
	d, c, _ := everyKind(t)
	want, mine := d.onDisk(), tree{"plain": "two, mine\n", "hard": "mine\n", "twin": "mine\n"}
	d.dieBeforeCommit(c)
	d.put(mine)
	d.crash(c)
	maps.Copy(want, mine)
	d.wantDisk(want)
	if problems := fmt.Sprint(d.Problems()); !strings.Contains(problems, "rolled back") || !strings.Contains(problems, "hard, plain") {
		t.Fatalf("the problems are %s", problems)
	}
}

func TestAnotherServerRollsBackBeforeItApplies(t *testing.T) {
	d, c, _ := everyKind(t)
	want, other := d.onDisk(), d.second()
	own := other.replace(nil, "plain", "one", "own")
	d.dieBeforeCommit(c)
	other.accept(own)
	want["plain"] = "own\n"
	d.wantDisk(want)
}

func TestAnApplyThatCannotBeStoredIsRolledBack(t *testing.T) {
	d, c, _ := everyKind(t)
	before, folder := d.onDisk(), filepath.Join(d.StateDir(), "changesets", c.ID())
	d.must(errors.Join(os.Rename(folder, folder+".away"), os.WriteFile(folder, nil, 0o600)))
	d.fails(errOf(c.Apply(background, nil, nil)), Failed, "can't be stored", "Nothing was changed")
	d.fails(tryReplace(c, "plain", "two", "three"), Failed, "can't be stored")
	d.wantDisk(before)
	d.must(errors.Join(os.Remove(folder), os.Rename(folder+".away", folder)))
	if got := d.read(c.View(), "plain"); got != "two\n" {
		t.Fatalf("an edit that failed left %q", got)
	}
}

func TestAFileThatChangesOrOpensDuringAnApplyIsLeftAlone(t *testing.T) {
	save := func(d *fixture) { d.put(tree{"z": "mine\n"}) }
	for name, meddling := range map[string]struct {
		at string
		do func(*fixture)
	}{
		"saved":                    {"change a", save},
		"saved at the last moment": {"replace z", save},
		"opened":                   {"change a", func(d *fixture) { d.show("z", "mine\n") }},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"a": "one\n", "z": "one\n"})
			c := d.replace(d.replace(nil, "a", "one", "two"), "z", "one", "two")
			d.engine.Probe = func(at string) error {
				if at == meddling.at {
					meddling.do(d)
				}
				return nil
			}
			d.fails(errOf(c.Apply(background, nil, nil)), Stale, "z")
			d.wantSeen(tree{"a": "one\n", "z": "mine\n"})
		})
	}
}

func TestAnOpenFileIsNotTakenAwayWithAWriteThatTheEditorMissed(t *testing.T) {
	for name, stage := range map[string]func(*Changeset) error{
		"deleted": func(c *Changeset) error { return errOf(c.Delete("f")) },
		"moved":   func(c *Changeset) error { return c.Move("f", "g") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newFixture(t, tree{"f": "one\n"})
			d.open("f")
			d.put(tree{"f": "pulled\n"})
			d.show("f", "typed\n")
			c := d.NewChangeset("test")
			d.must(stage(c))
			d.fails(errOf(c.Apply(background, nil, nil)), Stale, "f has changed on disk")
			d.wantDisk(tree{"f": "pulled\n"})

			d.put(tree{"f": "typed\n"}) // the person saves over it, and types on
			d.show("f", "typed more\n")
			d.must(c.Settle(nil))
			d.accept(c)
			d.undo(c)
			d.wantSeen(tree{"f": "typed more\n"})
		})
	}
}

func TestAProjectFolderThatWasReplacedIsNotMistakenForTheOldOne(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n"})
	c := d.replace(nil, "f", "one", "two")
	d.pass(c)
	d.must(os.Rename(d.dir, d.dir+".old"))
	d.put(tree{"f": "cloned again\n"})
	for _, err := range []error{errOf(d.View().Read("f")), errOf(d.Files(background)), tryReplace(c, "f", "two", "three"), errOf(c.Apply(background, nil, nil))} {
		d.fails(err, Failed, "restart")
	}
	d.wantTested(c, TestsStale)
	d.same("the old folder", d.readTree(d.dir+".old"), tree{"f": "one\n"})
}

func TestAReadOnlyFileStopsTheApply(t *testing.T) {
	d, c, _ := everyKind(t)
	before := d.onDisk()
	d.must(os.Chmod(d.path("plain"), 0o444))
	d.fails(errOf(c.Apply(background, nil, nil)), Failed, "plain is read-only")
	d.wantDisk(before)
}

func TestEditorsThatDoLessThanTheySay(t *testing.T) {
	for name, misbehave := range map[string]func(*fixture, []FileEdit) error{
		"refuses":                     func(*fixture, []FileEdit) error { return errors.New("no") },
		"keeps the first and refuses": func(d *fixture, edits []FileEdit) error { return errors.Join(d.obey(edits[:3]), errors.New("no")) },
		"skips one and says yes":      func(d *fixture, edits []FileEdit) error { return d.obey(edits[:3]) },
		"obeys, but the disk is full": (*fixture).obey,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newFixture(t, tree{"a": "one\n", "b": "one\n", "closed": "one\n", "gone": "saved\n", "old": "saved\n"})
			c := d.NewChangeset("test")
			for _, name := range []string{"a", "b", "gone", "old"} {
				d.show(name, "one\ntyped in "+name+"\n")
			}
			for _, name := range []string{"a", "b", "closed", "old"} {
				d.replace(c, name, "one", "two")
			}
			d.must(errOf(c.Delete("gone")))
			d.must(c.Move("old", "dir/new"))
			before := d.seen()
			if strings.HasSuffix(name, "full") {
				d.engine.Probe = func(at string) error { return map[string]error{"change closed": syscall.ENOSPC}[at] }
			}
			d.onEdit = func(edits []FileEdit) error {
				d.onEdit = nil
				return misbehave(d, edits)
			}
			d.fails(errOf(c.Apply(background, nil, nil)), Failed, "Nothing was changed")
			d.wantSeen(before)
			d.wantHunks(c, "pppppp")
		})
	}
}

func TestAnEditorThatIsLateWhileThePersonTypesOn(t *testing.T) {
	d := newFixture(t, tree{"f": "a\nb\nc\n"})
	d.engine.Patience = editorPatience
	d.open("f")
	c := d.replace(nil, "f", "a", "A")
	answered, reported := make(chan struct{}), make(chan int)
	d.onEdit = func([]FileEdit) error {
		close(answered)
		return nil
	}
	go func() {
		<-answered
		pending := len(hunksOf(c)) // an editor may ask for hints before it reports the change
		d.SetBuffer(d.path("f"), "A\nb\ntyped\n", 2)
		reported <- pending
	}()
	d.accept(c)
	if pending := <-reported; pending != 1 {
		t.Fatalf("%d hunks were pending during the apply", pending)
	}
	d.wantHunks(c, "")
}

func TestAnEditThatLandsInTheWrongPlaceIsNoSuccess(t *testing.T) {
	d := newFixture(t, tree{"f": "a\nb\n"})
	d.open("f")
	c := d.replace(nil, "f", "b", "B")
	d.onEdit = func([]FileEdit) error {
		d.show("f", "held back\nB\nb\n")
		return nil
	}
	d.fails(errOf(c.Apply(background, nil, nil)), Failed, "didn't follow", "need a look: f")
}

func TestARefusalAfterTypingRaisesNoAlarm(t *testing.T) {
	d := newFixture(t, tree{"f": "a\nb\n"})
	d.open("f")
	c := d.replace(nil, "f", "b", "B")
	d.onEdit = func([]FileEdit) error {
		d.show("f", "typed\na\nb\n")
		return errors.New("the version is old")
	}
	d.fails(errOf(c.Apply(background, nil, nil)), Failed, "refused", "Nothing was changed")
	d.wantHunks(c, "p")
}

func TestNoEditStartsPastTheLastLine(t *testing.T) {
	d := newFixture(t, tree{"f": "a\nb\n"})
	edit := d.replace(nil, "f", "b\n", "b\nc\n").Snapshot(background).Edits[0]
	if got := fmt.Sprint(edit.Edits); got != "[{2 4 b\nc\n}]" {
		t.Fatalf("Neovim would add a blank line for %q", got)
	}
}
