package staging

import (
	"maps"
	"slices"

	"tenon/internal/linediff"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/textform"
)

// Refresh brings every hunk up to date with the lower layers. byApply says that an apply has just changed them,
// so an applied hunk whose old side is back was not undone by the person.
func (s *State) Refresh(base *layer.Tree, byApply bool) {
	s.refreshSwaps(base, byApply)
	for _, name := range slices.Sorted(maps.Keys(s.Texts)) {
		s.refreshText(base, name, byApply)
	}
}

// RefreshPath is Refresh for one file, at the cost of that file alone if it has only line hunks.
func (s *State) RefreshPath(base *layer.Tree, name string) {
	if s.swapped(name) {
		s.Refresh(base, false)
	} else if s.Texts[name] != nil {
		s.refreshText(base, name, false)
	}
}

// HangsOnBuffer reports whether closing a file unsaved could make an applied hunk pending again.
func (s *State) HangsOnBuffer(base *layer.Tree, name string) bool {
	if !base.Covers(name) || !base.Lower(name).Unsaved() {
		return false
	}
	saved := base.Lower(name).OnDisk()
	if s.Texts[name] == nil || saved.Text == nil || s.swapped(name) {
		return true
	}
	closed := *s.Texts[name] // Rebase gives it hunks of its own
	closed.Rebase(saved.Text, saved.Form, false, new(hunks.Counter))
	return slices.ContainsFunc(closed.Hunks, func(h hunks.Hunk) bool { return !h.Applied })
}

func (s *State) swapped(name string) bool {
	return s.unresolved[name] != nil || slices.ContainsFunc(s.applied, func(swap *Swap) bool {
		return slices.Contains(swap.Paths(), name)
	})
}

func (s *State) refreshText(base *layer.Tree, name string, byApply bool) {
	file, node := s.Texts[name], s.present(base, name)
	if swap := s.unresolved[name]; swap != nil && swap.Kind == Replace {
		byApply = true // the swap was staged over whatever is there
	}
	file.Rebase(node.Text, node.Form, byApply, &s.IDs)
	if len(file.Hunks) == 0 {
		delete(s.Texts, name)
	}
}

// present is the lower layers' node. A legacy file that an edit has left all ASCII still counts
// as being in its encoding, so that undoing the edit brings the same bytes back.
func (s *State) present(base *layer.Tree, name string) *layer.Node {
	node, file := base.At(name), s.Texts[name]
	if file == nil || node.Text == nil || node.Form != textform.Plain || file.Form == textform.Plain ||
		!textform.IsASCII(node.Text.Data) {
		return node
	}
	if data, err := file.Form.Encode(node.Text.Data); err != nil || data != node.Text.Data {
		return node
	}
	legacy := *node
	legacy.Form = file.Form
	return &legacy
}

func (s *State) refreshSwaps(base *layer.Tree, byApply bool) {
	for _, swap := range s.Unresolved() {
		if swap.Unplaced = !swap.ready(base); swap.Unplaced && swap.reversed().ready(base) {
			s.flip(swap)
			s.keepMode(base, swap)
			byApply = true
		}
	}
	superseded := map[string]bool{} // paths where a later swap put another file, which may come to look like an earlier one
	for _, swap := range slices.Backward(slices.Clone(s.applied)) {
		switch swap.Unplaced = !swap.reversed().ready(base); {
		case !swap.Unplaced:
			swap.Superseded = false
		case !swap.ready(base):
		case byApply || superseded[swap.Path]:
			swap.Superseded = true
		case !swap.Superseded && s.vacant(swap):
			s.flip(swap)
		}
		if swap.Applied && swap.Kind != Chmod && swap.New.Type != layer.Missing {
			superseded[swap.Path] = true
		}
	}
	for {
		blocked := s.blocked(base, hunks.Status.Pending, nil)
		if len(blocked) == 0 {
			return
		}
		for _, b := range blocked {
			b.swap.Unplaced = true
		}
	}
}

// vacant reports whether nothing unresolved stands in the way of an applied swap becoming pending again.
func (s *State) vacant(swap *Swap) bool {
	return !slices.ContainsFunc(swap.Paths(), func(name string) bool { return s.unresolved[name] != nil }) &&
		(swap.Kind != Replace || !s.hasHunks(swap.Path, Unapplied))
}

// keepMode stages what a client left undone when it carried out a swap from the workspace edit, which has no modes.
func (s *State) keepMode(base *layer.Tree, swap *Swap) {
	now := base.At(swap.Path)
	if swap.changesMode() && now.Type == layer.Regular && now.Executable() != swap.New.Executable() {
		s.insert(&Swap{
			Status: hunks.Status{ID: s.IDs.Next()}, Kind: Chmod, Path: swap.Path, Old: modeOnly(now.Mode),
			New: modeOnly(swap.New.Mode),
		})
	}
}

func (s *Swap) changesMode() bool {
	return s.New.Type == layer.Regular && (s.Old.Type != layer.Regular || s.Old.Mode != s.New.Mode)
}

// ready reports whether the lower layers hold the swap's old side.
func (s *Swap) ready(base *layer.Tree) bool {
	switch s.Kind {
	case Move:
		source := base.At(s.From)
		return source.OnDisk().Data != nil && vacated(base.TypeAt(s.Path))
	case Chmod:
		now, changed := base.At(s.Path).OnDisk(), s.Old.Mode^s.New.Mode
		return now.Type == layer.Regular && now.Mode&changed != s.New.Mode&changed
	}
	now := base.At(s.Path)
	if s.Old.Type == layer.Missing {
		return now.Type == layer.Missing || now.Blank() && !matches(now, s.New) ||
			now.Type == layer.Dir && s.New.Type != layer.Dir
	}
	return matches(now, s.Old)
}

// vacated is true of a folder too: whether it will be gone in time depends on the other swaps.
func vacated(kind layer.Type) bool { return kind == layer.Missing || kind == layer.Dir }

// matches compares content, allowing for the line ends that an editor changes in an open file.
func matches(now, expected *layer.Node) bool {
	if now.SameContent(expected) {
		return true
	}
	return now.Open() && now.Text != nil && expected.Text != nil && SameToAnEditor(now.Text.Data, expected.Text.Data)
}

// SameToAnEditor reports whether two texts differ only as an editor may make them: in line ends and the final newline.
func SameToAnEditor(a, b string) bool {
	return linediff.SameLines(a, b) || linediff.Bare(a) == "" && linediff.Bare(b) == ""
}
