// Package workspace is the only way to a project's files. Every read goes through three layers
// (a changeset's staged edits, the editor's buffers, the disk) and every write is staged in a
// changeset until the person applies it.
//
// Paths in results are slash-separated and relative to the root ("." is the root itself), or absolute
// for files in a readable folder outside it. Arguments may be either. Positions are byte offsets.
// Everything here is safe for concurrent use.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"tenon/internal/paths"
	"tenon/internal/statefile"
	"tenon/workspace/internal/apply"
	"tenon/workspace/internal/baseline"
	"tenon/workspace/internal/confine"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/store"
)

// MaxTextBytes is the size of the largest file that can be read or edited as text.
const MaxTextBytes = layer.MaxTextBytes

// editorPatience is how long an editor's text may take to follow an edit that it has accepted.
const editorPatience = 5 * time.Second

// Options are fixed for the life of a Workspace. Only StateHome is required.
type Options struct {
	StateHome string // Tenon's state folder, $XDG_STATE_HOME/tenon
	Editor    Editor // carries edits to open files
	// Tracked lists the files that git tracks, relative to the root.
	Tracked func(context.Context) ([]string, error)
	Log     *slog.Logger
	// OnChange is told that a changeset may look different now. It must not block or call the changeset.
	OnChange func(changesetID string)
	Settings Settings
}

// Editor changes the files that are open in the person's editor. Its one method, Edit, sends a workspace edit and
// returns once the editor has answered. The workspace then waits for SetBuffer and CloseBuffer to confirm it.
type Editor = apply.Editor

// Workspace is one project, as one client sees it. See Attach.
type Workspace struct {
	*shared
	rules   atomic.Pointer[confine.Rules]
	buffers layer.Buffers
	engine  *apply.Engine

	// shared.mu guards the rest.
	spellings map[string]string // the editor's name of each open file, to its canonical one
	chosen    choices
}

// shared is what all of a project's clients have in common.
type shared struct {
	root      string // absolute, with symlinks resolved
	options   Options
	opened    *Workspace // the one that Open returned, which outlasts every other client
	disk      *layer.Disk
	files     fileTables
	store     store.Store
	baselines *baseline.Keeper

	uses   atomic.Int64 // a clock for Changeset.used
	pruned atomic.Int64 // when, in Unix seconds
	closed atomic.Bool

	mu       sync.Mutex   // guards the rest, and is taken last
	clients  []*Workspace // opened, and then those attached
	held     map[string]*Changeset
	sleeping map[string]weak.Pointer[Changeset] // let go of, but perhaps still in a caller's hands
	problems []string
}

// Open opens the project at root and recovers from any apply or live command that a crash cut short.
// Invalid settings don't stop it: they are among Problems.
func Open(root string, options Options) (*Workspace, error) {
	if options.StateHome == "" {
		return nil, Errorf(InvalidArgument, "there is no state folder; set XDG_STATE_HOME or HOME")
	}
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	root = paths.Real(root)
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, Errorf(NotFound, "the workspace can't be opened: %w", err)
	}
	w := &Workspace{spellings: map[string]string{}, shared: &shared{root: root, options: options,
		disk: &layer.Disk{Root: dir}, held: map[string]*Changeset{}, sleeping: map[string]weak.Pointer[Changeset]{}}}
	w.opened, w.clients = w, []*Workspace{w}
	home := paths.Real(options.StateHome)
	w.store.Dir = statefile.ProjectDir(home, root)
	if err := errors.Join(os.MkdirAll(w.store.Dir, 0o700), os.Chmod(home, 0o700)); err != nil {
		w.report(fmt.Sprintf(
			"The state folder can't be used, so edits can't be staged: %v. Set XDG_STATE_HOME to a writable folder.",
			err))
	}
	w.engine = &apply.Engine{Disk: w.disk, Buffers: &w.buffers, Store: w.store, Editor: options.Editor,
		Others: w.otherEngines, Report: w.report, Patience: editorPatience}
	w.baselines = &baseline.Keeper{Dir: filepath.Join(w.store.Dir, "live"),
		RunDir: filepath.Join(w.store.Dir, "running"),
		Disk:   w.disk}
	w.rules.Store(&confine.Rules{Root: root, State: home, IgnoresCase: w.disk.IgnoresCase()})
	w.Hide([]string{home, w.store.Dir})
	if err := w.Configure(options.Settings); err != nil {
		w.report(err.Error())
	}
	w.findEarlierNames(home)
	w.engine.Recover()
	w.recoverLive()
	w.pruneIfDue()
	return w, nil
}

// Close releases the workspace and the changesets that it holds.
func (w *Workspace) Close() error {
	w.closed.Store(true)
	var errs []error
	for _, c := range w.Held() {
		errs = append(errs, c.release())
	}
	w.closeFiles()
	return errors.Join(append(errs, w.disk.Root.Close())...)
}

// Root is the project's absolute path, with symlinks resolved.
func (w *Workspace) Root() string { return w.root }

// checkRoot fails once the root's path leads elsewhere, as after a fresh clone: all that is open is still the old
// folder.
func (w *Workspace) checkRoot() error {
	opened, openedErr := w.disk.Root.Stat(".")
	named, namedErr := os.Stat(w.root)
	if errors.Is(namedErr, os.ErrNotExist) || openedErr == nil && namedErr == nil && !os.SameFile(opened, named) {
		return Errorf(Failed, "the folder %s has been moved, deleted or replaced since Tenon opened it; restart "+
			"Tenon in the project's present folder, where it looks for the pending changes", w.root)
	}
	return nil
}

// StateDir is this project's folder under Options.StateHome. Other packages keep their state in subfolders of it.
func (w *Workspace) StateDir() string { return w.store.Dir }

// Problems lists what the person should know: damaged records set aside, applies rolled back.
func (w *Workspace) Problems() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.problems)
}

func (w *Workspace) report(problem string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.problems, problem) {
		w.problems = append(w.problems, problem)
		w.options.Log.Warn(problem)
	}
}

// Resolve returns the canonical name of a path for reading, with symlinks on disk followed. It need not exist.
// The error is Permission for what is private or lies outside the root and the readable folders.
func (w *Workspace) Resolve(path string) (string, error) { return w.View().Resolve(path) }

// Private reports whether a root-relative path is a private file or lies in a private folder. See Hide too.
func (w *Workspace) Private(path string) bool { return w.opened.rules.Load().Private(path) }
