package workspace

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// Reject drops the given hunks (all for nil) and returns how many there were. Restore brings them back.
func (c *Changeset) Reject(hunkIDs []string) (count int, err error) {
	defer c.w.rest()
	err = c.change(func(*layer.Tree) error {
		chosen, err := c.choose(hunkIDs)
		if err != nil {
			return err
		}
		rejected := c.state.Only(chosen)
		ids := slices.Sorted(maps.Keys(rejected.Chosen(staging.All)))
		if count = len(ids); count == 0 {
			return nil
		}
		mark, err := c.holding.SaveMark(rejected)
		if err != nil {
			return fmt.Errorf("nothing was rejected, because changeset %s can't be stored: %w", c.id, err)
		}
		c.record.Rejects = append(c.record.Rejects, store.Reject{Time: time.Now(), Hunks: mark, IDs: ids})
		c.decide("rejected", render.Excerpts(c.state, chosen))
		c.state.Drop(chosen)
		return nil
	})
	return count, err
}

// Restore takes back the rejection of the given hunks, or for nil the latest reject, and returns how many there were.
// They keep their ids. One whose lines have changed or been staged over since comes back as a conflict.
func (c *Changeset) Restore(hunkIDs []string) (count int, err error) {
	err = c.stage(func(base *layer.Tree) error {
		wanted, err := c.chooseRejected(hunkIDs)
		if err != nil {
			return err
		}
		for _, reject := range c.record.Rejects {
			if !slices.ContainsFunc(reject.IDs, func(id string) bool { return wanted[id] }) {
				continue
			}
			rejected, err := c.loadMark(base, reject.Hunks)
			if err != nil {
				return err
			}
			rejected = rejected.Only(hunks.Among(wanted))
			if err := c.state.RoomFor(base, rejected); err != nil {
				return err
			}
			c.state.Add(base, rejected)
		}
		count = len(wanted)
		c.decide("restored", render.Excerpts(c.state, hunks.Among(wanted)))
		c.forgetRejected(func(id string) bool { return wanted[id] })
		return nil
	})
	if err != nil {
		return 0, err
	}
	return count, nil
}

// rejected is the set of hunks that can be restored.
func (c *Changeset) rejected() map[string]bool {
	ids := map[string]bool{}
	for _, reject := range c.record.Rejects {
		for _, id := range reject.IDs {
			ids[id] = true
		}
	}
	return ids
}

// chooseRejected picks the rejected hunks among hunkIDs, or those of the latest reject for nil.
func (c *Changeset) chooseRejected(hunkIDs []string) (map[string]bool, error) {
	if hunkIDs == nil {
		if len(c.record.Rejects) == 0 {
			return nil, Errorf(NotFound, "changeset %s has no rejected hunk to restore", c.id)
		}
		hunkIDs = c.record.Rejects[len(c.record.Rejects)-1].IDs
	}
	rejected, present, wanted := c.rejected(), c.state.Chosen(staging.All), map[string]bool{}
	for _, id := range hunkIDs {
		if rejected[id] {
			wanted[id] = true
		} else if !present[id] {
			return nil, fmt.Errorf(
				"%w: changeset %s has no rejected hunk %.80q; name none to restore the latest reject",
				ErrUnknownID, c.id, id)
		}
	}
	return wanted, nil
}

func (c *Changeset) forgetRejected(forget func(id string) bool) {
	var left []store.Reject
	for _, reject := range c.record.Rejects {
		if reject.IDs = slices.DeleteFunc(slices.Clone(reject.IDs), forget); len(reject.IDs) > 0 {
			left = append(left, reject)
		}
	}
	c.record.Rejects = left
}
