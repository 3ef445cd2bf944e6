package workspace

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

const noteDelay = time.Second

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

// watch is what can be known of a changeset without its lock: above all, which buffers matter to how it looks.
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

// stage is change for what alters the proposal, which makes a new revision.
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

// note makes a change to the record that a crash may lose. It is stored with the next change, or after a moment.
func (c *Changeset) note(mutate func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wake()
	c.use()
	if mutate(); c.phase != held {
		return
	}
	if c.notify(); c.noted == nil {
		c.noted = time.AfterFunc(noteDelay, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.noted != nil && c.phase == held {
				c.saveOrReport(c.refresh())
			}
		})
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

// create gives an unstored changeset its folder.
func (c *Changeset) create() error {
	if c.phase != unstored {
		return nil
	}
	holding, err := c.w.store.Create(c.id)
	if err != nil {
		return fmt.Errorf("the changeset can't be stored: %w", err)
	}
	c.phase, c.holding = held, holding
	return nil
}

// renew gives a held changeset its folder again if that has been deleted. Its hunks are all in memory.
func (c *Changeset) renew() error {
	if c.phase != held {
		return nil
	}
	renewed, err := c.holding.Renew()
	if err != nil {
		return c.unstorable(err)
	}
	if renewed {
		c.record.Marks, c.record.Rejects, c.record.Amendments = nil, nil, nil
		c.w.report("The state folder was deleted while Tenon ran. The changesets in use are stored again, " +
			"but their earlier turns and rejected hunks, and all other changesets, are lost.")
	}
	return nil
}

func (c *Changeset) saveOrReport(base *layer.Tree) {
	if err := c.save(base); err != nil {
		c.w.report(err.Error())
	}
}

func (c *Changeset) save(base *layer.Tree) error {
	if c.noted != nil {
		c.noted.Stop()
		c.noted = nil
	}
	if err := c.renew(); err != nil {
		return err
	}
	c.record.Unresolved = c.unresolved(base)
	c.record.Undoable = time.Time{}
	if n := c.state.LatestApply(); n > 0 {
		c.record.Undoable = c.record.Applies[n-1].Time
	}
	if err := c.holding.Save(c.record, c.state); err != nil {
		return c.unstorable(err)
	}
	c.noteStored()
	return nil
}

func (c *Changeset) unstorable(err error) error {
	return fmt.Errorf("changeset %s can't be stored: %w", c.id, err)
}

// unresolved counts hunks that only a buffer holds too, since closing it unsaved would make them pending again.
func (c *Changeset) unresolved(base *layer.Tree) bool {
	return c.state.Has(staging.Unapplied) ||
		slices.ContainsFunc(c.state.Touched(), func(name string) bool { return c.state.HangsOnBuffer(base, name) })
}

func (c *Changeset) noteStored() {
	c.stored = c.state.Outline()
	tested := slices.ContainsFunc(c.record.Checks, func(check store.Check) bool { return check.IsTest })
	c.watch.Store(&watch{c.state.Touched(), tested && c.record.Unresolved, !c.state.Has(staging.Unapplied)})
}

func (c *Changeset) notify() {
	if c.w.options.OnChange != nil {
		c.w.options.OnChange(c.id)
	}
}

// release stores where the hunks are now, and lets another server take the changeset.
func (c *Changeset) release() (err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.phase == held {
		if c.record.Unresolved || c.noted != nil {
			err = c.save(c.refresh())
		}
		c.holding.Release()
	}
	c.phase, c.holding = closed, nil
	return err
}
