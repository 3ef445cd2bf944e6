package shadow

import (
	"context"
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
	// checked holds the paths that the last check saw overridden, and whether as deletions. It is nil before one.
	checked map[string]bool
	// uncheckedSince is when the first command since that check began, and extra what such commands are known to have left.
	uncheckedSince time.Time
	extra          []string
}

func newHistory(dir string) *history {
	return &history{dir: dir, reverts: map[string]revert{}}
}

// noteCheck records the view of a check, and reports whether earlier checks' output may have outlived its source:
// a build replaces its output when a file is edited, but seldom when one is deleted or put back.
func (h *history) noteCheck(overrides []workspace.Content) (outlived bool) {
	before := h.checked
	h.checked = make(map[string]bool, len(overrides))
	for _, content := range overrides {
		isDeletion := content.Type == workspace.Missing
		h.checked[content.Path] = isDeletion
		outlived = outlived || before != nil && isDeletion && !before[content.Path]
		delete(before, content.Path)
	}
	return outlived || len(before) > 0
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
