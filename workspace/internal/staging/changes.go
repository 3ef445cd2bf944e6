package staging

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/internal/fault"
	"tenon/internal/linediff"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
)

// Change is what some hunks together do to one file.
type Change struct {
	Path, From    string // From is set for a move, and is where Before is
	Before, After *layer.Node
	Splices       []linediff.Splice // from Before's text to After's, unless Whole
	Whole         bool
	Prune         []string
}

// Source is where the file is before the change.
func (c Change) Source() string { return cmp.Or(c.From, c.Path) }

// Changes returns, by path, what turning the chosen hunks to their other side would do. None may be unplaced.
func (s *State) Changes(base *layer.Tree, chosen hunks.Choice) ([]Change, error) {
	bySource := map[string]Change{}
	for _, swap := range s.Swaps() {
		if chosen(swap.Status) {
			change := s.swapChange(base, swap.turned())
			bySource[change.Source()] = change
		}
	}
	for name, file := range s.Texts {
		splices := file.Splices(chosen)
		change, swapped := bySource[name]
		if len(splices) == 0 || change.Whole {
			continue
		}
		if !swapped {
			before := s.present(base, name)
			change = Change{Path: name, Before: before, After: before}
		}
		after, err := change.After.WithText(linediff.Apply(file.Text.Data, splices))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		change.After, change.Splices = after, splices
		bySource[name] = change
	}
	return slices.SortedFunc(maps.Values(bySource),
		func(a, b Change) int { return strings.Compare(a.Path, b.Path) }), nil
}

func (s *State) swapChange(base *layer.Tree, swap *Swap) Change {
	change := Change{Path: swap.Path, From: swap.From, Whole: swap.Kind == Replace, Prune: swap.Prune}
	change.Before = s.present(base, change.Source())
	if change.After = swap.New; !change.Whole {
		change.After = change.Before.Closed()
	}
	if change.Before.Type == layer.Regular && change.After.Type == layer.Regular && swap.Old.Type == layer.Regular {
		// Only the bits that the swap is about change; the person may have set others since.
		changed := swap.Old.Mode ^ swap.New.Mode
		change.After = change.After.WithMode(change.Before.Mode&^changed | swap.New.Mode&changed)
	}
	if base.TypeAt(swap.Path) == layer.Dir {
		// A folder goes only by being pruned, so nothing that has appeared in it can be lost.
		if change.Prune = append(slices.Clone(change.Prune), swap.Path); change.From == "" {
			change.Before = layer.Nothing
		}
	}
	return change
}

// BlockedMovesLast reorders changes so that a move comes after those that may be clearing its way.
func BlockedMovesLast(base *layer.Tree, changes []Change) []Change {
	var first, last []Change
	for _, c := range changes {
		if c.From != "" && (base.TypeAt(c.Path) != layer.Missing || base.Blocker(c.Path) != "") {
			last = append(last, c)
		} else {
			first = append(first, c)
		}
	}
	return append(first, last...)
}

// Overlay returns the tree that the changes give, and the folders that they leave empty and remove, deepest first.
func Overlay(base *layer.Tree, changes []Change, morePrune ...string) (*layer.Tree, []string) {
	staged, prune := map[string]*layer.Node{}, slices.Clone(morePrune)
	for _, c := range changes {
		if c.From != "" {
			staged[c.From] = layer.Nothing
		}
		prune = append(prune, c.Prune...)
	}
	for _, c := range changes {
		if c.After.Type != layer.Missing || c.Before.Type != layer.Missing {
			staged[c.Path] = c.After
		}
	}
	tree := base.With(staged)
	slices.Sort(prune)
	var removed []string
	for _, dir := range slices.Backward(slices.Compact(prune)) {
		if node := staged[dir]; base.TypeAt(dir) == layer.Dir && (node == nil || node.Type != layer.Dir) &&
			tree.Empty(dir) {
			// Adding a missing node doesn't disturb what the tree has worked out about its folders.
			staged[dir], removed = cmp.Or(node, layer.Nothing), append(removed, dir)
		}
	}
	return tree, removed
}

// Pending returns the changes of the chosen hunks that are pending.
func (s *State) Pending(base *layer.Tree, chosen hunks.Choice) []Change {
	// Rebasing made a conflict of any hunk that can't be encoded, which is the only way that this fails.
	changes, _ := s.Changes(base, func(status hunks.Status) bool { return status.Pending() && chosen(status) })
	return changes
}

// Proposal returns the tree in which the chosen pending hunks are applied.
func (s *State) Proposal(base *layer.Tree, chosen hunks.Choice) *layer.Tree {
	tree, _ := Overlay(base, s.Pending(base, chosen))
	return tree
}

// All chooses every hunk.
func All(hunks.Status) bool { return true }

type blockage struct {
	swap *Swap
	why  string
}

// blocked returns the chosen swaps that need a file or folder out of the way which the others don't remove.
func (s *State) blocked(base *layer.Tree, chosen hunks.Choice, morePrune []string) []blockage {
	var swaps []*Swap
	var changes []Change
	for _, swap := range s.Swaps() {
		if chosen(swap.Status) {
			swaps, changes = append(swaps, swap), append(changes, s.swapChange(base, swap.turned()))
		}
	}
	tree, removed := Overlay(base, changes, morePrune...)
	slices.Sort(removed)
	var blocked []blockage
	for i, change := range changes {
		_, goes := slices.BinarySearch(removed, change.Path)
		// Undo leaves a folder that it made if the person has put something in it.
		stays := swaps[i].Applied && change.After.Type == layer.Missing
		if !goes && !stays && base.TypeAt(change.Path) == layer.Dir {
			blocked = append(blocked, blockage{swaps[i], "the folder " + change.Path + " isn't empty"})
		} else if change.After.Type != layer.Missing {
			if file := tree.Blocker(change.Path); file != "" {
				blocked = append(blocked,
					blockage{swaps[i], file + " is a file, where " + change.Path + " needs a folder"})
			} else if twin := base.Twin(change.Path); twin != "" && tree.TypeAt(twin) != layer.Missing {
				blocked = append(blocked, blockage{swaps[i], twin + " is the same name to this file system"})
			}
		}
	}
	return blocked
}

// Feasible says why the chosen hunks can't be carried out without others, if they can't.
func (s *State) Feasible(base *layer.Tree, chosen hunks.Choice, morePrune []string) error {
	for _, b := range s.blocked(base, chosen, morePrune) {
		return fault.Errorf(fault.Stale, "hunk %s can't go ahead, because %s; take it together with the hunks that "+
			"clear the way, or clear it yourself", b.swap.ID, b.why)
	}
	return nil
}

// Carried records that the changes of the chosen hunks were made, by the given apply or, for 0, by an undo.
// before is the tree that they were worked out on, and after the one that they gave.
func (s *State) Carried(before, after *layer.Tree, changes []Change, chosen hunks.Choice, apply int) {
	restage := s.builtOn(before, chosen)
	for _, c := range changes {
		if file := s.Texts[c.Source()]; len(c.Splices) > 0 {
			file.Flip(chosen, c.After.Text, &s.IDs)
		}
	}
	for _, swap := range s.Swaps() {
		if chosen(swap.Status) {
			s.flip(swap)
		}
	}
	s.Each(func(_ string, status *hunks.Status) {
		if chosen(*status) && apply != 0 {
			status.Apply = apply
		}
	})
	for name := range restage {
		s.remove(s.unresolved[name])
		s.dropHunks(name, Unapplied)
	}
	s.Refresh(after, true)
	for _, name := range slices.Sorted(maps.Keys(restage)) {
		s.Put(after, name, restage[name])
	}
}

// builtOn returns what is proposed at the paths where unresolved hunks depend on a swap that is being undone.
func (s *State) builtOn(base *layer.Tree, chosen hunks.Choice) map[string]*layer.Node {
	var names []string
	for _, swap := range s.applied {
		if chosen(swap.Status) && !s.vacant(swap) {
			names = append(names, swap.Paths()...)
		}
	}
	if len(names) == 0 {
		return nil
	}
	proposed, proposal := map[string]*layer.Node{}, s.Proposal(base, All)
	for len(names) > 0 {
		name := names[0]
		if names = names[1:]; proposed[name] != nil {
			continue
		}
		proposed[name] = proposal.At(name).Closed()
		for _, swap := range append(slices.Clip(s.applied), s.unresolved[name]) {
			if swap != nil && (!swap.Applied || chosen(swap.Status)) && slices.Contains(swap.Paths(), name) {
				names = append(names, swap.Paths()...)
			}
		}
	}
	return proposed
}
