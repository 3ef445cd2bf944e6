package workspace

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func idsOf(hunks []Hunk) []string {
	ids := []string{}
	for _, h := range hunks {
		ids = append(ids, h.ID)
	}
	return ids
}

func (d *fixture) reject(c *Changeset, ids ...string) {
	d.t.Helper()
	d.must(errOf(c.Reject(ids)))
}

func (d *fixture) restore(c *Changeset, ids ...string) {
	d.t.Helper()
	d.must(errOf(c.Restore(ids)))
}

func (d *fixture) mark(c *Changeset) string {
	d.t.Helper()
	mark, err := c.Mark()
	d.must(err)
	return mark
}

func (d *fixture) wantUnknown(err error) {
	d.t.Helper()
	if !errors.Is(err, ErrUnknownID) {
		d.t.Fatalf("want an unknown id, got %v", err)
	}
}

func TestEveryKindOfHunkIsRestoredAfterARestart(t *testing.T) {
	d, c, after := everyKind(t)
	before, revision := hunksOf(c), c.Revision()
	d.reject(c)
	c = d.crash(c)
	if count, err := c.Restore(nil); err != nil || count != len(before) || c.Revision() <= revision {
		t.Fatalf("restored %d of %d hunks: %v", count, len(before), err)
	}
	d.fails(errOf(c.Restore(nil)), NotFound, "no rejected hunk")
	d.accept(c, idsOf(before)...)
	d.wantDisk(after)
}

func TestRestoreWalksBackThroughRejectsOrTakesNamedHunks(t *testing.T) {
	d := newFixture(t, tree{"f": "a\n-\nb\n-\nc\n"})
	c := d.replace(d.replace(d.replace(nil, "f", "a", "A"), "f", "b", "B"), "f", "c", "C")
	ids := idsOf(hunksOf(c))
	d.reject(c, ids[0], ids[1])
	d.reject(c, ids[2])
	d.put(tree{"f": "typed\na\n-\nb\n-\nc\n"})
	d.wantUnknown(errOf(c.Restore([]string{ids[0], "h99"})))
	for _, step := range []struct {
		ids  []string
		want string
	}{{[]string{}, "abc"}, {ids[1:2], "aBc"}, {ids[1:2], "aBc"}, {nil, "aBC"}, {nil, "ABC"}} {
		d.restore(c, step.ids...)
		if got := d.read(c.View(), "f"); got != "typed\n"+strings.Join(strings.Split(step.want, ""), "\n-\n")+"\n" {
			t.Fatalf("restoring %q gave %q, want %s", step.ids, got, step.want)
		}
	}
}

func TestARestoreCostsNoLaterWork(t *testing.T) {
	d := newFixture(t, tree{"other": "one\n", "same": "one\n", "whole": "one\n"})
	c := d.replace(d.replace(nil, "other", "one", "two"), "same", "one", "two")
	d.must(errOf(c.Delete("whole")))
	ids := idsOf(hunksOf(c))
	d.reject(c)
	d.replace(d.replace(d.replace(c, "other", "one", "three"), "same", "one", "two"), "whole", "one", "kept")
	d.fails(errOf(c.Restore(nil)), Stale, "whole", "accept or reject that first")
	d.wantHunks(c, "ppp")
	d.restore(c, ids[:2]...)
	d.reject(c, d.wantHunks(c, "pcpp")[0].ID)
	d.must(c.Settle(nil))
	d.accept(c)
	d.wantDisk(tree{"other": "two\n", "same": "two\n", "whole": "kept\n"})
}

func TestUndoTakesBackTheApplyThatItNames(t *testing.T) {
	d := newFixture(t, tree{"f": "a\n-\nb\n"})
	c := d.NewChangeset("test")
	var ids []string
	for _, edit := range [][2]string{{"a", "A"}, {"b", "B"}, {"B", "BB"}} {
		applied, err := d.replace(c, "f", edit[0], edit[1]).Apply(background, nil, nil)
		d.must(err)
		ids = append(ids, applied.ID)
	}
	c = d.crash(c)
	d.fails(errOf(c.UndoApply(background, ids[1])), Stale, "later edits overlap")
	if undone, err := c.UndoApply(background, ids[0]); err != nil || undone.ID != ids[0] {
		t.Fatalf("undid %+v: %v", undone, err)
	}
	d.wantDisk(tree{"f": "a\n-\nBB\n"})
	d.fails(errOf(c.UndoApply(background, ids[0])), NotFound, "already been undone")
	for _, id := range []string{"a0", "a4", "a-1", "a01", "1", "h1"} {
		d.wantUnknown(errOf(c.UndoApply(background, id)))
	}
	if undone, err := c.Undo(background); err != nil || undone.ID != ids[2] {
		t.Fatalf("undid %+v: %v", undone, err)
	}
}

func TestTheLastDecisionIsTheLatestThatCanBeTakenBack(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n", "g": "one\n", "h": "one\n"})
	c, other := d.replace(d.replace(nil, "f", "one", "two"), "g", "one", "two"), d.replace(nil, "h", "one", "two")
	want := func(decisions string) {
		t.Helper()
		var got []string
		for _, summary := range d.second().Reversible(background) {
			got = append(got, summary.LastDecision.Action+summary.LastDecision.ApplyID)
		}
		if strings.Join(got, " ") != decisions {
			t.Fatalf("the decisions are %q, want %s", got, decisions)
		}
	}
	want("")
	d.accept(c, hunksOf(c)[0].ID)
	d.reject(other)
	want("rejected accepteda1")
	d.reject(c)
	want("rejected rejected")
	if s := c.Snapshot(background); !s.CanRestore || !s.CanUndo || len(d.History(background)) != 1 {
		t.Fatalf("the snapshot is %+v", s)
	}
	d.restore(c)
	want("rejected accepteda1")
	d.undo(c)
	d.restore(other)
	want("")
}

func TestARewindKeepsThePersonsReviewOfWhatStays(t *testing.T) {
	const start = "a\n-\nb\n-\nc\n"
	amend := func(d *fixture, c *Changeset, name, before, after string) {
		d.must(c.Amend(name, strings.Replace(d.read(c.View(), name), before, after, 1)))
	}
	laterTurn := func(d *fixture, c *Changeset) { d.replace(d.replace(c, "f", "c", "C"), "new", "2", "later") }
	for name, test := range map[string]struct {
		review  func(*fixture, *Changeset)
		f, made string
	}{
		"none": {laterTurn, "A B c", "1 - 2"},
		"a reject before the later turn": {func(d *fixture, c *Changeset) {
			d.reject(c, hunksOf(c)[0].ID)
			laterTurn(d, c)
		}, "a B c", "1 - 2"},
		"a reject that was restored": {func(d *fixture, c *Changeset) {
			d.reject(c)
			d.restore(c)
			laterTurn(d, c)
		}, "A B c", "1 - 2"},
		"amendments that the later turn stages over": {func(d *fixture, c *Changeset) {
			amend(d, c, "f", "A", "mine")
			amend(d, c, "f", "mine", "own")
			amend(d, c, "f", "B", "b")
			d.replace(c, "f", "own", "later")
		}, "own b c", "1 - 2"},
		"an amendment that was then rejected": {func(d *fixture, c *Changeset) {
			amend(d, c, "f", "A", "mine")
			d.reject(c, hunksOf(c)[0].ID)
		}, "a B c", "1 - 2"},
		"an amendment that was then accepted": {func(d *fixture, c *Changeset) {
			amend(d, c, "f", "A", "mine")
			d.accept(c, hunksOf(c)[0].ID)
		}, "mine B c", "1 - 2"},
		"amendments of both turns at once": {func(d *fixture, c *Changeset) {
			laterTurn(d, c)
			d.must(c.Amend("f", "mine\n-\nB\n-\nmy C\n"))
			amend(d, c, "new", "1", "mine")
		}, "mine B c", "mine - 2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"f": start})
			c := d.replace(d.replace(nil, "f", "a", "A"), "f", "b", "B")
			d.write(c, "new", "1\n-\n2\n")
			mark := d.mark(c)
			test.review(d, c)
			for range 2 {
				c = d.crash(c)
				d.must(c.Rewind(mark))
			}
			d.accept(c)
			d.wantDisk(tree{"f": strings.ReplaceAll(test.f, " ", "\n-\n") + "\n", "new": strings.ReplaceAll(test.made, " ", "\n") + "\n"})
		})
	}
}

func TestARewindKeepsWhatWasTakenBackAndForgetsLaterRejects(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n", "g": "one\n"})
	c := d.replace(nil, "f", "one", "two")
	d.accept(c)
	d.reject(d.replace(c, "g", "one", "two"))
	mark := d.mark(c)
	d.undo(c)
	d.restore(c)
	d.write(c, "later", "later\n")
	d.reject(c, hunksOf(c)[2].ID)
	d.must(c.Rewind(mark))
	d.fails(errOf(c.Restore(nil)), NotFound)
	d.accept(c)
	d.wantDisk(tree{"f": "two\n", "g": "two\n"})
}

func TestRewindAndDecisions(t *testing.T) {
	d := newFixture(t, tree{"f": numberedLines(9)})
	c := d.replace(d.replace(nil, "f", "line 2.", "two"), "f", "line 7.", "seven")
	d.must(c.Move("f", "g"))
	mark, all := d.mark(c), hunksOf(c)
	d.accept(c, all[0].ID, all[1].ID)
	d.reject(c)
	d.restore(c)
	d.must(d.replace(c, "g", "seven", "later").Amend("own", "mine\n"))
	c = d.crash(c)
	d.must(c.Rewind(mark))
	if d.wantHunks(c, "pp")[0].ID != all[2].ID {
		t.Fatal("the wrong hunk came back")
	}
	decisions, count := c.Decisions(1)
	want := "[{rejected g 1 -line 7.\n+seven\n} {restored g 1 -line 7.\n+seven\n} {rewrote own 1 +mine\n}]"
	if got := fmt.Sprint(decisions); got != want || count != 4 {
		t.Fatalf("%d decisions, of which the later are %q", count, got)
	}
	d.accept(c)
	d.wantDisk(tree{"g": strings.NewReplacer("line 2.", "two", "line 7.", "seven").Replace(numberedLines(9)), "own": "mine\n"})
	d.wantUnknown(c.Rewind("no such mark"))
}

func TestASnapshotHoldsOnlyThePartsAskedFor(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n", "g": "one\n"})
	c := d.replace(nil, "f", "one", "two")
	d.must(c.Move("g", "h"))
	if s := c.SnapshotOf(background, Parts{Checks: true}); s.Files != nil || s.Edits != nil || s.Diff != "" || s.Tested != Untested {
		t.Fatalf("the snapshot is %+v", s)
	}
	s := c.SnapshotOf(background, Parts{Files: true, Diff: true, Paths: []string{d.path("g")}})
	if len(s.Files) != 1 || s.Files[0].Path != "h" || !strings.Contains(s.Diff, "rename to h") || strings.Contains(s.Diff, "two") {
		t.Fatalf("the snapshot is %+v", s)
	}
}

func TestUndoFollowsAFormatterButNoOtherEditOfItsLines(t *testing.T) {
	file := func(lines string) string { return "def f(x):\n    start()\n" + lines + "    return y\n" }
	const old, accepted = "    y = g(x)\n", "    y = g(x,'a',b=2)\n"
	for now, undoes := range map[string]bool{
		"    y = g(x, \"a\", b=2);\n":                                   true,
		"    y = g(\n        x,\n        \"a\",\n        b=2,\n    )\n": true,
		"    y = g(x, \"a\", b=3)\n":                                    false,
		"    y = g(x, \"a\", b=2)  # mine\n":                            false,
		"    if x:\n        y = g(x, \"a\", b=2)\n":                     false,
	} {
		d := newFixture(t, tree{"a": file(old)})
		c := d.proposes(file(accepted))
		d.must(errOf(c.Apply(background, nil, nil)))
		d.put(tree{"a": file(now)})
		if undoes {
			d.must(errOf(c.Undo(background)))
			d.same("after the undo", d.onDisk(), tree{"a": file(old)})
			d.must(errOf(c.Apply(background, nil, nil)))
		} else {
			d.fails(errOf(c.Undo(background)), Stale, "later edits overlap")
		}
		d.same("in the end", d.onDisk(), tree{"a": file(now)})
	}
}
