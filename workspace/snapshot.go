package workspace

import (
	"cmp"
	"context"
	"slices"

	"tenon/internal/gitrepo"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
)

// Change says what happens to a file.
type Change = render.Change

// The changes, spelled as they are on the wire.
const (
	Modify = render.Modify
	Create = render.Create
	Delete = render.Delete
	Move   = render.Move
)

// File is the unresolved part of a changeset for one path, with the text that its hunks' offsets are in.
type File = render.File

// Hunk is a run of changed lines, or a change to a whole file.
type Hunk = render.Hunk

// FileEdit is one file's part of a workspace edit.
type FileEdit = render.FileEdit

// Snapshot is a changeset rendered against the text as it is now.
type Snapshot struct {
	ID, Title, TaskID string
	Revision          int
	Files             []File     // unresolved, by path
	Edits             []FileEdit // the pending hunks, in an order in which an editor can carry them out
	Omitted           []string   // pending, but beyond what Edits can say
	Diff              string     // the pending hunks, for git apply: in a repository, paths start at its top
	Checks            []Check    // oldest first
	Tested            Tested
	CanUndo           bool
	CanRestore        bool
	LastDecision      Reversible

	notRun string // why no check ran
}

// Parts chooses what a Snapshot holds besides its name, revision and decisions. Each part costs time in
// proportion to the changeset's size.
type Parts struct {
	Files  bool
	Edits  bool // and Omitted
	Diff   bool
	Checks bool // and Tested, which is empty without them
	// Paths, unless it is nil, limits Files, Edits and Diff to these files. A move goes by either of its paths.
	Paths []string
}

// Snapshot renders the whole changeset.
func (c *Changeset) Snapshot(ctx context.Context) Snapshot {
	return c.SnapshotOf(ctx, Parts{Files: true, Edits: true, Diff: true, Checks: true})
}

// SnapshotOf renders only some parts of the changeset.
func (c *Changeset) SnapshotOf(ctx context.Context, parts Parts) Snapshot {
	s, stored := c.render(parts)
	if parts.Checks {
		s.Checks, s.notRun = stored.read(ctx)
		s.Tested = verdict(s.Checks)
	}
	return s
}

func (c *Changeset) render(parts Parts) (Snapshot, storedChecks) {
	names := c.w.namesOf(parts.Paths)
	c.mu.Lock()
	defer c.mu.Unlock()
	base := c.refresh()
	s := Snapshot{ID: c.id, Title: c.record.Title, TaskID: c.record.TaskID, Revision: c.record.Revision}
	if c.unusable() != nil {
		return s, storedChecks{}
	}
	s.CanUndo, s.CanRestore, s.LastDecision = c.state.LatestApply() > 0, len(c.record.Rejects) > 0, c.lastDecision()
	unwanted := func(path, from string) bool { return parts.Paths != nil && !names[path] && !names[from] }
	if parts.Files {
		s.Files = slices.DeleteFunc(render.Files(c.state, base), func(f File) bool { return unwanted(f.Path, f.From) })
	}
	var changes []staging.Change
	if parts.Diff || parts.Edits {
		changes = c.state.Pending(base, staging.All)
		changes = slices.DeleteFunc(changes, func(change staging.Change) bool {
			return unwanted(change.Path, change.From)
		})
	}
	if parts.Diff {
		// Wherever git apply runs, it takes a patch's paths from the top, and silently skips those outside its folder.
		s.Diff = c.differ.Diff(gitrepo.Find(c.w.root, gitrepo.ReadSmall).Prefix(c.w.root), changes)
	}
	if parts.Edits {
		s.Edits, s.Omitted = render.Edits(base, changes)
	}
	if !parts.Checks {
		return s, storedChecks{}
	}
	return s, c.storedChecks(base)
}

// namesOf is the set of the canonical names of those paths that are inside the root.
func (w *Workspace) namesOf(paths []string) map[string]bool {
	names := map[string]bool{}
	for _, path := range paths {
		if name, inside := w.BufferPath(path); inside {
			names[name] = true
		}
	}
	return names
}

// File renders one file's hunks, by its path or the path it moves from. It is false if there are none.
func (c *Changeset) File(path string) (File, bool) {
	name, inside := c.w.BufferPath(path)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !inside || !c.state.Touches(name) {
		return File{}, false
	}
	base := c.refreshBy(func(base *layer.Tree) { c.state.RefreshPath(base, name) })
	file := render.FileAt(c.state, base, name)
	return file, len(file.Hunks) > 0
}

// Sides returns a file's text as it is now and as the pending hunks would leave it.
func (c *Changeset) Sides(path string) (current, proposed string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, err := c.target(c.refresh(), path, true)
	if err != nil {
		return "", "", err
	}
	from, to := t.name, t.name
	if swap := c.state.SwapAt(t.name); swap != nil && swap.Kind == staging.Move {
		if from, to = swap.From, swap.Path; swap.Unplaced {
			to = from
		}
	}
	current, currentErr := side(t.base, from)
	proposed, proposedErr := side(t.proposal, to)
	if t.base.TypeAt(from) == Missing && t.proposal.TypeAt(to) == Missing && !c.state.Touches(from) {
		return "", "", layer.Nothing.NotText(t.name)
	}
	return current, proposed, cmp.Or(currentErr, proposedErr)
}

func side(tree *layer.Tree, name string) (string, error) {
	if kind := tree.TypeAt(name); kind == Missing || kind == Dir {
		return "", nil
	}
	node, err := textAt(tree, name, name)
	if err != nil {
		return "", err
	}
	return node.Text.Data, nil
}
