package staging

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/linediff"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/textform"
)

// source is where the lower layers have the file that the proposal has at a path.
func (s *State) source(name string) string {
	if swap := s.unresolved[name]; swap != nil && swap.Kind == Move && swap.Path == name && swap.Pending() {
		return swap.From
	}
	return name
}

// Splice stages the sorted splices that turn before, the text file that the proposal has at a path, into after.
func (s *State) Splice(base *layer.Tree, name string, before, after *layer.Node, splices []linediff.Splice) {
	swap := s.unresolved[name]
	// A mark at the very start would be read back as a BOM, which is a change to the whole file.
	if !after.Form.BOM && strings.HasPrefix(after.Text.Data, textform.BOM) &&
		!strings.HasPrefix(before.Text.Data, textform.BOM) {
		s.Put(base, name, layer.NewNode(layer.Regular, after.Mode, after.Data, base.Encoding()))
		return
	}
	if swap != nil && swap.Pending() && swap.Kind == Replace {
		s.Put(base, name, after)
		return
	}
	if swap != nil && swap.Unplaced && swap.Path == name {
		s.remove(swap)
	}
	s.stageText(base, s.source(name), func(string) []linediff.Splice { return splices })
}

func (s *State) stageText(base *layer.Tree, name string, splices func(proposed string) []linediff.Splice) {
	file := s.Texts[name]
	if file == nil {
		node := base.At(name)
		file = &hunks.File{Text: node.Text, Form: node.Form}
	}
	proposed := file.Proposed()
	file.Stage(proposed, splices(proposed), &s.IDs)
	if s.Texts[name] = file; len(file.Hunks) == 0 {
		delete(s.Texts, name)
	}
}

// Put makes want the proposal at a path: as line hunks where they can say it, and otherwise as a swap.
func (s *State) Put(base *layer.Tree, name string, want *layer.Node) {
	if swap := s.unresolved[name]; swap != nil && swap.Kind == Move && swap.Pending() {
		if swap.Path == name && s.putLines(base, swap.From, want) {
			s.replace(swap,
				Swap{
					Kind: Move, Path: name, From: swap.From, Old: swap.Old, New: modeOnly(want.Mode), Prune: swap.Prune,
				})
			return
		}
		s.dissolve(base, swap)
	}
	previous, have := s.unresolved[name], s.present(base, name)
	s.remove(previous)
	if want.Type == layer.Dir {
		s.keepFolder(name)
	}
	if s.putLines(base, name, want) {
		if have.Mode != want.Mode && have.OnDisk().Type == layer.Regular {
			s.replace(previous, Swap{Kind: Chmod, Path: name, Old: modeOnly(have.Mode), New: modeOnly(want.Mode)})
		}
		return
	}
	s.dropHunks(name, Unapplied)
	if have.Blank() ||
		have.Type == layer.Dir && want.Type != layer.Dir && (want.Type != layer.Missing || !base.Empty(name)) {
		have = layer.Nothing // a folder with something in it goes by being pruned
	}
	if !have.SameContent(want) {
		s.replace(previous, Swap{Kind: Replace, Path: name, Old: have.Closed(), New: want.Closed()})
	}
}

// putLines stages want's bytes as line hunks of the file at a path, if they can be said that way.
func (s *State) putLines(base *layer.Tree, name string, want *layer.Node) bool {
	have := s.present(base, name)
	if have.Type != layer.Regular || want.Type != layer.Regular || have.Blank() {
		return false
	}
	if have.SameContent(want) {
		s.dropHunks(name, hunks.Status.Pending)
		return true
	}
	if !sameForm(have, want) {
		return false
	}
	s.stageText(base, name, func(proposed string) []linediff.Splice { return linediff.Diff(proposed, want.Text.Data) })
	return true
}

// sameForm reports whether both are text, and want's text in have's form gives want's bytes.
func sameForm(have, want *layer.Node) bool {
	if have.Text == nil || want.Text == nil {
		return false
	}
	text := want.Text.Data
	data, err := have.Form.Encode(text)
	sameMark := have.Form.BOM == want.Form.BOM && (have.Form.BOM || !strings.HasPrefix(text, textform.BOM))
	return err == nil && data == want.Data.Data && sameMark && have.Form.Accepts(have.Text.Data, text) == nil
}

// replace puts a swap in place of previous, which may be nil, and keeps the id if it does the same.
func (s *State) replace(previous *Swap, swap Swap) {
	s.remove(previous)
	if previous != nil && previous.Pending() && previous.Kind == swap.Kind && previous.From == swap.From &&
		previous.Path == swap.Path &&
		previous.New.Mode == swap.New.Mode && (swap.Kind != Replace || previous.New.SameContent(swap.New)) {
		s.insert(previous)
		return
	}
	swap.ID = s.IDs.Next()
	s.insert(&swap)
	for dir := path.Dir(swap.Path); dir != "." && swap.New.Type != layer.Missing; dir = path.Dir(dir) {
		if deletion := s.unresolved[dir]; deletion != nil && deletion.Old.Type == layer.Dir {
			s.remove(deletion) // the folder is needed after all
		}
	}
}

// dissolve turns a pending move into a creation and a deletion, so that its paths can be used on their own.
func (s *State) dissolve(base *layer.Tree, move *Swap) {
	moved := s.swapChange(base, move).After
	if file := s.Texts[move.From]; file != nil && file.Text != nil {
		if edited, err := moved.WithText(file.Proposed()); err == nil {
			moved = edited
		}
	}
	s.remove(move)
	s.Put(base, move.Path, moved)
	s.Put(base, move.From, layer.Nothing)
	if deletion := s.unresolved[move.From]; deletion != nil {
		deletion.Prune = move.Prune
	}
}

// Move stages the move of node, which the proposal has at from and which is no folder, to a path that is free in it.
func (s *State) Move(base *layer.Tree, from, to string, node *layer.Node) {
	origin, earlier := s.source(from), s.unresolved[from]
	if origin == to {
		s.remove(earlier)
		s.Put(base, to, node)
		return
	}
	if target := s.unresolved[to]; target != nil && target.Unplaced {
		s.remove(target)
	}
	have := base.At(origin)
	replaced := earlier != nil && earlier.Pending() && earlier.Kind == Replace
	twin := base.Twin(to)
	taken := s.unresolved[to] != nil || base.TypeAt(to) != layer.Missing || base.Blocker(to) != "" ||
		twin != "" && twin != origin
	if replaced || taken || have.OnDisk().Type == layer.Missing {
		s.Put(base, from, layer.Nothing)
		s.Put(base, to, node)
		return
	}
	move := Swap{Kind: Move, Path: to, From: origin, Old: modeOnly(have.Mode), New: modeOnly(node.Mode)}
	if origin != from {
		move.Prune = earlier.Prune
	}
	s.dropHunks(to, Unapplied)
	s.replace(earlier, move)
}

// Prune makes the swaps that empty a folder remove it too, with the folders in it.
func (s *State) Prune(dir string) {
	for name, swap := range s.unresolved {
		removes := swap.From == name || swap.Kind == Replace && swap.New.Type == layer.Missing
		if !removes || !strings.HasPrefix(name, dir+"/") {
			continue
		}
		for parent := path.Dir(name); len(parent) >= len(dir) && parent != "."; parent = path.Dir(parent) {
			if !slices.Contains(swap.Prune, parent) {
				swap.Prune = append(slices.Clip(swap.Prune), parent)
			}
		}
	}
}

func (s *State) keepFolder(dir string) {
	for _, swap := range s.unresolved {
		if len(swap.Prune) > 0 {
			swap.Prune = slices.DeleteFunc(slices.Clone(swap.Prune), func(p string) bool {
				return strings.HasPrefix(dir+"/", p+"/")
			})
		}
	}
}

// DropConflicts forgets the conflicts of the file at a path.
func (s *State) DropConflicts(name string) {
	if swap := s.unresolved[name]; swap != nil && swap.Unplaced {
		s.remove(swap)
		s.dropHunks(swap.From, hunks.Status.Conflict)
	}
	s.dropHunks(s.source(name), hunks.Status.Conflict)
}
