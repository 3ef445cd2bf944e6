package shadow

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"

	"tenon/internal/policy"
	"tenon/internal/shadow/folders"
	"tenon/workspace"
)

// Options are fixed for the life of a Shadows.
type Options struct {
	Workspace *workspace.Workspace
	// Hidden and Tracked are as in Layout.
	Hidden  []string
	Tracked func(context.Context) ([]string, error)
	Overlay Backend
	// Copy makes the copy's backend, which asks makeRoom before it takes more disk.
	Copy func(makeRoom func(bytes int64) bool) Backend
	Log  *slog.Logger
}

// Shadows chooses the kind of shadow for a workspace and gives each changeset its own. It is safe for concurrent use.
type Shadows struct {
	// Layout is found when it is first needed.
	Layout func() *Layout

	store         *folders.Store[Shadow]
	overlay, copy Backend

	probing    sync.Mutex // guards the two fields below
	probed     bool
	overlayErr error

	mu    sync.Mutex // guards the fields below, and the owner of each slot
	slots []*slot
	keys  int
}

// slot is a place in the store. One with no owner serves calls that have no changeset, until one of them opens one.
type slot struct {
	key   string
	kind  policy.Where
	owner string
	busy  chan struct{} // full while a foreground command is in the shadow
}

// New makes the shadows of a workspace. It starts no process.
func New(options Options) *Shadows {
	s := &Shadows{store: folders.Open[Shadow](options.Workspace.StateDir(), options.Log), overlay: options.Overlay}
	s.copy = options.Copy(s.store.MakeRoom)
	s.Layout = sync.OnceValue(func() *Layout { return newLayout(options.Workspace, options.Hidden, options.Tracked) })
	return s
}

// SetCap bounds the disk use of all shadows together. Zero takes the default.
func (s *Shadows) SetCap(megabytes int) {
	s.store.SetCap(megabytes)
}

// Choice is the kind of shadow that commands get.
type Choice struct {
	Backend
	// Reason says why it is not the overlay.
	Reason string
	// Refusal is set if the person allows only the overlay and it doesn't work.
	Refusal error
}

// Name is the kind's name on the wire.
func (c Choice) Name() string {
	if c.Where() == policy.Overlay {
		return "overlay"
	}
	return "copy"
}

// Choose applies the setting shell.shadow, trying the overlay on the real workspace the first time that it matters.
func (s *Shadows) Choose(ctx context.Context, setting string) Choice {
	if setting == "copy" {
		return Choice{Backend: s.copy, Reason: `shell.shadow is "copy".`}
	}
	err := s.probe(ctx)
	if err == nil {
		return Choice{Backend: s.overlay}
	}
	choice := Choice{Backend: s.copy, Reason: fmt.Sprintf("The overlay shadow can't work here: %v.", err)}
	if setting == "overlay" {
		choice.Refusal = workspace.Errorf(workspace.Failed, `%s Nothing was run, because shell.shadow is "overlay". Set it to "auto" to use a copy instead.`, choice.Reason)
	}
	return choice
}

func (s *Shadows) probe(ctx context.Context) error {
	s.probing.Lock()
	defer s.probing.Unlock()
	if s.probed {
		return s.overlayErr
	}
	const key = "probe"
	var folder string
	lease, err := s.store.Lease(key, func(dir string) (Shadow, error) {
		folder = dir
		return s.overlay.Open(s.Layout(), dir)
	})
	if err != nil {
		return err
	}
	defer s.store.Release(key)
	defer lease.Done()
	// One caller's cancel must not decide for all.
	s.probed, s.overlayErr = true, s.overlay.Probe(context.WithoutCancel(ctx), s.Layout(), folder)
	return s.overlayErr
}

// Reconsider has the next Choose try the overlay again. Call it when a command couldn't start in one.
func (s *Shadows) Reconsider() {
	s.probing.Lock()
	defer s.probing.Unlock()
	s.probed = false
}

// Lease is one command's use of a shadow.
type Lease struct {
	*folders.Lease[Shadow]
	// Yield lets the next command in while this one, a job, goes on.
	Yield func()

	shadows *Shadows
	slot    *slot
}

// Acquire waits until no other foreground command is in a changeset's shadow. With an empty id it takes one that belongs to no changeset.
func (s *Shadows) Acquire(ctx context.Context, backend Backend, changesetID string) (*Lease, error) {
	place, acquired := s.slotFor(backend, changesetID)
	if !acquired {
		select {
		case place.busy <- struct{}{}:
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for this changeset's previous command: %w", ctx.Err())
		}
	}
	lease := &Lease{Yield: sync.OnceFunc(func() { <-place.busy }), shadows: s, slot: place}
	var err error
	lease.Lease, err = s.store.Lease(place.key, func(dir string) (Shadow, error) { return backend.Open(s.Layout(), dir) })
	if err != nil {
		lease.Yield()
		return nil, err
	}
	return lease, nil
}

func (s *Shadows) slotFor(backend Backend, changesetID string) (place *slot, acquired bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, place := range s.slots {
		if place.kind != backend.Where() || place.owner != changesetID {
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
	place = &slot{key: strconv.Itoa(s.keys), kind: backend.Where(), owner: changesetID, busy: make(chan struct{}, 1)}
	place.busy <- struct{}{}
	s.slots = append(s.slots, place)
	return place, true
}

// GiveTo hands the shadow to the changeset that its command opened.
func (v *Lease) GiveTo(changesetID string) {
	v.shadows.mu.Lock()
	defer v.shadows.mu.Unlock()
	v.slot.owner = changesetID
}

// Release ends the lease. What a command left in a shadow of no changeset is dropped.
func (v *Lease) Release() {
	v.shadows.mu.Lock()
	ownerless := v.slot.owner == ""
	v.shadows.mu.Unlock()
	if disposable, ok := v.Shadow.(interface{ Used() bool }); ok && ownerless && disposable.Used() {
		v.shadows.store.Release(v.slot.key)
	} else if ownerless {
		v.Shadow.DropOutput()
	}
	v.Done()
	v.Yield()
}

// Release frees a changeset's shadows, once their commands and jobs have ended.
func (s *Shadows) Release(changesetID string) {
	s.mu.Lock()
	slots := slices.DeleteFunc(slices.Clone(s.slots), func(place *slot) bool { return place.owner != changesetID })
	s.mu.Unlock()
	for _, place := range slots {
		s.store.Release(place.key)
	}
}

// Close removes every shadow. End their commands first.
func (s *Shadows) Close() error {
	return s.store.Close()
}
