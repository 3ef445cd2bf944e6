// Package staging is the content of a changeset: line hunks for text files, and swaps for whole files.
//
// Nothing here writes a file or takes a lock. Each method is given the lower layers as a frozen
// tree, and all but Refresh expect the state to have been refreshed against that tree.
package staging

import (
	"hash/maphash"
	"io/fs"
	"maps"
	"slices"

	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
)

// Kind says what a swap does.
type Kind string

// The kinds of swap. Only Replace is about content, so line hunks can accompany the other two.
const (
	Replace Kind = "replace" // creates, deletes or replaces whatever is at the path
	Move    Kind = "move"
	Chmod   Kind = "chmod"
)

// Swap is a hunk that changes a whole file.
type Swap struct {
	hunks.Status
	Kind       Kind
	Path, From string
	Old, New   *layer.Node // for Move and Chmod, only modes
	Prune      []string    // folders to remove with it, if that leaves them empty
}

// Paths returns the one or two paths that the swap changes.
func (s *Swap) Paths() []string {
	if s.Kind == Move {
		return []string{s.Path, s.From}
	}
	return []string{s.Path}
}

// turned is the swap that takes the file from where it stands to its other side.
func (s *Swap) turned() *Swap {
	if !s.Applied {
		return s
	}
	return s.reversed()
}

func (s *Swap) reversed() *Swap {
	back := &Swap{Status: s.Status, Kind: s.Kind, Path: s.Path, Old: s.New, New: s.Old}
	if s.Kind == Move {
		back.Path, back.From = s.From, s.Path
	}
	return back
}

func modeOnly(mode fs.FileMode) *layer.Node { return &layer.Node{Type: layer.Regular, Mode: mode} }

// State is every hunk of a changeset, applied ones included.
type State struct {
	// Texts is keyed by where each file is now, so a pending move leaves its hunks at the source.
	Texts map[string]*hunks.File
	IDs   hunks.Counter

	unresolved map[string]*Swap // at most one a path; a move is under both of its paths
	applied    []*Swap          // oldest first
}

// New returns a state with the given swaps, in the order that Swaps gives.
func New(swaps ...*Swap) *State {
	s := &State{Texts: map[string]*hunks.File{}, unresolved: map[string]*Swap{}}
	for _, swap := range swaps {
		s.insert(swap)
	}
	return s
}

// Only returns a copy of the chosen hunks and swaps, which can change on its own.
func (s *State) Only(chosen hunks.Choice) *State {
	clone := New()
	clone.IDs = s.IDs
	for _, swap := range s.Swaps() {
		if chosen(swap.Status) {
			clone.insert(new(*swap))
		}
	}
	for name, file := range s.Texts {
		clone.Texts[name] = file.Clone()
		clone.dropHunks(name, func(status hunks.Status) bool { return !chosen(status) })
	}
	return clone
}

// Swaps returns the applied swaps, oldest first, and then the unresolved ones.
func (s *State) Swaps() []*Swap { return slices.Concat(s.applied, s.Unresolved()) }

// Unresolved returns the swaps that aren't applied, by path.
func (s *State) Unresolved() []*Swap {
	var swaps []*Swap
	for _, name := range slices.Sorted(maps.Keys(s.unresolved)) {
		if swap := s.unresolved[name]; swap.Path == name {
			swaps = append(swaps, swap)
		}
	}
	return swaps
}

// SwapAt returns the unresolved swap that changes a path, or nil.
func (s *State) SwapAt(name string) *Swap { return s.unresolved[name] }

// Each visits every hunk and swap, with the path that it is listed under.
func (s *State) Each(visit func(name string, status *hunks.Status)) {
	for _, swap := range s.Swaps() {
		visit(swap.Path, &swap.Status)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Texts)) {
		file := s.Texts[name]
		for i := range file.Hunks {
			visit(s.destination(name), &file.Hunks[i].Status)
		}
	}
}

// statuses yields that of every hunk and swap, in no order, which is far quicker than Each.
func (s *State) statuses(yield func(hunks.Status) bool) {
	for _, swap := range s.applied {
		if !yield(swap.Status) {
			return
		}
	}
	for name, swap := range s.unresolved {
		if swap.Path == name && !yield(swap.Status) {
			return
		}
	}
	for _, file := range s.Texts {
		for i := range file.Hunks {
			if !yield(file.Hunks[i].Status) {
				return
			}
		}
	}
}

// Has reports whether any hunk or swap is chosen.
func (s *State) Has(chosen hunks.Choice) bool {
	for status := range s.statuses {
		if chosen(status) {
			return true
		}
	}
	return false
}

// Count returns how many hunks and swaps are chosen.
func (s *State) Count(chosen hunks.Choice) (n int) {
	for status := range s.statuses {
		if chosen(status) {
			n++
		}
	}
	return n
}

// Chosen returns the ids of the chosen hunks and swaps, as a set.
func (s *State) Chosen(chosen hunks.Choice) map[string]bool {
	ids := map[string]bool{}
	for status := range s.statuses {
		if chosen(status) {
			ids[status.ID] = true
		}
	}
	return ids
}

// Touched returns every path that a hunk or swap concerns, applied or not.
func (s *State) Touched() []string {
	names := slices.Collect(maps.Keys(s.Texts))
	for _, swap := range s.Swaps() {
		names = append(names, swap.Paths()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Touches reports whether a path is among Touched.
func (s *State) Touches(name string) bool {
	return s.Texts[name] != nil || s.unresolved[name] != nil ||
		slices.ContainsFunc(s.applied, func(swap *Swap) bool { return swap.Path == name || swap.From == name })
}

// Drop forgets the chosen hunks and swaps, which must be unresolved.
func (s *State) Drop(chosen hunks.Choice) {
	for _, swap := range s.Unresolved() {
		if chosen(swap.Status) {
			s.remove(swap)
		}
	}
	for name := range s.Texts {
		s.dropHunks(name, chosen)
	}
}

// Unapplied chooses what is pending or in conflict.
func Unapplied(status hunks.Status) bool { return !status.Applied }

func (s *State) dropHunks(name string, chosen hunks.Choice) {
	if file := s.Texts[name]; file != nil {
		if file.Drop(chosen); len(file.Hunks) == 0 {
			delete(s.Texts, name)
		}
	}
}

func (s *State) hasHunks(name string, chosen hunks.Choice) bool {
	file := s.Texts[name]
	return file != nil && slices.ContainsFunc(file.Hunks, func(h hunks.Hunk) bool { return chosen(h.Status) })
}

// destination is where an unresolved move would take the file that is at a path.
func (s *State) destination(name string) string {
	if swap := s.unresolved[name]; swap != nil && swap.From == name {
		return swap.Path
	}
	return name
}

func (s *State) insert(swap *Swap) {
	if swap.Applied {
		s.applied = append(s.applied, swap)
		return
	}
	for _, name := range swap.Paths() {
		s.remove(s.unresolved[name])
		s.unresolved[name] = swap
	}
}

// remove forgets a swap, which may be nil.
func (s *State) remove(swap *Swap) {
	switch {
	case swap == nil:
	case swap.Applied:
		for i, other := range slices.Backward(s.applied) {
			if other == swap {
				s.applied = slices.Delete(s.applied, i, i+1)
				break
			}
		}
	default:
		for _, name := range swap.Paths() {
			delete(s.unresolved, name)
		}
	}
}

// flip records that a swap was turned to its other side.
func (s *State) flip(swap *Swap) {
	s.remove(swap)
	swap.Applied, swap.Unplaced, swap.Superseded = !swap.Applied, false, false
	s.insert(swap)
	if file := s.Texts[swap.Path]; file != nil && swap.Applied && swap.Kind != Chmod {
		// These were hunks of another file of the same name. Lines like their old ones are no sign of an undo.
		for i := range file.Hunks {
			file.Hunks[i].Superseded = file.Hunks[i].Applied
		}
	}
	if swap.Kind == Move {
		// The history of whatever was once at the target waits at the source, and comes back on undo.
		here, there := s.Texts[swap.From], s.Texts[swap.Path]
		s.setText(swap.Path, here)
		s.setText(swap.From, there)
	}
}

func (s *State) setText(name string, file *hunks.File) {
	if s.Texts[name] = file; file == nil {
		delete(s.Texts, name)
	}
}

var outlineSeed = maphash.MakeSeed()

// Outline changes whenever a hunk comes, goes, or is applied or taken back, but not when one moves or conflicts.
// That of a state is the sum of those of its parts.
func (s *State) Outline() (sum uint64) {
	for status := range s.statuses {
		status.Apply, status.Unplaced = 0, false
		sum += maphash.Comparable(outlineSeed, status)
	}
	return sum
}

// LatestApply is the number of the latest apply that has a hunk still applied, or 0.
func (s *State) LatestApply() (latest int) {
	for status := range s.statuses {
		if status.Applied {
			latest = max(latest, status.Apply)
		}
	}
	return latest
}
