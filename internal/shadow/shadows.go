package shadow

import (
	"context"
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
	// Containers does the same for the container shadow.
	Containers func(makeRoom func(bytes int64) bool) Containers
	Log        *slog.Logger
}

// Shadows chooses the kind of shadow for a workspace and gives each changeset its own. It is safe for concurrent use.
type Shadows struct {
	// Layout is found when it is first needed.
	Layout func() *Layout

	store         *folders.Store[Shadow]
	overlay, copy Backend
	containers    Containers

	stateDir string
	log      *slog.Logger
	layers   sync.Mutex // guards the folders of installs

	probing sync.Mutex // guards probed
	probed  map[Backend]error

	mu    sync.Mutex // guards the fields below, and some of each slot's
	slots []*slot
	keys  int
}

// New makes the shadows of a workspace. It starts no process.
func New(options Options) *Shadows {
	s := &Shadows{store: folders.Open[Shadow](options.Workspace.StateDir(), options.Log), overlay: options.Overlay}
	s.stateDir, s.log = options.Workspace.StateDir(), options.Log
	s.copy, s.probed = options.Copy(s.store.MakeRoom), map[Backend]error{}
	if options.Containers != nil {
		s.containers = options.Containers(s.store.MakeRoom)
	}
	s.Layout = sync.OnceValue(func() *Layout { return newLayout(options.Workspace, options.Hidden, options.Tracked) })
	return s
}

// SetCap bounds the disk use of all shadows together. Zero takes the default.
func (s *Shadows) SetCap(megabytes int) {
	s.store.SetCap(megabytes)
}

// Close removes every shadow. End their commands first.
func (s *Shadows) Close() error {
	return s.store.Close()
}
