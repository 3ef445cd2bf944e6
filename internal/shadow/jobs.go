package shadow

import (
	"context"
	"slices"

	"tenon/internal/shadow/sandbox"
)

func (s *Shadows) startJob(ctx context.Context, place *slot) {
	ports, _ := sandbox.ListeningPorts(ctx) // with none known, every port counts as the job's
	s.mu.Lock()
	defer s.mu.Unlock()
	if place.jobs++; place.jobs == 1 {
		place.portsBefore = ports
	}
}

func (s *Shadows) endJob(place *slot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	place.jobs--
}

// jobsOf reports whether a changeset has running jobs, and which ports were being listened on before them.
func (s *Shadows) jobsOf(changesetID string) (running bool, portsBefore []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, place := range s.slots {
		if place.owner == changesetID && changesetID != "" && place.jobs > 0 {
			return true, place.portsBefore
		}
	}
	return false, nil
}

// jobMayListen reports whether a port of the machine has opened since a changeset's running jobs began.
func (s *Shadows) jobMayListen(ctx context.Context, changesetID string) bool {
	running, before := s.jobsOf(changesetID)
	if !running {
		return false
	}
	now, err := sandbox.ListeningPorts(ctx)
	return err != nil || slices.ContainsFunc(now, func(port int) bool { return !slices.Contains(before, port) })
}
