package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tenon/workspace/internal/layer"
)

func (d *fixture) wantProblem(phrases ...string) {
	d.t.Helper()
	problems := strings.Join(d.Problems(), "\n")
	for _, phrase := range phrases {
		if !strings.Contains(problems, phrase) {
			d.t.Fatalf("want %q among the problems %q", phrase, problems)
		}
	}
	if len(phrases) == 0 && problems != "" {
		d.t.Fatalf("the problems are %q", problems)
	}
}

func (d *fixture) startLive() *Baseline {
	d.t.Helper()
	baseline, err := d.StartLive(background, "Run generate")
	d.must(err)
	d.t.Cleanup(baseline.Close)
	return baseline
}

func TestWorkGoesOnAfterTheStateFolderIsDeleted(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n", "g": "one\n", "h": "one\n"})
	applied, edited, idle := d.replace(nil, "f", "one", "two"), d.replace(nil, "g", "one", "no"), d.replace(nil, "h", "one", "two")
	d.reject(edited)
	d.startLive().Close()
	d.must(os.RemoveAll(d.state))
	d.wantListed(applied, idle)
	d.accept(applied)
	d.fails(errOf(d.replace(edited, "g", "one", "two").Restore(nil)), NotFound)
	d.wantProblem("state folder was deleted")
	d.fails(errOf(d.second().Changeset(edited.ID())), Failed, "held by another")

	live, baseline := d.NewChangeset("live"), d.startLive()
	d.put(tree{"h": "by a command\n"})
	d.must(errOf(live.RecordLive(background, baseline)))
	d.undo(live)
	d.reject(live)
	d.must(d.Close())
	d.start()
	d.wantListed(edited, idle)
	d.undo(d.crash(applied))
	d.wantDisk(tree{"f": "one\n", "g": "one\n", "h": "one\n"})
}

// moveProject renames the project's folder, and returns its earlier path.
func (d *fixture) moveProject() string {
	old := d.dir
	d.dir += "-moved"
	d.must(os.Rename(old, d.dir))
	return old
}

func TestPendingWorkFollowsARenamedFolder(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n"})
	if layer.Identify(d.dir) == (layer.Identity{}) {
		t.Skip("this file system keeps no birth times")
	}
	c := d.replace(nil, "f", "one", "two")
	d.must(writeTree(d.StateDir(), tree{"tasks/t/log.jsonl": "kept"}))
	old := d.moveProject()
	early := d.second()
	early.wantProblem(old, "still has them open")
	own := early.replace(nil, "f", "one", "three")
	d.must(errors.Join(d.Close(), early.Close()))
	d.start()
	d.wantProblem()
	d.wantListed(c, own)
	d.accept(d.crash(c))
	d.wantDisk(tree{"f": "two\n"})
	d.same("the tasks", d.readTree(filepath.Join(d.StateDir(), "tasks")), tree{"t/log.jsonl": "kept"})
}

func TestPendingWorkThatCannotFollowIsNamed(t *testing.T) {
	for name, test := range map[string]struct {
		change func(d *fixture, old, state string) error
		named  bool
	}{
		"a fresh clone has its place": {func(_ *fixture, old, _ string) error { return writeTree(old, tree{"f": "one\n"}) }, true},
		"the release stored it":       {func(_ *fixture, _, state string) error { return os.Remove(state + "/project.json") }, true},
		"it was copied and deleted": {func(d *fixture, _, _ string) error {
			return errors.Join(os.Rename(d.dir, d.dir+"-gone"), writeTree(d.dir, tree{"f": "one\n"}))
		}, true},
		"another project has the inode": {func(d *fixture, _, _ string) error {
			time.Sleep(10 * time.Millisecond) // birth times are only as fine as the kernel's tick
			return errors.Join(os.RemoveAll(d.dir), writeTree(d.dir, tree{"f": "other\n"}))
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"f": "one\n"})
			c, state := d.replace(nil, "f", "one", "two"), d.StateDir()
			d.must(d.Close())
			old := d.moveProject()
			d.must(test.change(d, old, state))
			d.start()
			if d.wantListed(); test.named {
				d.wantProblem(old, c.ID())
			} else {
				d.wantProblem()
			}
		})
	}
}

func TestUndoOfALiveCommandKeepsWhatThePersonDidMeanwhile(t *testing.T) {
	const lines = "a\n-\nb\n"
	d := newFixture(t, tree{"mine": lines, "both": lines, "built on": lines, "reloaded": lines, "applied": lines})
	other, c := d.replace(nil, "applied", "b", "accepted"), d.NewChangeset("live")
	save := func(name, text string) {
		d.show(name, text)
		d.put(tree{name: text})
		d.BufferSaved(d.path(name))
		d.discard(name)
	}
	baseline := d.startLive()
	for _, name := range []string{"both", "built on", "reloaded", "applied"} {
		d.put(tree{name: "A\n-\nb\n"})
	}
	for _, name := range []string{"both", "built on", "reloaded", "mine"} {
		d.open(name)
	}
	d.put(tree{"mine": "typed\n"}) // the write is seen before the keystroke is
	save("mine", "typed\n")
	save("new", "typed\n")
	save("both", "A\n-\ntyped\n")
	save("built on", "A, typed\n-\nb\n")
	d.discard("reloaded")
	d.accept(other)
	d.must(errOf(c.RecordLive(background, baseline)))
	if spared := fmt.Sprintf("%q", baseline.Spared()); spared != `["applied" "both" "built on" "mine" "new"]` {
		t.Fatalf("it spared %s", spared)
	}
	d.undo(c)
	d.wantDisk(tree{"mine": "typed\n", "new": "typed\n", "both": "a\n-\ntyped\n", "built on": "A, typed\n-\nb\n",
		"reloaded": lines, "applied": "a\n-\naccepted\n"})
}

// dieInLive plays a command whose server dies, and last gave a sign of life some time ago.
func (d *fixture) dieInLive(ago time.Duration, command func()) {
	running, kept := filepath.Join(d.StateDir(), "running"), filepath.Join(scratchIn(d.t, ""), "running")
	baseline := d.startLive()
	command()
	d.second().wantProblem() // it is left alone while it runs
	d.must(os.CopyFS(kept, os.DirFS(running)))
	baseline.Close()
	d.must(errors.Join(d.Close(), os.CopyFS(running, os.DirFS(kept))))
	locks, _ := filepath.Glob(running + "/*.lock")
	d.must(os.Chtimes(locks[0], time.Time{}, time.Now().Add(-ago)))
	d.start()
}

func TestALiveCommandCanBeUndoneAfterACrash(t *testing.T) {
	before := tree{".gitignore": "local\n", "local": "mine", "edited": "uncommitted\n", "gone/file": "1", "same": "1"}
	d := newFixture(t, before)
	time.Sleep(10 * time.Millisecond) // change times are only as fine as the kernel's tick
	d.dieInLive(0, func() {
		d.put(tree{".gitignore": "", "edited": "rewritten\n", "new/file": ""})
		d.must(os.RemoveAll(d.path("gone")))
	})
	d.wantProblem("Run generate", "4 files")
	other := d.second()
	other.wantProblem()
	c, err := other.Changeset(other.History(background)[0].ID)
	d.must(err)
	d.undo(c)
	d.wantDisk(before)
}

func TestWhatChangedLongAfterACrashIsNotTheCommandsWork(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n"})
	time.Sleep(10 * time.Millisecond)
	d.dieInLive(time.Hour, func() { d.put(tree{"f": "a later day's work\n"}) })
	if d.wantProblem("f (its earlier content is in"); len(d.History(background)) > 0 {
		t.Fatal("an undo would take it away")
	}
}
