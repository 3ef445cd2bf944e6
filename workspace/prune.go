package workspace

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"tenon/workspace/internal/store"
)

// A resolved changeset is pruned when it is older than keepFor, or when newer ones take keepBytes.
const (
	keepFor    = 30 * 24 * time.Hour
	keepBytes  = 512 << 20
	pruneEvery = time.Hour
)

// pruneIfDue prunes at the start, and then now and again.
func (w *Workspace) pruneIfDue() {
	now := time.Now()
	if last := w.pruned.Load(); now.Sub(time.Unix(last, 0)) > pruneEvery && w.pruned.CompareAndSwap(last, now.Unix()) {
		w.prune(now, keepBytes)
	}
}

// prune removes resolved changesets that are too old, and the oldest of those that exceed budget, bar the newest.
func (w *Workspace) prune(now time.Time, budget int64) {
	type usage struct {
		id      string
		size    int64
		updated time.Time
	}
	var resolved []usage
	for _, id := range w.store.IDs() {
		if updated, ok := w.resolvedSince(id, now); ok {
			size, _ := w.store.Usage(id)
			resolved = append(resolved, usage{id, size, updated})
		}
	}
	slices.SortFunc(resolved, func(a, b usage) int { return b.updated.Compare(a.updated) })
	for i, u := range resolved {
		if budget -= u.size; now.Sub(u.updated) <= keepFor && (budget >= 0 || i == 0) || w.store.Held(u.id) {
			continue
		}
		if holding, err := w.store.Hold(u.id); err == nil {
			if updated, ok := w.resolvedSince(u.id, now); !ok || updated.After(u.updated) {
				holding.Release() // another server used it just now
			} else if err := holding.Remove(); err != nil {
				w.options.Log.Warn("pruning a changeset", "id", u.id, "error", err)
			}
		}
	}
}

// resolvedSince returns when a stored changeset was last used, and whether it has no unresolved hunks.
func (w *Workspace) resolvedSince(id string, now time.Time) (updated time.Time, resolved bool) {
	if _, err := w.store.Read(id); errors.Is(err, fs.ErrNotExist) {
		_, updated = w.store.Usage(id) // a crash came before its first record
		return updated, now.Sub(updated) > keepFor
	}
	c := w.peek(id, func(r store.Record) bool {
		updated, resolved = r.Updated, !r.Unresolved
		return r.Unresolved && now.Sub(updated) > keepFor // the person may have saved or made its edits since
	})
	if resolved || c == nil {
		return updated, resolved
	}
	summary, _ := c.summary()
	return updated, summary.Hunks == 0
}
