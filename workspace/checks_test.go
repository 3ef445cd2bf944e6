package workspace

import (
	"fmt"
	"os"
	"testing"
	"time"
)

// run plays a command on a view: during is what happens meanwhile, and writes what the command leaves.
func (d *fixture) run(c *Changeset, v *View, check Check, during func(), writes ...Content) Captured {
	d.t.Helper()
	d.must(v.Pin(background))
	if during != nil {
		during()
	}
	captured, err := c.Capture(background, v, writes)
	d.must(err)
	d.must(c.AddCheck(v, check))
	return captured
}

func (d *fixture) pass(c *Changeset) { d.run(c, c.View(), Check{Command: "test", IsTest: true}, nil) }

func (d *fixture) wantTested(c *Changeset, want Tested) {
	d.t.Helper()
	if checks, got := c.Checks(background); got != want {
		d.t.Fatalf("tested is %s, want %s: %+v", got, want, checks)
	}
}

func written(name, data string) Content {
	return Content{Path: name, Type: Regular, Mode: 0o644, Data: []byte(data)}
}

func TestACheckGoesByContent(t *testing.T) {
	d := newFixture(t, tree{".gitignore": "build/\n", "a": "one\n", "b": "one\n", "old/c": "1", "gone": "1"})
	d.open("b")
	c := d.replace(d.replace(nil, "a", "one", "two"), "b", "one", "two")
	d.must(c.Move("old", "new"))
	d.must(errOf(c.Delete("gone")))
	d.must(errOf(c.MakeDir("empty")))
	d.write(c, "build/config", "1")
	d.wantTested(c, Untested)
	d.pass(c)
	for _, step := range []struct {
		do   func()
		want Tested
	}{
		{func() { d.put(tree{"build/output": "ignored", "a": "one\n"}) }, TestsPassed},
		{func() { d.put(tree{"other": ""}) }, TestsStale},
		{func() { d.must(os.Remove(d.path("other"))) }, TestsPassed},
		{func() { d.show("b", "one\ntyped\n") }, TestsStale},
		{func() { d.show("b", "one\n") }, TestsPassed},
		{func() { d.must(os.Chmod(d.path("a"), 0o755)) }, TestsStale},
		{func() { d.must(os.Chmod(d.path("a"), 0o644)) }, TestsPassed},
		{func() { d.accept(c, hunksOf(c)[0].ID) }, TestsPassed},
		{func() { d.accept(c) }, TestsPassed},
		{func() { d.put(tree{"b": "two\n"}) }, TestsPassed},
		{func() { c = d.crash(c) }, TestsPassed},
		{func() { d.undo(c) }, TestsPassed},
		{func() { d.must(errOf(c.Reject([]string{hunksOf(c)[0].ID}))) }, TestsStale},
	} {
		step.do()
		d.wantTested(c, step.want)
	}
}

func TestApplyingDoesNotReviveACheckThatNeverSawTheChange(t *testing.T) {
	for name, stage := range map[string]func(*Changeset) error{
		"an ignored file edited":  func(c *Changeset) error { return tryReplace(c, "local", "one", "two") },
		"an ignored file deleted": func(c *Changeset) error { return errOf(c.Delete("local")) },
		"a folder made":           func(c *Changeset) error { return errOf(c.MakeDir("new")) },
		"a folder deleted":        func(c *Changeset) error { return errOf(c.Delete("empty")) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{".gitignore": "local\n", "local": "one\n", "empty/": ""})
			c := d.NewChangeset("test")
			d.pass(c)
			d.must(stage(c))
			d.wantTested(c, TestsStale)
			d.accept(c)
			d.wantTested(c, TestsStale)
		})
	}
}

func TestRunsThatAreNeverCurrent(t *testing.T) {
	d := newFixture(t, tree{"a": "one\n", "b": "one\n"})
	c, test := d.NewChangeset("test"), Check{Command: "test", IsTest: true}
	d.run(c, c.View(), test, nil, written("a", "formatted\n"))
	d.wantTested(c, TestsStale)
	d.must(errOf(c.Reject(nil)))
	d.wantTested(c, TestsStale)

	d.run(c, c.View(), test, func() { d.put(tree{"a": "saved meanwhile\n"}) })
	d.put(tree{"a": "one\n"})
	d.wantTested(c, TestsStale)

	d.run(c, c.View(), test, func() {
		d.put(tree{"a": "stashed\n"})
		d.put(tree{"a": "one\n"})
		d.must(os.Chtimes(d.path("a"), time.Time{}, time.Now().Add(time.Second))) // as if the run were not within one tick of the clock
	})
	d.wantTested(c, TestsStale)

	d.replace(d.replace(c, "a", "one", "two"), "b", "one", "two")
	part, err := c.Subset([]string{hunksOf(c)[0].ID})
	d.must(err)
	d.run(c, part, test, nil)
	d.wantTested(c, TestsStale)
	d.must(errOf(c.Reject([]string{hunksOf(c)[1].ID})))
	d.wantTested(c, TestsPassed) // what is left is what was tested
}

func TestSavingWhatARunAlreadySeesKeepsItCurrent(t *testing.T) {
	d := newFixture(t, tree{"a": "one\n"})
	d.show("a", "typed\n")
	c := d.NewChangeset("test")
	d.run(c, c.View(), Check{Command: "test", IsTest: true}, func() { d.put(tree{"a": "typed\n"}) })
	d.wantTested(c, TestsPassed)
}

func TestVerdicts(t *testing.T) {
	run := func(command string, exitCode int, doubt string) Check {
		return Check{Command: command, ExitCode: exitCode, Doubt: doubt, IsTest: true, Current: true}
	}
	for name, c := range map[string]struct {
		checks []Check
		want   Tested
	}{
		"no test":                    {[]Check{{Command: "ls", Current: true}}, Untested},
		"an old failure":             {[]Check{{Command: "a", ExitCode: 1, IsTest: true}}, TestsStale},
		"one of two fails":           {[]Check{run("a", 1, ""), run("b", 0, "")}, TestsFailed},
		"fails, then passes":         {[]Check{run("a", 1, ""), run("a", 0, "")}, TestsPassed},
		"passes, then fails":         {[]Check{run("a", 0, ""), run("a", 1, "")}, TestsFailed},
		"passes in another folder":   {[]Check{run("a", 1, ""), {Command: "a", Cwd: "sub", IsTest: true, Current: true}}, TestsFailed},
		"ran no tests":               {[]Check{run("a", 0, "no tests")}, Untested},
		"fails, then runs no tests":  {[]Check{run("a", 1, ""), run("a", 0, "no tests")}, TestsFailed},
		"one passes, one is blocked": {[]Check{run("a", 0, ""), run("b", 1, "no network")}, Untested},
		"blocked, then passes":       {[]Check{run("a", 1, "no network"), run("a", 0, "")}, TestsPassed},
		"passes, then is blocked":    {[]Check{run("a", 0, ""), run("a", 1, "no network")}, Untested},
	} {
		if got := verdict(c.checks); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAFailureOutlivesManyLaterChecks(t *testing.T) {
	d := newFixture(t, tree{})
	c := d.NewChangeset("test")
	d.run(c, c.View(), Check{Command: "broken", ExitCode: 1, IsTest: true}, nil)
	for range maxChecks {
		d.pass(c)
	}
	if checks, tested := c.Checks(background); len(checks) != maxChecks || tested != TestsFailed {
		t.Fatalf("%d checks say %s", len(checks), tested)
	}
}

func TestWhatACommandWritesBecomesHunks(t *testing.T) {
	before := tree{".gitignore": "*.o\n", "edit": "a\nb\nc\n", "run": "1", "same": "1", "old": "moved\n", "gone/x/y": "2", "gone/keep.o": "3",
		"redone/a": "4", "redone/b": "5", "wide": "é\n", "file": "6", "dir/a": "7"}
	d := newFixture(t, before)
	c := d.replace(nil, "edit", "a", "A")
	staged := hunksOf(c)[0].ID
	captured := d.run(c, c.View(), Check{}, nil,
		written("edit", "A\nb\nC\n"), Content{Path: "run", Type: Regular, Mode: 0o755, Data: []byte("1")}, written("same", "1"),
		Content{Path: "old"}, written("new", "moved\n"), Content{Path: "gone"}, written("wide", utf16LE("é\n")),
		Content{Path: "redone"}, Content{Path: "redone", Type: Dir}, written("redone/a", "4"),
		Content{Path: "gen", Type: Dir}, written("gen/bin", "\x00\xff"), Content{Path: "empty", Type: Dir},
		Content{Path: "link", Type: Symlink, Data: []byte("run")}, Content{Path: "file", Type: Dir}, written("file/in", "8"), written("dir", "9"),
		written(".env", "secret"), written(".git/index", ""), written("../out", ""), Content{Path: "pipe", Type: Special})
	snapshot, changes := c.Snapshot(background), ""
	for _, file := range snapshot.Files {
		changes += fmt.Sprintf("%s %s, ", file.Change, file.Path)
		if file.Path == "edit" && file.Hunks[0].ID != staged {
			t.Error("an earlier hunk lost its id")
		}
	}
	want := "create dir, delete dir/a, modify edit, create empty, delete file, create file/in, create gen/bin, delete gone/x/y, " +
		"create link, move new, delete redone/b, modify run, modify wide, "
	if omitted := fmt.Sprint(snapshot.Omitted); changes != want || len(captured.Skipped) != 4 || omitted != "[dir empty gen/bin link run wide]" {
		t.Fatalf("staged %s\nomitted %s\nskipped %q", changes, omitted, captured.Skipped)
	}
	after := tree{".gitignore": "*.o\n", "edit": "A\nb\nC\n", "run": "1", "same": "1", "new": "moved\n", "gone/keep.o": "3", "redone/a": "4",
		"wide": utf16LE("é\n"), "gen/bin": "\x00\xff", "link": "-> run", "file/in": "8", "dir": "9"}
	d.same("git apply", d.patched(before, snapshot.Diff), after)
	d.accept(c)
	after["empty/"] = ""
	d.wantDisk(after)
	executable := d.mode("run")
	d.undo(c)
	if d.wantDisk(before); executable != 0o755 || d.mode("run") != 0o644 {
		t.Fatalf("the mode went to %v and back to %v", executable, d.mode("run"))
	}
}

func TestWhatThePersonDoesDuringACommandIsKept(t *testing.T) {
	const text = "a\nb\nc\n"
	d := newFixture(t, tree{"typed": text, "saved": text, "resaved": text, "touched": text, "deleted": text})
	d.open("typed")
	c := d.NewChangeset("test")
	captured := d.run(c, c.View(), Check{}, func() {
		d.show("typed", "mine\nb\nc\n")
		d.show("deleted", "mine\n")
		d.put(tree{"saved": "mine\n", "resaved": text, "touched": "mine\n", "created": "mine\n"})
	}, written("typed", "A\nb\nC\n"), written("saved", "A\n"), written("resaved", "A\n"), written("touched", text), written("created", "A\n"), Content{Path: "deleted"})
	if got := fmt.Sprint(captured.Conflicts); got != "[created deleted saved typed]" {
		t.Fatalf("the conflicts are %s", got)
	}
	c = d.crash(c)
	all := d.wantHunks(c, "ccpccp")
	d.accept(c, all[2].ID, all[5].ID)
	d.wantSeen(tree{"typed": "mine\nb\nC\n", "saved": "mine\n", "resaved": "A\n", "touched": "mine\n", "created": "mine\n", "deleted": "mine\n"})
}

func TestALiveRunCanBeUndone(t *testing.T) {
	before := tree{".gitignore": "local\n", "local": "mine", "text": "a\nb\nc\n", "open": "a\n", "gone/bin": "\x00", "run": "1", "link": "-> run"}
	d := newFixture(t, before)
	d.open("open")
	c := d.NewChangeset("test")
	live := func(command func()) Captured {
		baseline, err := d.SaveBaseline(background)
		d.must(err)
		command()
		captured, err := c.RecordLive(background, baseline)
		d.must(err)
		return captured
	}
	if captured := live(func() { d.put(tree{"run": "1"}) }); len(captured.Staged) > 0 || len(d.History(background)) > 0 {
		t.Fatalf("a run that changed nothing recorded %+v", captured)
	}
	live(func() {
		d.put(tree{".gitignore": "", "text": "A\nb\nc\n", "open": "A\n", "new/file": ""})
		d.must(os.RemoveAll(d.path("gone")))
		d.must(os.Remove(d.path("link")))
		d.must(os.Chmod(d.path("run"), 0o700))
	})
	d.wantHunks(c, "")
	d.open("open") // the editor reloads it
	d.put(tree{"text": "A\nb\nmine\n"})
	d.undo(d.crash(c))
	before["text"] = "a\nb\nmine\n"
	if d.wantSeen(before); d.mode("run") != 0o644 {
		t.Fatalf("the mode is %v", d.mode("run"))
	}
}

func TestChecksOfOtherCommandsAreStoredByClose(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n"})
	c := d.replace(nil, "f", "one", "two")
	d.accept(c)
	d.run(c, c.View(), Check{Command: "ls"}, nil)
	d.must(d.Close())
	if checks, _ := d.crash(c).Checks(background); len(checks) != 1 || !checks[0].Current {
		t.Fatalf("the checks are %+v", checks)
	}
}
