package staging

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"tenon/internal/fault"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
)

// newBase is a disk with the files f and d/g, each of which holds "a\n-\nb\n".
func newBase(t *testing.T) (*layer.Tree, *os.Root) {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	text := []byte("a\n-\nb\n")
	if err := errors.Join(root.Mkdir("d", 0o755), root.WriteFile("f", text, 0o600), root.WriteFile("d/g", text, 0o600)); err != nil {
		t.Fatal(err)
	}
	return layer.NewTree(&layer.Disk{Root: root}, nil), root
}

func file(text string) *layer.Node { return layer.NewNode(layer.Regular, 0o600, blob.New(text), "") }

// describe lists the unresolved swaps and then the line hunks, with ! for a conflict.
func describe(s *State) string {
	var words []string
	mark := map[bool]string{true: "!"}
	for _, swap := range s.Unresolved() {
		words = append(words, fmt.Sprintf("%s%s:%s", mark[swap.Unplaced], swap.Kind, path.Join(swap.From, swap.Path)))
	}
	for _, name := range s.Touched() {
		if text := s.Texts[name]; text != nil {
			for _, h := range text.Hunks {
				words = append(words, fmt.Sprintf("%s%s+%s", mark[h.Unplaced], name, strings.TrimSpace(h.Other)))
			}
		}
	}
	return strings.Join(words, " ")
}

func TestWhatEachChangeIsStagedAs(t *testing.T) {
	edited := file("A\n-\nB\n")
	for name, test := range map[string]struct {
		stage func(*State, *layer.Tree)
		want  string
	}{
		"text":       {func(s *State, b *layer.Tree) { s.Put(b, "f", edited) }, "f+A f+B"},
		"and a mode": {func(s *State, b *layer.Tree) { s.Put(b, "f", edited.WithMode(0o700)) }, "chmod:f f+A f+B"},
		"a binary":   {func(s *State, b *layer.Tree) { s.Put(b, "f", file("\x00")) }, "replace:f"},
		"put back": {func(s *State, b *layer.Tree) {
			s.Put(b, "f", layer.Nothing)
			s.Put(b, "f", b.At("f"))
		}, ""},
		"two moves, with edits at the source": {func(s *State, b *layer.Tree) {
			s.Move(b, "f", "m", b.At("f"))
			s.Put(b, "m", edited)
			s.Move(b, "m", "n", edited)
		}, "move:f/n f+A f+B"},
		"a move whose source is used again": {func(s *State, b *layer.Tree) {
			s.Move(b, "f", "m", b.At("f"))
			s.Put(b, "f", edited)
		}, "replace:m f+A f+B"},
		"a command's write over an edit made meanwhile": {func(s *State, b *layer.Tree) {
			s.Merge(b, "f", file("old\n-\nb\n"), b.At("f"), edited)
		}, "!f+A f+B"},
	} {
		base, _ := newBase(t)
		s := New()
		if test.stage(s, base); describe(s) != test.want {
			t.Errorf("%s: staged as %q, want %q", name, describe(s), test.want)
		}
	}
}

func TestASwapFollowsTheDisk(t *testing.T) {
	base, root := newBase(t)
	s := New()
	s.Put(base, "new", file("theirs"))
	for _, step := range []struct{ text, want string }{{"mine", "!replace:new"}, {"theirs", ""}} {
		if err := root.WriteFile("new", []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if s.Refresh(base, false); describe(s) != step.want {
			t.Fatalf("with %q on disk, the state is %q", step.text, describe(s))
		}
	}
	if err := root.Remove("new"); err != nil {
		t.Fatal(err)
	}
	if s.Refresh(base, false); describe(s) != "replace:new" {
		t.Fatalf("after the editor's undo, the state is %q", describe(s))
	}
}

func TestAFileWaitsForTheFolderInItsWay(t *testing.T) {
	base, _ := newBase(t)
	s := New()
	s.Put(base, "d/g", layer.Nothing)
	s.Put(base, "d", file("in its place"))
	alone := hunks.Among(map[string]bool{s.SwapAt("d").ID: true})
	if err := s.Feasible(base, alone, nil); fault.KindOf(err) != fault.Stale || s.Feasible(base, All, nil) != nil {
		t.Fatalf("alone, the error is %v", err)
	}
	if s.Separable("d", []string{"d"}) || s.Separable("d/g", []string{"d", "d/g"}) || !s.Separable("f", []string{"f"}) {
		t.Fatal("the wrong paths can be worked on alone")
	}
}

func TestAPartChangesOnItsOwnUntilItIsPutBack(t *testing.T) {
	base, _ := newBase(t)
	s := New()
	s.Put(base, "f", file("A\n-\nb\n"))
	s.Put(base, "new", file(""))
	part := s.Part("f")
	rest := s.Outline() - part.Outline()
	if part.Put(base, "f", file("a\n-\nB\n")); describe(s) != "replace:new f+A" {
		t.Fatalf("the whole became %q", describe(s))
	}
	if s.SetPart("f", part); describe(s) != "replace:new f+B" || s.Outline() != rest+part.Outline() || s.IDs != part.IDs {
		t.Fatalf("the whole is %q", describe(s))
	}
}
