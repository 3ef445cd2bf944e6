package staging

import (
	"maps"
	"slices"

	"tenon/internal/fault"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
)

// Unknown stands for a file that a command saw and that has changed on disk since. It matches nothing.
var Unknown = &layer.Node{Type: layer.Regular}

// Merge stages a change from seen to want at a path where the proposal now has now. It reports whether
// any of it conflicts with what happened between seen and now.
func (s *State) Merge(base *layer.Tree, name string, seen, now, want *layer.Node) (conflict bool) {
	if seen.SameContent(now) {
		if seen.Type == layer.Regular && want.Type == layer.Regular && seen.Mode == want.Mode {
			want = want.WithMode(now.Mode)
		}
		s.Put(base, name, want)
		return false
	}
	if now.SameContent(want) {
		s.Put(base, name, want)
		return false
	}
	if sameForm(seen, want) && now.Text != nil {
		if conflict, ok := s.mergeLines(base, name, seen, now, want); ok {
			return conflict
		}
	}
	if swap := s.unresolved[name]; swap != nil && swap.Kind == Move && swap.Pending() {
		s.dissolve(base, swap)
	}
	s.dropHunks(name, Unapplied)
	s.replace(s.unresolved[name], Swap{Kind: Replace, Path: name, Old: seen.Closed(), New: want})
	return true
}

func (s *State) mergeLines(base *layer.Tree, name string, seen, now, want *layer.Node) (conflict, ok bool) {
	theirs := hunks.Carry(seen.Text, want.Text, now.Text, now.Form, &s.IDs)
	merged, err := now.WithText(theirs.Proposed())
	if err != nil {
		return false, false
	}
	if seen.Mode != want.Mode {
		merged = merged.WithMode(want.Mode)
	}
	s.Put(base, name, merged)
	theirs.Drop(func(status hunks.Status) bool { return !status.Conflict() })
	s.addHunks(base, s.source(name), theirs)
	return len(theirs.Hunks) > 0, true
}

// Record adds a change that something else has made on disk, as part of the given apply.
func (s *State) Record(base *layer.Tree, name string, before, after *layer.Node, apply int) {
	// Until an editor reloads the file its buffer has the old side, which is no sign of an undo.
	status := func(id string) hunks.Status {
		return hunks.Status{ID: id, Applied: true, Apply: apply, Superseded: true}
	}
	if !before.SameContent(after) {
		if !sameForm(before, after) {
			s.insert(&Swap{Status: status(s.IDs.Next()), Kind: Replace, Path: name, Old: before, New: after})
			return
		}
		file := hunks.Carry(before.Text, after.Text, before.Text, before.Form, &s.IDs)
		file.Flip(All, after.Text, &s.IDs)
		for i, h := range file.Hunks {
			file.Hunks[i].Status = status(h.ID)
		}
		s.addHunks(base, name, file)
	}
	if before.Mode != after.Mode {
		s.insert(&Swap{
			Status: status(s.IDs.Next()), Kind: Chmod, Path: name, Old: modeOnly(before.Mode),
			New: modeOnly(after.Mode),
		})
	}
}

func (s *State) addHunks(base *layer.Tree, name string, from *hunks.File) {
	if len(from.Hunks) == 0 {
		return
	}
	if s.Texts[name] == nil {
		s.Texts[name] = &hunks.File{Form: from.Form}
		node := s.present(base, name)
		s.Texts[name].Rebase(node.Text, node.Form, false, &s.IDs)
	}
	s.Texts[name].Add(from.Hunks, &s.IDs)
}

// Settle takes the proposal's side of the chosen conflicts.
func (s *State) Settle(base *layer.Tree, chosen hunks.Choice) error {
	for _, swap := range s.Unresolved() {
		if swap.Conflict() && chosen(swap.Status) {
			if err := s.settleSwap(base, swap); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Texts)) {
		conflict := func(status hunks.Status) bool { return status.Conflict() && chosen(status) }
		if err := s.settleLines(base, name, conflict); err != nil {
			return err
		}
	}
	return nil
}

func (s *State) settleSwap(base *layer.Tree, swap *Swap) error {
	want, now := swap.New, base.At(swap.Path)
	if swap.Kind == Move {
		want = s.Proposal(base, All).At(swap.From)
	}
	twin := base.Twin(swap.Path)
	inTheWay := base.Blocker(swap.Path) != "" || twin != "" && s.Proposal(base, All).TypeAt(twin) != layer.Missing
	switch {
	case swap.Kind == Chmod || swap.Kind == Move && want.Data == nil:
		return fault.Errorf(fault.Stale, "the file that hunk %s changes is gone; reject the hunk", swap.ID)
	case now.Err != nil:
		return now.Err
	case now.Type == layer.Dir || want.Type != layer.Missing && inTheWay:
		return fault.Errorf(fault.Stale, "a file or folder of yours is in the way of %s; move it, or reject hunk %s",
			swap.Path, swap.ID)
	}
	s.remove(swap)
	s.Put(base, swap.Path, want)
	if swap.Kind == Move {
		s.Put(base, swap.From, layer.Nothing)
	}
	return nil
}

func (s *State) settleLines(base *layer.Tree, name string, chosen hunks.Choice) error {
	file := s.Texts[name]
	if !s.hasHunks(name, chosen) {
		return nil
	}
	if file.Text == nil {
		return s.settleLostFile(base, name, chosen)
	}
	for _, h := range slices.Clone(file.Hunks) {
		if chosen(h.Status) {
			if err := file.Settle(h.ID, &s.IDs); err != nil {
				return err
			}
		}
	}
	return nil
}

// settleLostFile proposes a file again, as it last was with its hunks applied.
func (s *State) settleLostFile(base *layer.Tree, name string, chosen hunks.Choice) error {
	file, now := s.Texts[name].Clone(), base.At(name)
	if now.Type != layer.Missing || base.Blocker(name) != "" {
		return fault.Errorf(fault.Stale, "%s is no longer a text file; reject its hunks", name)
	}
	last := file.Hunks[slices.IndexFunc(file.Hunks, func(h hunks.Hunk) bool { return chosen(h.Status) })].Base
	file.Rebase(blob.New(last.Data), file.Form, true, &s.IDs)
	want, err := (&layer.Node{Mode: layer.NewFileMode(), Form: file.Form}).WithText(file.Proposed())
	if err == nil {
		s.Put(base, name, want)
	}
	return err
}
