package filetable

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"tenon/internal/watch"
	"tenon/workspace/internal/ignore"
)

// Options say what a table holds. Its functions must be set, and safe to call from several goroutines.
type Options struct {
	Tracked func(context.Context) ([]string, error) // the paths in git's index
	Private func(path string) bool

	// PrivateOnly makes a table that looks inside ignored folders too, and notes only which paths are private.
	PrivateOnly bool
	// Walk makes the table do as it does without a watcher: look at every file for every snapshot.
	Walk   bool
	Log    *slog.Logger
	Report func(problem string) // for what the person can put right
}

// A Table follows the files under one folder. It does no work between calls.
type Table struct {
	folder  *Folder
	options Options

	mu       sync.Mutex // guards what follows, and is held for the whole of a refresh
	current  *Snapshot
	watcher  watch.Watcher // a poller, unless notified
	notified bool
	touched  map[string]struct{}      // paths to look at again
	linked   map[string]struct{}      // files with several names
	rules    map[string]*ignore.Rules // of each folder that the table has entered
	ruleset  ruleset
	sources  *sources // nil until the rules are loaded
	gitIndex gitIndex
	closed   bool
}

// New returns a table of the folder, which it takes over.
func New(folder *Folder, options Options) *Table {
	t := &Table{folder: folder, options: options, current: &Snapshot{folder: folder},
		touched: map[string]struct{}{"": {}}, linked: map[string]struct{}{}, rules: map[string]*ignore.Rules{}}
	t.watcher = watch.NewPoller(folder.path, t.watchOptions())
	if options.Walk {
		return t
	}
	if watcher, err := watch.New(folder.path, t.watchOptions()); err != nil {
		t.pollFromNowOn(err)
	} else {
		t.watcher, t.notified = watcher, true
	}
	return t
}

// Close releases the watches and the folder.
func (t *Table) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		t.watcher.Close()
	}
	t.closed = true
	t.folder.Close()
}

// Reclassify must follow a change in what Options.Private answers.
func (t *Table) Reclassify() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.touch("")
}

// Snapshot returns the table as it is after every write that finished before the call.
func (t *Table) Snapshot(ctx context.Context) (*Snapshot, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, errors.New("the workspace is closed")
	}
	t.collect()
	t.loadRules(ctx)
	for len(t.touched) > 0 {
		if err := t.refresh(ctx); err != nil {
			return nil, err
		}
	}
	return t.current, nil
}

// Matcher returns the ignore rules as they are now, but with the given ignore files in place of those on disk.
func (t *Table) Matcher(ctx context.Context, replaced map[string][]byte) *Matcher {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.loadRules(ctx)
	m := newMatcher(t.ruleset)
	m.replaced, m.read = replaced, new(sources).read
	return m
}

// Walk lists, once and in order, the regular files at and below path that are neither private nor ignored. A nil matcher ignores nothing.
func (f *Folder) Walk(ctx context.Context, path string, private func(path string) bool, matcher *Matcher) ([]string, error) {
	s := newScan(ctx, f, &Options{Private: private}, nil)
	var rules *ignore.Rules
	if matcher != nil {
		dir, _ := split(path)
		matcher.mu.Lock()
		s.ruleset, rules = &matcher.ruleset, matcher.inside(dir)
		matcher.mu.Unlock()
	}
	s.visit(path, rules)
	found, err := s.wait()
	var paths []string
	for _, entry := range found {
		if entry.class == visible && entry.Mode.IsRegular() {
			paths = append(paths, entry.Path)
		}
	}
	return paths, err
}

func (t *Table) watchOptions() watch.Options {
	return watch.Options{NamesOnly: t.options.PrivateOnly}
}

func (t *Table) pollFromNowOn(reason error) {
	t.options.Log.Info("changes will be found by looking at every file, which is slower", "reason", reason)
	t.watcher.Close()
	t.watcher, t.notified = watch.NewPoller(t.folder.path, t.watchOptions()), false
	t.touch("") // which gives the poller its folders
}
