package staging

import (
	"slices"

	"tenon/internal/paths"
)

// Separable reports whether the hunks of a path can be worked on without the rest of the state: no swap concerns
// a path that was passed on the way to it or one under it, and none at it is a move or is applied.
func (s *State) Separable(name string, passed []string) bool {
	concerns := func(other string) bool {
		return len(other) > len(name) && other[len(name)] == '/' && paths.Contains(name, other)
	}
	for other, swap := range s.unresolved {
		if concerns(other) || other == name && swap.Kind == Move {
			return false
		}
	}
	return !slices.ContainsFunc(passed,
		func(other string) bool { return other != name && s.unresolved[other] != nil }) &&
		!slices.ContainsFunc(s.applied, func(swap *Swap) bool { return swap.Path == name || swap.From == name })
}

// Part returns a copy of the hunks of some paths, each of which is Separable.
func (s *State) Part(names ...string) *State {
	part := New()
	part.IDs = s.IDs
	for _, name := range names {
		if file := s.Texts[name]; file != nil {
			part.Texts[name] = file.Clone()
		}
		if swap := s.unresolved[name]; swap != nil {
			part.insert(new(*swap))
		}
	}
	return part
}

// SetPart puts in what has become of the Part of a path.
func (s *State) SetPart(name string, part *State) {
	s.IDs = part.IDs
	s.setText(name, part.Texts[name])
	if s.remove(s.unresolved[name]); part.unresolved[name] != nil {
		s.insert(part.unresolved[name])
	}
}
