package workspace

import (
	"sync"
	"sync/atomic"
	"time"

	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// phase is where a Changeset value is in its life.
type phase int

const (
	unstored phase = iota // new, and so far only in memory
	held                  // stored, with its file lock held
	asleep                // stored and let go of; its next use loads it again
	listed                // a copy made for a list, which is never stored
	closed                // discarded, or its workspace is closed
)

// Changeset is a set of staged edits with its checks and its history of applies.
//
// Locks are taken in this order, and any may be skipped:
//
//  1. writing, of the changeset that is being changed
//  2. the project's apply lock, a file lock
//  3. mu, of one changeset at a time
//  4. the workspace's mu, or a lock inside the buffers, the disk cache or the file table
//
// The changeset's own file lock is outside the order, because nothing waits for it for more than a moment.
type Changeset struct {
	w     *Workspace
	user  atomic.Pointer[Workspace] // see client
	id    string
	watch atomic.Pointer[watch]
	used  atomic.Int64 // orders changesets by their last use

	// writing is held for the whole of a change.
	writing sync.Mutex
	// mu guards the rest. An apply lets go of it while it waits for the editor, so that reads carry on.
	mu       sync.Mutex
	phase    phase
	failure  error // why an asleep changeset couldn't be loaded when that was last tried
	record   store.Record
	state    *staging.State
	holding  *store.Holding // set while it is held
	stored   uint64         // state.Outline as of the last save
	applying *layer.Tree    // during an apply, the layers from before it, which reads see until it is over
	noted    *time.Timer    // set while a note is waiting to be stored
	differ   render.Differ
}

// watch says which files a changeset depends on, and whether it is resolved. It can be read without the lock.
type watch struct {
	paths      []string
	everything bool // any typing can make its tests stale
	resolved   bool
}

// ID names the changeset, across restarts too.
func (c *Changeset) ID() string { return c.id }

// Revision rises whenever something is staged.
func (c *Changeset) Revision() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wake()
	return c.record.Revision
}

// HasPending reports whether the changeset had unresolved hunks when it was last stored. It takes no lock.
func (c *Changeset) HasPending() bool {
	watch := c.watch.Load()
	return watch != nil && !watch.resolved
}

// Keep stores the changeset even though it is empty, and notes the task that it belongs to, if any.
func (c *Changeset) Keep(taskID string) error {
	return c.change(func(*layer.Tree) error {
		if taskID != "" {
			c.record.TaskID = taskID
		}
		return c.create()
	})
}

// Discard forgets the changeset if nothing was ever staged, applied or kept in it, and reports whether it did.
func (c *Changeset) Discard() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.phase != unstored {
		return false
	}
	c.phase = closed
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	delete(c.w.held, c.id)
	return true
}

// View is the changeset's pending hunks over the buffers over the disk.
func (c *Changeset) View() *View {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.view(c.refresh(), staging.All)
}

// Subset is View with only the given hunks: all for nil, none for an empty list.
func (c *Changeset) Subset(hunkIDs []string) (*View, error) {
	if hunkIDs == nil {
		return c.View(), nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	base := c.refresh()
	chosen, err := c.choosePending(base, hunkIDs)
	if err != nil {
		return nil, err
	}
	return c.view(base, chosen), nil
}

func (c *Changeset) view(base *layer.Tree, chosen hunks.Choice) *View {
	v := &View{w: c.client(), tree: c.state.Proposal(base, chosen).Unfrozen(), touched: c.state.Touched()}
	for _, swap := range c.state.Swaps() {
		if swap.Old.Type == Dir || swap.New.Type == Dir {
			v.folders = append(v.folders, swap.Path)
		}
	}
	return v
}

// refresh brings the hunks up to date and returns the layers that they now fit. The caller holds mu.
func (c *Changeset) refresh() *layer.Tree {
	return c.refreshBy(func(base *layer.Tree) { c.state.Refresh(base, false) })
}

func (c *Changeset) refreshBy(rebase func(*layer.Tree)) *layer.Tree {
	if c.applying != nil {
		return c.applying
	}
	base := c.client().lower().Frozen()
	if c.wake(); c.unusable() != nil {
		return base
	}
	rebase(base)
	// Hunks that only moved can be found again. Which ones are applied can't, once the text moves on.
	if c.phase == held && c.state.Outline() != c.stored {
		c.saveOrReport(base)
		c.notify()
	}
	return base
}

// change makes and stores a change, all or nothing.
func (c *Changeset) change(mutate func(base *layer.Tree) error) error {
	return c.locked(func() error { return c.commit(c.refresh(), mutate) })
}

// locked runs a change with both locks, once the changeset is usable.
func (c *Changeset) locked(change func() error) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	if err := c.take(); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return change()
}

// stage makes and stores a change to the proposal, and raises the revision if any hunk came or went.
func (c *Changeset) stage(mutate func(base *layer.Tree) error) error {
	return c.change(c.revising(mutate))
}

func (c *Changeset) revising(mutate func(*layer.Tree) error) func(*layer.Tree) error {
	return func(base *layer.Tree) error {
		before := c.state.Outline()
		err := mutate(base)
		if c.state.Outline() != before {
			c.record.Revision++
		}
		return err
	}
}

// commit needs both locks. mutate may append to the record's lists or replace them, but not write to their elements.
func (c *Changeset) commit(base *layer.Tree, mutate func(*layer.Tree) error) error {
	if err := c.unusable(); err != nil {
		return err
	}
	c.use()
	if err := c.renew(); err != nil {
		return err
	}
	record, state := c.record, c.state.Only(staging.All)
	err := mutate(base)
	if err == nil && c.state.Has(staging.All) {
		err = c.create()
	}
	if err == nil && c.phase == held {
		c.record.Updated = time.Now()
		err = c.save(base)
	}
	if err != nil {
		c.record, c.state = record, state
		return err
	}
	if c.phase == held {
		c.notify()
	}
	return nil
}

func (c *Changeset) notify() {
	if c.w.options.OnChange != nil {
		c.w.options.OnChange(c.id)
	}
}
