package staging

import (
	"maps"
	"slices"

	"tenon/internal/fault"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
)

// Add takes in the unresolved hunks of an earlier state. Its line hunks give way to those that are pending here,
// and its swaps replace those at the same paths.
func (s *State) Add(base *layer.Tree, earlier *State) {
	for _, swap := range earlier.Unresolved() {
		s.insert(swap)
	}
	for _, name := range slices.Sorted(maps.Keys(earlier.Texts)) {
		s.addHunks(base, s.movedTo(base, name), earlier.Texts[name])
	}
	s.Refresh(base, false)
}

// movedTo is where the applied moves have taken the file that was at a path.
func (s *State) movedTo(base *layer.Tree, name string) string {
	for _, swap := range s.applied {
		if swap.From == name && base.TypeAt(name) == layer.Missing {
			name = swap.Path
		}
	}
	return name
}

// RoomFor says why Add would cost an unresolved hunk, if it would. A file that is created, deleted or replaced
// whole can have no other hunk, and no path can have two swaps.
func (s *State) RoomFor(base *layer.Tree, earlier *State) error {
	taken := func(name string) error {
		return fault.Errorf(fault.Stale, "nothing was restored, because another change to %s has been staged since; "+
			"accept or reject that first, or restore the other hunks", name)
	}
	for _, swap := range earlier.Unresolved() {
		for _, name := range swap.Paths() {
			replaces := swap.Kind == Replace || swap.Kind == Move && name == swap.Path
			if s.unresolved[name] != nil || replaces && s.hasHunks(name, Unapplied) {
				return taken(name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(earlier.Texts)) {
		name = s.movedTo(base, name)
		if swap := s.unresolved[name]; swap != nil && (swap.Kind == Replace || swap.Kind == Move && name == swap.Path) {
			return taken(name)
		}
	}
	return nil
}

// Repeat stages as much of a change from before to after as fits the text that the proposal has at a path.
func (s *State) Repeat(base *layer.Tree, name string, before, after *blob.Blob) {
	now := s.Proposal(base, All).At(name)
	if now.Text == nil {
		return
	}
	fitted := hunks.Carry(before, after, now.Text, now.Form, new(hunks.Counter)).Proposed()
	if want, err := now.WithText(fitted); err == nil && fitted != now.Text.Data {
		s.Put(base, name, want)
	}
}
