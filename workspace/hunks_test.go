package workspace

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

func numberedLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "line %d.\n", i+1)
	}
	return text.String()
}

// In these texts a space stands for a newline, and ~ for a CR.
func TestWhereAHunkGoesWhenTheTextChanges(t *testing.T) {
	const conflict, applied = "conflict", "applied"
	spell := strings.NewReplacer(" ", "\n", "~", "\r").Replace
	for name, c := range map[string]struct{ base, from, to, typed, want string }{
		"lines above":                     {"a b c ", "b", "B", "1 2 a b c ", "1 2 a B c "},
		"both neighbours":                 {"a b c ", "b", "B", "A b C ", "A B C "},
		"its own line":                    {"a b c ", "b", "B", "a mine c ", conflict},
		"a line put inside it":            {"a b c d ", "b c", "B C", "a b mine c d ", conflict},
		"its line deleted":                {"a b c ", "b", "B", "a c ", conflict},
		"a twin survives":                 {"f r g r ", "f r", "f R", "g r ", conflict},
		"a twin is added beside it":       {"a x b ", "x", "X", "a x x b ", conflict},
		"one of its twins is deleted":     {"a x x b ", "a x", "a X", "a x b ", conflict},
		"one of its twins is retyped":     {"x x x ", "x", "X", "x x y ", "X x y "},
		"its block is duplicated":         {"1 2 3 4 5 6 7 8 9 10 11 12 z ", "1", "one", "1 2 3 4 5 6 7 8 9 10 11 12 1 2 3 4 5 6 7 8 9 10 11 12 Z ", conflict},
		"an insertion, neighbours edited": {"t a b u ", "a ", "a new ", "t A B u ", "t A new B u "},
		"an insertion, in the same place": {"a b ", "a ", "a new ", "a mine b ", conflict},
		"an insertion, its code deleted":  {"t f g u ", "g ", "g new ", "t u ", conflict},
		"an append, newline gone":         {"a b ", "b ", "b c ", "a b", conflict},
		"a final newline added":           {"a b", "b", "B", "a b ", "a B "},
		"a line after the bare last one":  {"a b", "b", "B", "a b c", "a B c"},
		"lines that would run together":   {"a b ", "b ", "B", "a b c ", conflict},
		"ends normalised":                 {"a~ b c~ ", "c", "C D", "a b c ", "a b C D "},
		"ends normalised at an insertion": {"a b ", "a ", "a new ", "a~ b~ ", "a~ new~ b~ "},
		"Neovim's empty file":             {"", "", "new ", " ", "new "},
		"the client applied it":           {"a b ", "a ", "a a ", "a a b ", applied},
		"applied, then typing elsewhere":  {"t a b u ", "a ", "a a ", "T a a b u ", applied},
		"applied, then typing beside it":  {"a b c ", "b", "B B2", "a B B2 mine c ", applied},
		"a deletion applied, and typing":  {"t x x u v ", "t x ", "t ", "t x u V ", applied},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"f": spell(c.base)})
			changeset := d.replace(nil, "f", spell(c.from), spell(c.to))
			id := d.wantHunks(changeset, "p")[0].ID
			d.show("f", spell(c.typed))
			switch c.want {
			case conflict:
				d.wantHunks(changeset, "c")
				d.fails(errOf(changeset.Apply(background, nil, nil)), Stale, id)
				d.wantSeen(tree{"f": spell(c.typed)})
				d.discard("f")
				d.wantHunks(changeset, "p")
			case applied:
				d.wantHunks(changeset, "")
				d.accept(changeset, id)
				d.wantSeen(tree{"f": spell(c.typed)})
			default:
				d.accept(changeset, id)
				d.wantSeen(tree{"f": spell(c.want)})
			}
		})
	}
}

func TestHunksComeBackWithTheirBranch(t *testing.T) {
	d := newFixture(t, tree{"f": numberedLines(9)})
	c := d.replace(d.replace(nil, "f", "line 2.", "two"), "f", "line 7.", "seven")
	before := d.wantHunks(c, "pp")
	d.put(tree{"f": "something\nelse\n"})
	d.wantHunks(c, "cc")
	d.must(os.Remove(d.path("f")))
	c = d.crash(c)
	d.wantHunks(c, "cc")
	d.put(tree{"f": "new\n" + numberedLines(9)})
	if after := d.wantHunks(c, "pp"); after[0].ID != before[0].ID || after[1].Start != before[1].Start+len("new\n") {
		t.Fatalf("%+v became %+v", before, after)
	}
}

func TestStagingJoinsOnlyWhatItTouches(t *testing.T) {
	d := newFixture(t, tree{"f": numberedLines(9)})
	c := d.replace(d.replace(nil, "f", "line 2.", "two"), "f", "line 7.", "seven")
	before, revision := hunksOf(c), c.Revision()
	after := d.wantHunks(d.replace(c, "f", "line 3.", "three"), "pp")
	if after[0].NewText != "two\nthree\n" || after[0].ID == before[0].ID || after[1].ID != before[1].ID || c.Revision() <= revision {
		t.Fatalf("%+v became %+v", before, after)
	}
	if _, err := c.Apply(background, []string{before[0].ID}, nil); !errors.Is(err, ErrUnknownID) {
		t.Fatalf("applying a hunk that was staged over: %v", err)
	}
	d.fails(errOf(c.Apply(background, []string{before[0].ID}, &revision)), Stale, "review")
	d.write(c, "f", numberedLines(9))
	d.wantHunks(c, "")
}

func TestWaysOutOfAConflict(t *testing.T) {
	for name, way := range map[string]struct {
		settle func(*fixture, *Changeset)
		want   string
	}{
		"mine":     {func(d *fixture, c *Changeset) { d.must(errOf(c.Reject([]string{hunksOf(c)[0].ID}))) }, "mine\r\nb\r\nC\r\n"},
		"theirs":   {func(d *fixture, c *Changeset) { d.must(c.Settle(nil)) }, "A\r\nb\r\nC\r\n"},
		"amend":    {func(d *fixture, c *Changeset) { d.must(c.Amend("f", "mine\nb\nown\n")) }, "mine\r\nb\r\nown\r\n"},
		"new edit": {func(d *fixture, c *Changeset) { d.replace(c, "f", "mine", "ours") }, "ours\r\nb\r\nC\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"f": "a\r\nb\r\nc\r\n"})
			c := d.replace(d.replace(nil, "f", "a", "A"), "f", "c", "C")
			d.show("f", "mine\r\nb\r\nc\r\n")
			if h := d.wantHunks(c, "cp")[0]; h.OldText != "a\r\n" || h.NewText != "A\r\n" || h.CurrentText != "mine\r\n" {
				t.Fatalf("the conflict is shown as %+v", h)
			}
			if current, proposed, _ := c.Sides("f"); current != "mine\r\nb\r\nc\r\n" || proposed != "mine\r\nb\r\nC\r\n" {
				t.Fatalf("the sides are %q and %q", current, proposed)
			}
			way.settle(d, c)
			d.accept(c)
			d.wantSeen(tree{"f": way.want})
		})
	}
}

func TestSettlingWholeFiles(t *testing.T) {
	d := newFixture(t, tree{"edited": "a\n", "deleted": "a\n", "moved": "m\n"})
	c := d.replace(nil, "edited", "a", "b")
	d.write(c, "new", "theirs\n")
	d.must(errOf(c.Delete("deleted")))
	d.must(c.Move("moved", "target"))
	d.must(os.Remove(d.path("edited")))
	d.put(tree{"new": "mine\n", "deleted": "mine\n", "target": "mine\n"})
	mine := d.onDisk()
	d.wantHunks(c, "cccc")
	d.must(c.Settle(nil))
	d.accept(c)
	d.wantDisk(tree{"edited": "b\n", "new": "theirs\n", "target": "m\n"})
	d.undo(c)
	d.wantDisk(mine)
}

func TestTheEditorsOwnUndoAndRedo(t *testing.T) {
	d := newFixture(t, tree{"f": "a\nb\nc\n"})
	d.open("f")
	c := d.replace(nil, "f", "a", "A")
	id := hunksOf(c)[0].ID
	d.accept(c)
	d.show("f", "a\nb\ntyped\n")
	if d.wantHunks(c, "p")[0].ID != id || c.Snapshot(background).CanUndo {
		t.Fatal("the hunk is not as it was")
	}
	d.show("f", "A\nb\ntyped\n")
	d.wantHunks(c, "")
	d.undo(c)
	d.wantSeen(tree{"f": "a\nb\ntyped\n"})
}

func TestAnAcceptThatWasNeverSavedIsPendingAfterACrash(t *testing.T) {
	d := newFixture(t, tree{"f": "a\n"})
	d.open("f")
	d.accept(d.replace(nil, "f", "a", "A"))
	if list := d.second().Changesets(background); len(list) != 1 || list[0].Hunks != 1 {
		t.Fatalf("a server without the buffer lists %+v", list)
	}
}

func TestUndoWalksBackThroughEditsOfOneLine(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n"})
	c, texts := d.NewChangeset("test"), []string{"one\n", "two\n", "one\n", "three\n"}
	for _, text := range texts[1:] {
		d.write(c, "f", text)
		d.accept(c)
		d.wantHunks(c, "")
	}
	for i := 2; i >= 0; i-- {
		d.undo(c)
		d.wantDisk(tree{"f": texts[i]})
		d.wantHunks(c, "p")
	}
	d.fails(errOf(c.Undo(background)), NotFound, "no apply")
	d.accept(c)
	d.wantDisk(tree{"f": "three\n"})
}

func TestAnotherChangesetsApplyIsNotTheEditorsUndo(t *testing.T) {
	d := newFixture(t, tree{"f": "one\n"})
	first := d.replace(nil, "f", "one", "two")
	d.accept(first)
	second := d.replace(nil, "f", "two", "one")
	d.accept(second)
	d.wantHunks(first, "")
	if history := d.History(background); len(history) != 2 || history[0].ID != second.ID() {
		t.Fatalf("the history is %+v", history)
	}
	d.undo(second)
	d.undo(first)
	d.wantDisk(tree{"f": "one\n"})
}

func TestEditsTypingAndReadsAtOnce(t *testing.T) {
	d := newFixture(t, tree{"f": numberedLines(20), "g": ""})
	c := d.NewChangeset("test")
	var work sync.WaitGroup
	for i := range 20 {
		work.Go(func() {
			if err := tryReplace(c, "f", fmt.Sprintf("line %d.", i+1), fmt.Sprintf("LINE %d.", i+1)); err != nil {
				t.Error(err)
			}
			if _, err := c.Apply(background, nil, nil); err != nil {
				t.Error(err)
			}
		})
		work.Go(func() {
			d.SetBuffer(d.path("g"), fmt.Sprint(i), i)
			c.File("f")
			c.View().Overrides()
			d.Changesets(background)
		})
	}
	work.Wait()
	d.wantDisk(tree{"f": strings.ToUpper(numberedLines(20)), "g": ""})
}
