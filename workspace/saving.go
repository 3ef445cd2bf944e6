package workspace

import (
	"fmt"
	"slices"
	"time"

	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// noteDelay is how long a note may wait to be stored.
const noteDelay = time.Second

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
