package shadow

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"tenon/internal/shadow/folders"
)

// slot is a place in the store. One with no owner serves calls that have no changeset, until one of them opens one.
type slot struct {
	key     string
	backend Backend
	isClean bool
	busy    chan struct{} // full while a foreground command is in the shadow
	history *history      // belongs to whoever has filled busy

	// Shadows.mu guards these.
	owner string
	jobs  int
	// portsBefore were being listened on when the first of those jobs started.
	portsBefore []int
}

// Lease is one command's use of a shadow.
type Lease struct {
	*folders.Lease[Shadow]
	// Yield lets the next command in while this one, a job, goes on.
	Yield func()

	shadows *Shadows
	slot    *slot
	history *history
	// baselineOf names the changeset whose downloads a baseline shows.
	baselineOf string
	// last is the latest run, if it has finished.
	last *leasedRun
}

// Acquire waits until no other foreground command is in the shadow where a changeset's commands run.
// With an empty id it takes one that belongs to no changeset.
func (s *Shadows) Acquire(ctx context.Context, backend Backend, changesetID string) (*Lease, error) {
	return s.acquire(ctx, backend, changesetID, false)
}

// AcquireClean is Acquire for the changeset's second shadow, which is for Tenon's own runs. Of all that the commands
// in the first have left, it has only the installs and downloads.
func (s *Shadows) AcquireClean(ctx context.Context, backend Backend, changesetID string) (*Lease, error) {
	return s.acquire(ctx, backend, changesetID, true)
}

// AcquireBaseline takes a shadow for running the code as it was. It has the changeset's downloads but not its installs,
// since those are part of the change.
func (s *Shadows) AcquireBaseline(ctx context.Context, backend Backend, changesetID string) (*Lease, error) {
	lease, err := s.acquire(ctx, backend, "", true)
	if err != nil {
		return nil, err
	}
	lease.baselineOf = changesetID
	return lease, nil
}

func (s *Shadows) acquire(ctx context.Context, backend Backend, changesetID string, isClean bool) (*Lease, error) {
	place, acquired := s.slotFor(backend, changesetID, isClean)
	if !acquired {
		select {
		case place.busy <- struct{}{}:
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for this changeset's previous command: %w", ctx.Err())
		}
	}
	yield := sync.OnceFunc(func() { <-place.busy })
	stored, err := s.store.Lease(place.key, func(dir string) (Shadow, error) { return backend.Open(s.Layout(), dir) })
	if err != nil {
		yield()
		return nil, err
	}
	if place.history == nil || place.history.dir != stored.Dir {
		place.history = newHistory(stored.Dir)
	}
	return &Lease{Lease: stored, Yield: yield, shadows: s, slot: place, history: place.history}, nil
}

func (s *Shadows) slotFor(backend Backend, changesetID string, isClean bool) (place *slot, acquired bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, place := range s.slots {
		if place.backend != backend || place.owner != changesetID || place.isClean != isClean {
			continue
		}
		select {
		case place.busy <- struct{}{}:
			return place, true
		default:
			if changesetID != "" {
				return place, false
			}
		}
	}
	s.keys++
	place = &slot{key: strconv.Itoa(s.keys), backend: backend, owner: changesetID, isClean: isClean}
	place.busy = make(chan struct{}, 1)
	place.busy <- struct{}{}
	s.slots = append(s.slots, place)
	return place, true
}

func (l *Lease) owner() string {
	l.shadows.mu.Lock()
	defer l.shadows.mu.Unlock()
	return l.slot.owner
}

// GiveTo hands the shadow to the changeset that its command opened.
func (l *Lease) GiveTo(changesetID string) {
	l.shadows.mu.Lock()
	l.slot.owner = changesetID
	l.shadows.mu.Unlock()
	if l.last != nil {
		l.last.shareDownloads()
	}
}

// Release ends the lease. What a command left in a shadow of no changeset is dropped.
func (l *Lease) Release() {
	if l.owner() == "" {
		if disposable, ok := l.Shadow.(interface{ Used() bool }); ok && disposable.Used() {
			l.shadows.store.Release(l.slot.key)
		} else {
			l.Shadow.DropOutput()
		}
		if l.last == nil || l.last.inputs.Mode != Job { // a job has yielded the history, and added nothing to it
			*l.history = *newHistory(l.Dir)
		}
	}
	l.Done()
	l.Yield()
}

// Release frees a changeset's shadows, once their commands and jobs have ended, and its installs.
func (s *Shadows) Release(changesetID string) {
	s.mu.Lock()
	slots := slices.DeleteFunc(slices.Clone(s.slots), func(place *slot) bool { return place.owner != changesetID })
	s.mu.Unlock()
	for _, place := range slots {
		s.store.Release(place.key)
		s.forgetHistory(place)
	}
	s.removeLayer(changesetID)
}

// forgetHistory frees the files that a slot's history holds, if its shadow has gone. The slot stays, since a command
// may be about to wait for it.
func (s *Shadows) forgetHistory(place *slot) {
	select {
	case place.busy <- struct{}{}:
		if !s.store.Has(place.key) {
			place.history = nil
		}
		<-place.busy
	default:
	}
}
