package shadow

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"tenon/workspace"
)

// mostExtra is how many leftovers are named as the reason that a shadow isn't clean.
const mostExtra = 50

// history is what earlier commands mean for the next one in the same shadow.
type history struct {
	dir string // the shadow's folder, which tells it from an earlier one in its slot
	// reverts holds, by path, the files in which git has thrown away the person's uncommitted work.
	reverts map[string]revert
	offered []string // those that the last outcome listed
	// checked is what the last check saw. It is nil before one.
	checked *fileSet
	// uncheckedSince is when the first command since that check began, and extra what such commands are known to have
	// left.
	uncheckedSince time.Time
	extra          []string
}

func newHistory(dir string) *history {
	return &history{dir: dir, reverts: map[string]revert{}}
}

// noteCheck records the view of a check, and reports whether it differs from that of the one before.
func (h *history) noteCheck(view *fileSet) (changed bool) {
	before := h.checked
	h.checked = view
	return before != nil && (len(view.disk.Since(before.disk)) > 0 ||
		!maps.EqualFunc(before.byPath, view.byPath, func(a, b workspace.Content) bool {
			return a.Type == b.Type && a.Mode == b.Mode && bytes.Equal(a.Data, b.Data)
		}))
}

// noteCommand records the start of a command whose leftovers make the shadow differ from a clean one.
func (h *history) noteCommand(began time.Time) {
	if h.uncheckedSince.IsZero() || began.Before(h.uncheckedSince) {
		h.uncheckedSince = began
	}
}

// findExtra names some of what such commands have left.
func (h *history) findExtra(shadow Shadow) []string {
	if len(h.extra) < mostExtra && !h.uncheckedSince.IsZero() {
		for leftover := range shadow.Leftovers(h.uncheckedSince) {
			if !slices.Contains(h.extra, leftover.Name) {
				h.extra = append(h.extra, leftover.Name)
			}
			if len(h.extra) == mostExtra {
				break
			}
		}
	}
	h.uncheckedSince = time.Time{}
	return slices.Clone(h.extra)
}

// Extra names some of what the shadow of a changeset's commands now holds beyond the view, the installs and the output
// of checks, the project's paths first. It makes no shadow.
func (s *Shadows) Extra(ctx context.Context, backend Backend, changesetID string) ([]string, error) {
	s.mu.Lock()
	exists := slices.ContainsFunc(s.slots, func(place *slot) bool {
		return place.backend == backend && place.owner == changesetID && !place.isClean && s.store.Has(place.key)
	})
	s.mu.Unlock()
	if !exists || changesetID == "" {
		return nil, nil
	}
	lease, err := s.Acquire(ctx, backend, changesetID)
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	history := lease.history
	if running, _ := s.jobsOf(changesetID); running {
		defer history.noteCommand(history.uncheckedSince) // the job may leave more
	}
	return history.findExtra(lease.Shadow), nil
}
