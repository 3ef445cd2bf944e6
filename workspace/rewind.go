package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// Mark stores the unresolved hunks and returns a name for Rewind that survives restarts.
func (c *Changeset) Mark() (name string, err error) {
	err = c.change(func(*layer.Tree) error {
		if err := c.create(); err != nil {
			return err
		}
		mark, err := c.holding.SaveMark(c.state.Only(staging.Unapplied))
		if name = mark.Sum.String(); err == nil && c.findMark(name) < 0 {
			c.record.Marks = append(c.record.Marks, mark)
		}
		return err
	})
	return name, err
}

func (c *Changeset) findMark(name string) int {
	return slices.IndexFunc(c.record.Marks, func(mark store.Mark) bool { return mark.Sum.String() == name })
}

func (c *Changeset) loadMark(base *layer.Tree, mark store.Mark) (*staging.State, error) {
	state, err := c.holding.LoadMark(mark, base.Encoding())
	if err != nil {
		return nil, c.unreadablePast(err)
	}
	return state, nil
}

func (c *Changeset) unreadablePast(err error) error {
	return Errorf(Failed, "nothing was changed, because the earlier hunks of changeset %s can't be read: %w", c.id, err)
}

// Rewind drops what was staged after a mark, and brings back the hunks that it replaced. What the person did with
// the mark's hunks stays: accepts, rejects and amendments. No file changes.
func (c *Changeset) Rewind(mark string) error {
	return c.stage(func(base *layer.Tree) error {
		i := c.findMark(mark)
		if i < 0 {
			return fmt.Errorf("%w: changeset %s has no mark %.80q", ErrUnknownID, c.id, mark)
		}
		marked, err := c.loadMark(base, c.record.Marks[i])
		if err != nil {
			return err
		}
		r := rewind{c: c, base: base, issued: marked.IDs, sources: []*staging.State{marked}, rejected: c.rejected()}
		// An earlier hunk that the mark lacks has been restored or undone since.
		r.staying = c.state.Chosen(func(status hunks.Status) bool { return r.issued.Issued(status.ID) })
		maps.Copy(r.staying, marked.Chosen(staging.All))
		for _, amendment := range c.record.Amendments {
			if err := r.include(amendment); err != nil {
				return err
			}
		}
		return r.carryOut()
	})
}

// rewind works out which hunks a changeset has once it is back at a mark.
type rewind struct {
	c        *Changeset
	base     *layer.Tree
	issued   hunks.Counter // as of the mark
	rejected map[string]bool

	staying map[string]bool   // the hunks of the mark as amended, whatever was decided about them
	sources []*staging.State  // that hold them
	mixed   []store.Amendment // those that rewrote later work too, so that their own hunks can't stay
}

func (r *rewind) include(amendment store.Amendment) error {
	if amendment.Issued < r.issued {
		return nil // the mark has it
	}
	made, err := r.c.loadMark(r.base, amendment.Hunks)
	if err != nil {
		return err
	}
	ids := made.Chosen(staging.All)
	mixed := slices.ContainsFunc(amendment.Replaced, func(id string) bool { return !r.staying[id] })
	if mixed && (len(ids) == 0 || !r.allDecided(ids)) {
		r.mixed = append(r.mixed, amendment)
		return nil
	}
	for _, id := range amendment.Replaced {
		delete(r.staying, id)
	}
	maps.Copy(r.staying, ids)
	r.sources = append(r.sources, made)
	return nil
}

// allDecided reports whether each of some hunks has been applied or rejected.
func (r *rewind) allDecided(ids map[string]bool) bool {
	applied := r.c.state.Chosen(func(status hunks.Status) bool { return status.Applied })
	for id := range ids {
		if !r.rejected[id] && !applied[id] {
			return false
		}
	}
	return true
}

func (r *rewind) carryOut() error {
	c := r.c
	c.state.Drop(func(status hunks.Status) bool { return !status.Applied && !r.staying[status.ID] })
	present := c.state.Chosen(staging.All)
	lacking := func(s hunks.Status) bool { return r.staying[s.ID] && !present[s.ID] && !r.rejected[s.ID] }
	for _, source := range r.sources {
		c.state.Add(r.base, source.Only(lacking))
	}
	for _, amendment := range r.mixed {
		before, beforeErr := c.holding.Blob(amendment.Before)
		after, afterErr := c.holding.Blob(amendment.After)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return c.unreadablePast(err)
		}
		c.state.Repeat(r.base, string(amendment.Path), before, after)
	}
	c.forgetRejected(func(id string) bool { return !r.issued.Issued(id) && !r.staying[id] })
	return nil
}

// noteAmendment records what the person's rewriting of a file did, given the state from before it.
func (c *Changeset) noteAmendment(base *layer.Tree, name string, earlier *staging.State) error {
	if len(c.record.Marks) == 0 {
		return nil // no rewind can go back past it
	}
	text := func(state *staging.State) *blob.Blob {
		return cmp.Or(state.Proposal(base, staging.All).At(name).Text, blob.New(""))
	}
	before, after, present := text(earlier), text(c.state), c.state.Chosen(staging.All)
	replaced := earlier.Chosen(func(status hunks.Status) bool { return !present[status.ID] })
	if len(replaced) == 0 && c.state.IDs == earlier.IDs {
		return nil
	}
	made := c.state.Only(func(status hunks.Status) bool { return !earlier.IDs.Issued(status.ID) })
	mark, err := c.holding.SaveMark(made, before, after)
	if err != nil {
		return c.unstorable(err)
	}
	c.record.Amendments = append(c.record.Amendments, store.Amendment{Path: store.Raw(name), Issued: earlier.IDs,
		Replaced: slices.Sorted(maps.Keys(replaced)), Hunks: mark, Before: before.Sum(), After: after.Sum()})
	return nil
}
