package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tenon/workspace/internal/apply"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// Applied is the outcome of an apply or an undo.
type Applied struct {
	ID      string // names the apply that was made or undone, within its changeset; empty if there was nothing to do
	Hunks   int
	Files   []Touched
	Partial bool // other hunks are still unresolved
}

// Touched is a file that an apply or an undo changed.
type Touched struct {
	Path string
	Open bool // changed in the editor's buffer, so not yet saved
}

// transition is the hunks that one apply or undo takes to their other side.
type transition struct {
	chosen hunks.Choice
	undoes int // the apply that it reverses, or 0

	base    *layer.Tree
	changes []staging.Change
	plan    *apply.Plan
}

// Apply carries out the given hunks (all for nil, none for an empty list), all or nothing.
// A revision that isn't nil must be the present one.
func (c *Changeset) Apply(ctx context.Context, hunkIDs []string, revision *int) (Applied, error) {
	return c.carryOut(ctx, func(t *transition) (err error) {
		if revision != nil && *revision != c.record.Revision {
			return Errorf(Stale,
				"nothing was changed, because revision %d was reviewed and changeset %s is now at %d; review it again",
				*revision, c.id, c.record.Revision)
		}
		t.chosen, err = c.choosePending(t.base, hunkIDs)
		return err
	})
}

// Undo reverses the latest apply and makes its hunks pending again.
func (c *Changeset) Undo(ctx context.Context) (Applied, error) { return c.UndoApply(ctx, "") }

// UndoApply is Undo for the apply that an Applied.ID names, or the latest for "". Later applies stay.
func (c *Changeset) UndoApply(ctx context.Context, id string) (Applied, error) {
	return c.carryOut(ctx, func(t *transition) (err error) {
		if t.undoes, err = c.findApply(id); err != nil {
			return err
		}
		ids := c.state.Chosen(func(status hunks.Status) bool { return status.Applied && status.Apply == t.undoes })
		if len(ids) == 0 {
			return Errorf(NotFound, "apply %s of changeset %s has already been undone", id, c.id)
		}
		t.chosen = hunks.Among(ids)
		for _, file := range c.state.Texts {
			file.FollowFormatter(t.chosen)
		}
		if unplaced := c.unplaced(t.chosen); unplaced != "" {
			return Errorf(Stale, "nothing was changed, because later edits overlap %s; "+
				"take those back first, or edit it by hand", unplaced)
		}
		return c.state.Feasible(t.base, t.chosen, store.Convert[string](c.record.Applies[t.undoes-1].Made))
	})
}

func applyID(number int) string { return "a" + strconv.Itoa(number) }

// findApply returns the number of the apply with an id, or for "" of the latest that can be undone.
func (c *Changeset) findApply(id string) (int, error) {
	if id == "" {
		if number := c.state.LatestApply(); number > 0 {
			return number, nil
		}
		return 0, Errorf(NotFound, "changeset %s has no apply to undo", c.id)
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(id, "a"))
	if applyID(number) != id || number < 1 || number > len(c.record.Applies) {
		return 0, fmt.Errorf("%w: changeset %s has no apply %.80q; give the applyId that an apply returned",
			ErrUnknownID, c.id, id)
	}
	return number, nil
}

func (c *Changeset) carryOut(ctx context.Context, choose func(*transition) error) (Applied, error) {
	defer c.w.rest()
	c.writing.Lock()
	defer c.writing.Unlock()
	if err := c.take(); err != nil {
		return Applied{}, err
	}
	unlock, err := c.w.engine.Lock(ctx)
	if err != nil {
		return Applied{}, err
	}
	defer unlock()
	if err := c.w.checkRoot(); err != nil {
		return Applied{}, err
	}
	c.w.disk.Forget()
	t, outcome, err := c.prepare(choose)
	if err != nil || outcome.Hunks == 0 {
		return outcome, err
	}
	defer c.unfreeze()
	others := c.w.sharing(c, t.changes)
	for _, other := range others {
		other.freeze()
		defer other.unfreeze()
	}
	commit := func(journalID string) error { return c.recordTransition(t, journalID) }
	if err := c.client().engine.Run(ctx, c.id, t.plan, commit); err != nil {
		return Applied{}, err
	}
	c.w.noteApplied(t.changes)
	for _, other := range others {
		other.markSuperseded()
	}
	for _, change := range t.changes {
		open := change.After.Type != Missing && c.client().leftToSave(ctx, change.Path)
		outcome.Files = append(outcome.Files, Touched{change.Path, open})
	}
	return outcome, nil
}

// prepare plans a transition. If there is anything to do, reads see the changeset as it is now until unfreeze.
func (c *Changeset) prepare(choose func(*transition) error) (*transition, Applied, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &transition{base: c.refresh()}
	if err := c.unusable(); err != nil {
		return nil, Applied{}, err
	}
	err := choose(t)
	if err == nil {
		err = c.plan(t)
	}
	if err != nil {
		return nil, Applied{}, err
	}
	left := c.state.Count(func(status hunks.Status) bool { return !status.Applied && !t.chosen(status) })
	outcome := Applied{Hunks: c.state.Count(t.chosen), Partial: left > 0}
	if outcome.Hunks > 0 {
		c.applying, outcome.ID = t.base, applyID(cmp.Or(t.undoes, len(c.record.Applies)+1))
	}
	return t, outcome, nil
}

func (c *Changeset) plan(t *transition) (err error) {
	if t.changes, err = c.state.Changes(t.base, t.chosen); err != nil {
		return err
	}
	rules := c.client().rules.Load() // they may have changed since the hunks were staged
	for _, change := range t.changes {
		for _, name := range []string{change.Path, change.Source()} {
			if err := rules.Writable(name); err != nil {
				return err
			}
		}
	}
	var undone store.Apply
	if t.undoes > 0 {
		undone = c.record.Applies[t.undoes-1]
	}
	t.plan, err = apply.NewPlan(t.base, t.changes, undone)
	return err
}

// recordTransition stores that a transition was made, which commits its journal.
func (c *Changeset) recordTransition(t *transition, journalID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applying = nil
	return c.commit(c.client().lower().Frozen(), func(after *layer.Tree) error {
		action, number, issued := "undid", 0, c.state.IDs
		if t.undoes == 0 {
			t.plan.Folders.Time = time.Now()
			c.record.Applies = append(c.record.Applies, t.plan.Folders)
			action, number = "accepted", len(c.record.Applies)
		}
		c.decide(action, render.Excerpts(c.state, t.chosen))
		c.state.Carried(t.base, after, t.changes, t.chosen, number)
		if c.record.Committed = journalID; c.state.IDs != issued {
			c.record.Revision++
		}
		return nil
	})
}

func (c *Changeset) unfreeze() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applying = nil
}

// sharing returns the other held changesets that have hunks in the changed files.
func (w *Workspace) sharing(c *Changeset, changes []staging.Change) []*Changeset {
	return slices.DeleteFunc(w.Held(), func(other *Changeset) bool {
		watch := other.watch.Load()
		return other == c || watch == nil || !slices.ContainsFunc(changes, func(change staging.Change) bool {
			_, atSource := slices.BinarySearch(watch.paths, change.Source())
			_, atPath := slices.BinarySearch(watch.paths, change.Path)
			return atSource || atPath
		})
	})
}

// freeze has reads of the changeset see the files as they are now, while another one is applied.
func (c *Changeset) freeze() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applying = c.refresh()
}

// markSuperseded keeps another changeset's apply, where it reverses this one's, from looking like the editor's undo.
func (c *Changeset) markSuperseded() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applying = nil
	c.refreshBy(func(base *layer.Tree) { c.state.Refresh(base, true) })
	c.notify()
}
