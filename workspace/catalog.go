package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"tenon/internal/api"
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
	return &Changeset{w: w, id: id, phase: listed, record: stored.Record, state: state}, nil
}

func (w *Workspace) unusable(id string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: there is no changeset %.80q in %s", ErrUnknownID, id, w.root)
	case errors.Is(err, statefile.ErrLocked):
		return Errorf(Failed,
			"changeset %s is held by another running Tenon server; use it in that editor, or close that first", id)
	}
	err = Errorf(Failed, "changeset %s can't be read, and was left as it is: %w", id, err)
	if !errors.Is(err, store.ErrDamaged) { // that is reported when it is set aside
		w.report(err.Error())
	}
	return err
}

// setAsideIfDamaged moves away a changeset that seemed damaged, and returns the error that it reported.
// Its owner may just have replaced a blob, so only under the lock is damage certain.
func (w *Workspace) setAsideIfDamaged(id string) error {
	holding, err := w.store.Hold(id)
	if err != nil {
		return nil
	}
	_, damage := w.load(id, func(store.Record) bool { return true })
	if !errors.Is(damage, store.ErrDamaged) {
		holding.Release()
		return nil
	}
	if aside, moveErr := holding.SetAside(); moveErr != nil {
		err = Errorf(Failed, "changeset %s can't be read, and was left as it is: %w", id, errors.Join(damage, moveErr))
	} else {
		err = Errorf(Failed, "changeset %s can't be read, and was set aside in %s: %w", id, aside, damage)
	}
	w.report(err.Error())
	return err
}

// peek is load for lists. It reports what can't be read, and returns nil for it.
func (w *Workspace) peek(id string, wanted func(store.Record) bool) *Changeset {
	c, err := w.load(id, wanted)
	if errors.Is(err, store.ErrDamaged) {
		if w.setAsideIfDamaged(id) != nil {
			return nil
		}
		c, err = w.load(id, wanted)
	}
	if err != nil {
		_ = w.unusable(id, err) // it reports the problem
	}
	return c
}

// Summary is a changeset as a list shows it.
type Summary struct {
	ID, Title, TaskID       string
	Revision                int
	Tested                  Tested
	Outcome                 api.Outcome
	Headline                string // of the evidence
	ApplyID                 string // of the apply that Undo would take back
	Files, Hunks, Conflicts int
	CanUndo, CanRestore     bool
	LastDecision            Reversible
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
	candidate := func(r store.Record) bool { return !r.Undoable.IsZero() }
	list := w.list(ctx, candidate, func(s Summary) bool { return s.CanUndo })
	slices.SortFunc(list, func(a, b Summary) int { return b.applied.Compare(a.applied) })
	return list
}

// Reversible lists the changesets with something to undo or restore, latest decision first.
func (w *Workspace) Reversible(ctx context.Context) []Summary {
	candidate := func(r store.Record) bool { return !r.Undoable.IsZero() || len(r.Rejects) > 0 }
	list := w.list(ctx, candidate, func(s Summary) bool { return s.CanUndo || s.CanRestore })
	slices.SortFunc(list, func(a, b Summary) int { return b.LastDecision.Time.Compare(a.LastDecision.Time) })
	return list
}

func (w *Workspace) list(ctx context.Context, candidate func(store.Record) bool, wanted func(Summary) bool) []Summary {
	var list []Summary
	ids := w.store.IDs()
	for _, c := range w.Held() {
		if c.watch.Load() != nil && !slices.Contains(ids, c.id) {
			ids = append(ids, c.id) // its folder has been deleted
		}
	}
	for _, id := range ids {
		c := w.holds(id)
		ours := c != nil
		if !ours {
			c = w.peek(id, candidate)
		}
		if c == nil {
			continue
		}
		if summary, checks := c.summary(); wanted(summary) {
			summary.judge(checks.judge(ctx))
			summary.Elsewhere = !ours && w.store.Held(id) && w.holds(id) == nil
			list = append(list, summary)
		}
	}
	return list
}

// Summary counts the changeset's hunks without rendering them.
func (c *Changeset) Summary(ctx context.Context) Summary {
	summary, checks := c.summary()
	summary.judge(checks.judge(ctx))
	return summary
}

func (s *Summary) judge(checks []Check, tested Tested) {
	evidence := Snapshot{Checks: checks}.Evidence()
	s.Tested, s.Outcome, s.Headline = tested, evidence.Outcome, evidence.Headline
}

// summary lacks the verdict, for which it returns the checks.
func (c *Changeset) summary() (Summary, storedChecks) {
	c.mu.Lock()
	defer c.mu.Unlock()
	base := c.refresh()
	s := Summary{ID: c.id, Title: c.record.Title, TaskID: c.record.TaskID, Revision: c.record.Revision,
		CanRestore: len(c.record.Rejects) > 0, LastDecision: c.lastDecision(),
		Updated: c.record.Updated, created: c.record.Created}
	files := map[string]bool{}
	c.state.Each(func(name string, status *hunks.Status) {
		if !status.Applied {
			files[name] = true
			s.Hunks++
		}
	})
	s.Files, s.Conflicts = len(files), c.state.Count(hunks.Status.Conflict)
	if n := c.state.LatestApply(); n > 0 {
		s.CanUndo, s.ApplyID, s.applied = true, applyID(n), c.record.Applies[n-1].Time
	}
	return s, c.storedChecks(base)
}
