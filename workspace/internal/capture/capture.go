// Package capture turns what a command wrote in a shadow into hunks.
package capture

import (
	"maps"
	"path"
	"slices"

	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/filetable"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
)

// Run is one command's writes, and what it saw.
type Run struct {
	seen    *layer.Tree
	pinned  *filetable.Snapshot
	touched map[string]bool // on disk, while it ran

	wrote   map[string]*layer.Node
	emptied []string // paths that it removed or replaced, whatever was under them
	changes []change
}

type change struct {
	path       string
	seen, want *layer.Node
}

// New starts on a command that ran on seen while the disk went from pinned to now.
func New(seen *layer.Tree, pinned, now *filetable.Snapshot) *Run {
	r := &Run{seen: seen, pinned: pinned, touched: map[string]bool{}, wrote: map[string]*layer.Node{}}
	for _, name := range now.Since(pinned) {
		r.touched[name] = true
	}
	return r
}

// Add notes a write. A later one to the same path wins.
func (r *Run) Add(name string, node *layer.Node) {
	if r.wrote[name] = node; node.Type != layer.Dir {
		r.emptied = append(r.emptied, name)
	}
}

// Resolve works out which writes changed something, and returns their paths.
func (r *Run) Resolve() []string {
	occupied := map[string]bool{}
	for name, node := range r.wrote {
		for dir := path.Dir(name); node.Type != layer.Missing && dir != "."; dir = path.Dir(dir) {
			occupied[dir] = true
		}
	}
	for _, name := range r.emptied {
		r.deleteUnder(name)
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(r.wrote)) {
		want := r.wrote[name]
		seen := r.saw(name, want)
		if occupied[name] {
			if want = layer.Nothing; seen.Type == layer.Dir {
				continue // the files in it imply it
			}
		}
		if want = withMode(seen, want); seen.Same(want) {
			continue
		}
		r.changes = append(r.changes, change{name, seen, want})
		if seen.Type != layer.Dir || want.Type != layer.Missing || r.seen.Empty(name) {
			names = append(names, name)
		}
	}
	return names
}

// deleteUnder adds the deletion of what the command could see in a folder, ignored and private files aside.
func (r *Run) deleteUnder(dir string) {
	if r.seen.TypeAt(dir) != layer.Dir {
		return
	}
	entries, _ := r.seen.List(dir)
	for _, entry := range entries {
		listed := r.pinned.Lookup(entry.Path) != nil
		staged := r.seen.Staged(entry.Path) || entry.Type == layer.Dir && r.seen.Lower(entry.Path).Type != layer.Dir
		if !listed && !staged {
			continue
		}
		if r.deleteUnder(entry.Path); r.wrote[entry.Path] == nil {
			r.wrote[entry.Path] = layer.Nothing
		}
	}
}

// saw returns what the command found at a path.
func (r *Run) saw(name string, want *layer.Node) *layer.Node {
	node, entry := r.seen.At(name), r.pinned.Lookup(name)
	switch {
	case node.Blank():
		return layer.Nothing
	case r.seen.Covers(name) || !r.touched[name] || r.held(name, node):
		return node
	case entry == nil:
		return layer.Nothing
	case entry.Mode.IsDir():
		return layer.Folder()
	case r.held(name, want):
		return want
	}
	return staging.Unknown
}

func (r *Run) held(name string, node *layer.Node) bool {
	return node.Type == layer.Regular && node.Data != nil &&
		filetable.Held(r.pinned, name, node.Mode, node.Data.Bytes())
}

// withMode fills in what a shadow doesn't report: a mode that it left out, and the bits beyond the permissions.
func withMode(seen, want *layer.Node) *layer.Node {
	switch {
	case want.Type != layer.Regular:
		return want
	case seen.Type == layer.Regular && seen.Mode != 0 && (want.Mode == 0 || want.Mode == seen.Mode.Perm()):
		return want.WithMode(seen.Mode)
	case want.Mode == 0:
		return want.WithMode(layer.NewFileMode())
	}
	return want
}

// Stage merges the changes into a changeset, and returns the paths where they conflict.
func (r *Run) Stage(state *staging.State, base *layer.Tree) (conflicts []string) {
	proposal := state.Proposal(base, staging.All)
	now := func(name string) *layer.Node {
		if node := proposal.At(name); !node.Blank() {
			return node
		}
		return layer.Nothing
	}
	moved := r.stageMoves(state, base, now)
	for _, c := range r.changes {
		if !moved[c.path] && state.Merge(base, c.path, c.seen, now(c.path), c.want) {
			conflicts = append(conflicts, c.path)
		}
	}
	gone := map[string]bool{}
	for _, c := range r.changes {
		if gone[c.path] = c.seen.Type == layer.Dir; gone[c.path] && !gone[path.Dir(c.path)] {
			state.Prune(c.path)
		}
	}
	return conflicts
}

// stageMoves takes a deleted file and a new one with the same bytes for a move, and returns their paths.
func (r *Run) stageMoves(state *staging.State, base *layer.Tree, now func(string) *layer.Node) map[string]bool {
	deleted, moved := map[blob.Sum][]string{}, map[string]bool{}
	hasBytes := func(node *layer.Node) bool {
		return node.Type == layer.Regular && node.Data != nil && node.Data.Data != ""
	}
	for _, c := range r.changes {
		if c.want.Type == layer.Missing && hasBytes(c.seen) && c.seen.SameContent(now(c.path)) {
			deleted[c.seen.Data.Sum()] = append(deleted[c.seen.Data.Sum()], c.path)
		}
	}
	for _, c := range r.changes {
		if len(deleted) == 0 || c.seen.Type != layer.Missing || !hasBytes(c.want) || now(c.path).Type != layer.Missing {
			continue
		}
		if sources := deleted[c.want.Data.Sum()]; len(sources) > 0 {
			state.Move(base, sources[0], c.path, c.want)
			deleted[c.want.Data.Sum()], moved[sources[0]], moved[c.path] = sources[1:], true, true
		}
	}
	return moved
}
