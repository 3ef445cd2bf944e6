package server

import (
	"context"
	"maps"
	"slices"
	"time"

	"tenon/internal/api"
)

// changeDelay gathers a burst of changes, such as typing, into one notification.
const changeDelay = 30 * time.Millisecond

func (s *session) onChange(changesetID string) {
	s.mu.Lock()
	s.changed[changesetID] = true
	s.mu.Unlock()
	s.announceSoon()
}

func (s *session) announceSoon() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *session) announceChanges(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		}
		time.Sleep(changeDelay)
		s.mu.Lock()
		ids := slices.Sorted(maps.Keys(s.changed))
		clear(s.changed)
		s.mu.Unlock()
		for _, id := range ids {
			s.editor.Notify(MethodChanged, api.Choice{ChangesetID: id})
		}
		s.review.Refresh()
	}
}
