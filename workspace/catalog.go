package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"tenon/internal/statefile"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/store"
)

// load reads a changeset without taking hold of it. It returns nil if its record isn't wanted.
func (w *Workspace) load(id string, wanted func(store.Record) bool) (*Changeset, error) {
	stored, err := w.store.Read(id)
	if err != nil || !wanted(stored.Record) {
		return nil, err
	}
	state, err := stored.Load(w.disk.Encoding())
	if err != nil {
		return nil, err
	}
	return &Changeset{w: w, id: id, record: stored.Record, state: state}, nil
}

func (w *Workspace) unusable(id string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: there is no changeset %.80q in %s", ErrUnknownID, id, w.root)
	case errors.Is(err, statefile.ErrLocked):
		return Errorf(Failed, "changeset %s is held by another running Tenon server; use it in that editor, or close that first", id)
	}
	err = Errorf(Failed, "changeset %s can't be read, and was left as it is: %w", id, err)
	w.report(err.Error())
	return err
}

func (w *Workspace) setAside(id string, holding *store.Holding, damage error) error {
	aside, err := holding.SetAside()
	if err != nil {
		return w.unusable(id, errors.Join(damage, err))
	}
	err = Errorf(Failed, "changeset %s can't be read, and was set aside in %s: %w", id, aside, damage)
	w.report(err.Error())
	return err
}

// peek is load for lists. It reports what can't be read, and returns nil for it.
func (w *Workspace) peek(id string, wanted func(store.Record) bool) *Changeset {
	c, err := w.load(id, wanted)
	if errors.Is(err, store.ErrDamaged) {
		// Its owner may just have replaced a blob. Only under the lock is damage certain.
		holding, holdErr := w.store.Hold(id)
		if c, err = w.load(id, wanted); holdErr != nil {
			return c
		}
		if errors.Is(err, store.ErrDamaged) {
			_ = w.setAside(id, holding, err) // it reports the problem
			return nil
		}
		holding.Release()
	}
	if err != nil {
		_ = w.unusable(id, err) // likewise
	}
	return c
}

// Summary is a changeset as a list shows it.
type Summary struct {
	ID, Title, TaskID       string
	Tested                  Tested
	Files, Hunks, Conflicts int
	CanUndo                 bool
	Elsewhere               bool // another live server holds it
	Updated                 time.Time

	created, applied time.Time
}

// Changesets lists those with unresolved hunks, oldest first. Listing takes hold of none.
func (w *Workspace) Changesets(ctx context.Context) []Summary {
	list := w.list(ctx, func(r store.Record) bool { return r.Unresolved }, func(s Summary) bool { return s.Hunks > 0 })
	slices.SortFunc(list, func(a, b Summary) int { return a.created.Compare(b.created) })
	return list
}

// History lists the changesets with something to undo, latest apply first.
func (w *Workspace) History(ctx context.Context) []Summary {
	list := w.list(ctx, func(r store.Record) bool { return !r.Undoable.IsZero() }, func(s Summary) bool { return s.CanUndo })
	slices.SortFunc(list, func(a, b Summary) int { return b.applied.Compare(a.applied) })
	return list
}

func (w *Workspace) list(ctx context.Context, candidate func(store.Record) bool, listed func(Summary) bool) []Summary {
	var list []Summary
	for _, id := range w.store.IDs() {
		c := w.holds(id)
		held := c != nil
		if !held {
			c = w.peek(id, candidate)
		}
		if c == nil {
			continue
		}
		if summary := c.summary(); listed(summary) {
			_, summary.Tested = c.Checks(ctx)
			summary.Elsewhere = !held && w.store.Held(id) && w.holds(id) == nil
			list = append(list, summary)
		}
	}
	return list
}

func (c *Changeset) summary() Summary {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refresh()
	s := Summary{ID: c.id, Title: c.record.Title, TaskID: c.record.TaskID, Updated: c.record.Updated, created: c.record.Created}
	files := map[string]bool{}
	c.state.Each(func(name string, status *hunks.Status) {
		if !status.Applied {
			files[name] = true
			s.Hunks++
		}
	})
	s.Files, s.Conflicts = len(files), c.state.Count(hunks.Status.Conflict)
	if n := c.state.LatestApply(); n > 0 {
		s.CanUndo, s.applied = true, c.record.Applies[n-1].Time
	}
	return s
}
