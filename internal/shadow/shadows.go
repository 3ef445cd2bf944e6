package shadow

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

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

	stateDir string
	log      *slog.Logger
	layers   sync.Mutex // guards the folders of installs

	probing    sync.Mutex // guards the two fields below
	probed     bool
	overlayErr error

	mu    sync.Mutex // guards the fields below, and some of each slot's
	slots []*slot
	keys  int
}

// New makes the shadows of a workspace. It starts no process.
func New(options Options) *Shadows {
	s := &Shadows{store: folders.Open[Shadow](options.Workspace.StateDir(), options.Log), overlay: options.Overlay}
	s.stateDir, s.log = options.Workspace.StateDir(), options.Log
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

// Close removes every shadow. End their commands first.
func (s *Shadows) Close() error {
	return s.store.Close()
}
