// Package folders gives each changeset's shadow a folder, keeps their disk use under a cap, and removes them:
// when the changeset is resolved, when the server ends, and after a crash.
package folders

import (
	"cmp"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tenon/internal/paths"
)

// defaultCapMB bounds the shadows of one server unless the person sets another cap.
const defaultCapMB = 20 << 10

// Store holds the shadows of one workspace in one server. It is safe for concurrent use.
// A shadow that has a method DiskUse() int64 is asked for its size, and any other is measured.
type Store[S io.Closer] struct {
	stateDir string
	log      *slog.Logger
	chores   sync.WaitGroup

	mu       sync.Mutex // guards the fields below, and those of each tenant
	session  *session   // made when first needed
	capBytes int64
	tenants  map[string]*tenant[S] // by changeset id
	evicted  map[string]bool
	closed   bool
}

type tenant[S io.Closer] struct {
	shadow   S
	dir      string
	leases   int
	lastUsed time.Time
	bytes    int64
	released bool        // to be removed when its last lease ends
	survey   *time.Timer // set while a measurement is due
	rest     time.Duration
}

// Open makes a store under a workspace's state folder, and removes the shadows that dead servers left there
// and in the state folders beside it.
func Open[S io.Closer](stateDir string, log *slog.Logger) *Store[S] {
	s := &Store[S]{stateDir: stateDir, log: log, tenants: map[string]*tenant[S]{}, evicted: map[string]bool{}}
	s.SetCap(0)
	s.chore(func() error { return sweep(stateDir) })
	return s
}

// SetCap bounds the disk use of all shadows together. Zero means defaultCapMB.
func (s *Store[S]) SetCap(megabytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.capBytes = int64(cmp.Or(megabytes, defaultCapMB)) << 20
}

// Lease is one use of a shadow, which keeps it from being removed.
type Lease[S io.Closer] struct {
	Shadow S
	// Dir is the shadow's folder.
	Dir string
	// Note is set, once, when the cap has cost the changeset its earlier shadow.
	Note string
	// Done ends the lease. Call it when the command or job has ended.
	Done func()
}

// Lease returns a changeset's shadow. If there is none, open makes one in the empty folder dir; it must be quick.
func (s *Store[S]) Lease(changesetID string, open func(dir string) (S, error)) (*Lease[S], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.tenant(changesetID, open)
	if err != nil {
		return nil, err
	}
	t.leases++
	t.released = false
	lease := &Lease[S]{Shadow: t.shadow, Dir: t.dir, Done: sync.OnceFunc(func() { s.end(changesetID, t) })}
	if s.evicted[changesetID] {
		delete(s.evicted, changesetID)
		lease.Note = "This changeset's shadow was cleared to keep within shell.shadowMb. Earlier build " +
			"output is gone from it."
	}
	return lease, nil
}

func (s *Store[S]) tenant(id string, open func(dir string) (S, error)) (t *tenant[S], err error) {
	if t = s.tenants[id]; t != nil && paths.Exists(t.dir) {
		return t, nil
	} else if t != nil { // someone has deleted the state folder
		s.remove(id)
	}
	if err := s.ensureSession(); err != nil {
		return nil, err
	}
	t = &tenant[S]{}
	if t.dir, err = s.session.newFolder(); err != nil {
		return nil, err
	}
	if t.shadow, err = open(t.dir); err != nil {
		s.report(removeFolder(t.dir))
		return nil, err
	}
	s.tenants[id] = t
	return t, nil
}

func (s *Store[S]) ensureSession() error {
	if s.closed {
		return os.ErrClosed
	}
	if s.session != nil && paths.Exists(s.session.dir) {
		return nil
	}
	session, err := openSession(s.stateDir)
	if err != nil {
		return err
	}
	if s.session != nil {
		s.session.lock.Release()
	}
	s.session = session
	return nil
}

// Has reports whether a changeset has a shadow.
func (s *Store[S]) Has(changesetID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tenants[changesetID] != nil
}

// Discard takes a folder of the state folder away at once, and removes its content in the background.
func (s *Store[S]) Discard(dir string) {
	if !paths.Exists(dir) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ensureSession() == nil {
		if holder, err := s.session.newFolder(); err == nil &&
			os.Rename(dir, filepath.Join(holder, "discarded")) == nil {
			s.chore(func() error { return RemoveAll(holder) })
			return
		}
	}
	s.report(RemoveAll(dir))
}

// MakeRoom clears idle shadows, least recently used first, until so many more bytes fit under the cap.
// If they wouldn't fit even then, it clears none and returns false.
func (s *Store[S]) MakeRoom(bytes int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	needed := bytes
	for _, t := range s.tenants {
		if t.leases > 0 {
			needed += t.bytes
		}
	}
	if needed > s.capBytes {
		return false
	}
	s.evict(bytes)
	return true
}

// Release removes a changeset's shadow, once the commands and jobs in it have ended.
func (s *Store[S]) Release(changesetID string) {
	s.mu.Lock()
	delete(s.evicted, changesetID)
	t := s.tenants[changesetID]
	if t == nil || t.leases > 0 {
		if t != nil {
			t.released = true
		}
		s.mu.Unlock()
		return
	}
	gone := s.remove(changesetID)
	s.mu.Unlock()
	// A small shadow is gone by the time the person has their answer, and a large one doesn't delay it.
	select {
	case <-gone:
	case <-time.After(100 * time.Millisecond):
	}
}

// Close removes every shadow. End their commands first.
func (s *Store[S]) Close() error {
	s.mu.Lock()
	s.closed = true
	for id := range s.tenants {
		s.remove(id)
	}
	session := s.session
	s.session = nil
	s.mu.Unlock()
	s.chores.Wait()
	if session == nil {
		return nil
	}
	return session.close()
}

func (s *Store[S]) end(id string, t *tenant[S]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.leases--
	t.lastUsed = time.Now()
	sized, knowsItsSize := any(t.shadow).(interface{ DiskUse() int64 })
	switch {
	case s.tenants[id] != t:
	case t.released && t.leases == 0:
		s.remove(id)
	case knowsItsSize:
		t.bytes = sized.DiskUse()
		s.evict(0)
	case t.survey == nil:
		t.survey = time.AfterFunc(t.rest, func() { s.measure(t) })
	}
}

// measure walks a shadow's folder, resting between walks so that they take a small share of one core.
func (s *Store[S]) measure(t *tenant[S]) {
	s.mu.Lock()
	t.survey, t.rest = nil, max(t.rest, time.Second)
	s.mu.Unlock()
	began := time.Now()
	bytes := diskUse(t.dir)
	s.mu.Lock()
	defer s.mu.Unlock()
	t.bytes, t.rest = bytes, max(20*time.Since(began), 200*time.Millisecond)
	s.evict(0)
}

func (s *Store[S]) evict(room int64) {
	used := room
	for _, t := range s.tenants {
		used += t.bytes
	}
	oldestFirst := slices.SortedFunc(maps.Keys(s.tenants), func(a, b string) int {
		return s.tenants[a].lastUsed.Compare(s.tenants[b].lastUsed)
	})
	for _, id := range oldestFirst {
		if t := s.tenants[id]; used > s.capBytes && t.leases == 0 {
			used -= t.bytes
			s.evicted[id] = true
			s.remove(id)
		}
	}
}

func (s *Store[S]) remove(id string) (gone <-chan struct{}) {
	t := s.tenants[id]
	delete(s.tenants, id)
	if t.survey != nil {
		t.survey.Stop()
	}
	return s.chore(func() error {
		s.report(t.shadow.Close())
		return removeFolder(t.dir)
	})
}

func (s *Store[S]) chore(work func() error) (done <-chan struct{}) {
	finished := make(chan struct{})
	s.chores.Go(func() {
		defer close(finished)
		s.report(work())
	})
	return finished
}

func (s *Store[S]) report(err error) {
	if err != nil {
		s.log.Warn("cleaning up a shadow", "error", err)
	}
}
