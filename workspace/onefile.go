package workspace

import (
	"slices"
	"time"

	"tenon/workspace/internal/confine"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
)

// stageAt is stage for a mutation that concerns only the file at a path. Where no other hunk has a bearing on that
// file, it reads, copies and stores just that file's hunks, so an edit costs no more in a large changeset.
func (c *Changeset) stageAt(path string, mutate func(base *layer.Tree) error) error {
	return c.locked(func() error {
		base := c.client().lower().Frozen()
		if name, part := c.separate(base, path); part != nil {
			return c.commitPart(base, name, part, mutate)
		}
		return c.commit(c.refresh(), c.revising(mutate))
	})
}

// separate returns a path's canonical name and a refreshed copy of its hunks, or nil if they can't be used alone.
func (c *Changeset) separate(base *layer.Tree, path string) (string, *staging.State) {
	if c.phase != held || c.applying != nil {
		return "", nil
	}
	var passed []string
	links := linksIn(base)
	name, err := c.client().rules.Load().ForWriting(path, true, func(name string) confine.Found {
		found := links(name)
		// Staged links and files may lie below what the disk lacks.
		passed, found.Missing = append(passed, found.Name), false
		return found
	})
	if err != nil || !c.state.Separable(name, passed) {
		return "", nil
	}
	// Where case is ignored, a name that the disk lacks may be another spelling of a staged one.
	kind := base.TypeAt(name)
	if kind != Regular && c.state.SwapAt(name) == nil && (kind != Missing || c.w.IgnoresCase()) {
		return "", nil
	}
	part := c.state.Part(name)
	outline := part.Outline()
	part.Refresh(base, false)
	swap := part.SwapAt(name)
	plainFile := swap == nil || !swap.Unplaced && swap.Old.Type != Symlink && swap.New.Type == Regular
	if part.Outline() != outline || !plainFile {
		return "", nil
	}
	return name, part
}

// commitPart is commit for a mutation of one path's hunks.
func (c *Changeset) commitPart(base *layer.Tree, name string, part *staging.State,
	mutate func(*layer.Tree) error) error {
	c.use()
	if err := c.renew(); err != nil {
		return err
	}
	record, whole, before := c.record, c.state, c.state.Part(name)
	c.state = part
	err := c.revising(mutate)(base)
	if c.state = whole; err == nil {
		c.state.SetPart(name, part)
		c.record.Updated = time.Now()
		err = c.savePart(base, name, part.Outline()-before.Outline())
	}
	if err != nil {
		c.record = record
		c.state.SetPart(name, before)
		return err
	}
	c.notify()
	return nil
}

// savePart is save for when one path's hunks, and with them the outline, have changed.
func (c *Changeset) savePart(base *layer.Tree, name string, outlineChange uint64) error {
	if !c.record.Unresolved || !c.state.Part(name).Has(staging.Unapplied) {
		return c.save(base) // whether it is resolved may have changed
	}
	if err := c.holding.SavePart(c.record, c.state, name); err != nil {
		return c.unstorable(err)
	}
	c.stored += outlineChange
	seen := *c.watch.Load()
	if at, watched := slices.BinarySearch(seen.paths, name); !watched {
		seen.paths = slices.Insert(slices.Clip(seen.paths), at, name)
	}
	seen.resolved = false
	c.watch.Store(&seen)
	return nil
}
