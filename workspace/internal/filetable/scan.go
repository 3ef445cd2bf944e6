//go:build unix

package filetable

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tenon/workspace/internal/ignore"
)

// A scan walks parts of a folder in parallel.
type scan struct {
	ctx     context.Context
	folder  *Folder
	options *Options
	ruleset *ruleset               // nil ignores nothing
	opening func(dir string) error // called before a folder is read, so that a watch can miss nothing
	started time.Time

	helpers sync.WaitGroup
	idle    chan struct{} // one place for each helper

	mu       sync.Mutex // guards what follows
	found    []*Entry
	rules    map[string]*ignore.Rules // of each folder that was entered
	err      error
	watchErr error
}

func newScan(ctx context.Context, folder *Folder, options *Options, ruleset *ruleset) *scan {
	return &scan{ctx: ctx, folder: folder, options: options, ruleset: ruleset, started: time.Now(),
		idle: make(chan struct{}, runtime.GOMAXPROCS(0)), rules: map[string]*ignore.Rules{}}
}

// visit finds what is at and below path, given the rules of the folder that holds it.
func (s *scan) visit(path string, rules *ignore.Rules) {
	if path == "" {
		s.descend("", nil)
		return
	}
	var stat unix.Stat_t
	if err := s.folder.lstat(path, &stat); err != nil {
		s.fail(err)
	} else if entry := s.classify(path, &stat, rules); entry != nil {
		s.record([]*Entry{entry}, rules)
	}
}

// wait returns the entries found, in order.
func (s *scan) wait() ([]*Entry, error) {
	s.helpers.Wait()
	slices.SortFunc(s.found, byPath)
	return s.found, s.err
}

func (s *scan) fail(err error) {
	if !isAbsent(err) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.err = cmp.Or(s.err, err)
	}
}

// classify returns nil for what the table leaves out altogether.
func (s *scan) classify(path string, stat *unix.Stat_t, rules *ignore.Rules) *Entry {
	if _, name := split(path); name == ".git" {
		return nil
	}
	entry := newEntry(path, stat, s.started)
	switch {
	case entry == nil:
	case s.options.Private(path):
		entry.class = private
	case s.options.PrivateOnly && !entry.Mode.IsDir():
		return nil
	case s.ruleset != nil && s.ruleset.ignores(rules, path, entry.Mode.IsDir()):
		entry.class = ignored
	}
	return entry
}

// record keeps entries, and goes on into the folders among them.
func (s *scan) record(entries []*Entry, rules *ignore.Rules) {
	s.mu.Lock()
	s.found = append(s.found, entries...)
	s.mu.Unlock()
	for _, entry := range entries {
		if entry.class != visible || !entry.Mode.IsDir() {
			continue
		}
		select {
		case s.idle <- struct{}{}:
			s.helpers.Go(func() {
				s.descend(entry.Path, rules)
				<-s.idle
			})
		default:
			s.descend(entry.Path, rules)
		}
	}
}

func (s *scan) descend(dir string, rules *ignore.Rules) {
	if err := s.ctx.Err(); err != nil {
		s.fail(err)
		return
	}
	var watchErr error
	if s.opening != nil {
		watchErr = s.opening(dir)
	}
	entries, rules, err := s.readDir(dir, rules)
	if err != nil {
		s.fail(err)
		return
	}
	s.mu.Lock()
	s.rules[dir], s.watchErr = rules, cmp.Or(s.watchErr, watchErr)
	s.mu.Unlock()
	s.record(entries, rules)
}

// readDir returns what dir holds and the rules inside it, given those outside.
func (s *scan) readDir(dir string, rules *ignore.Rules) ([]*Entry, *ignore.Rules, error) {
	fd, err := s.folder.open(dir, unix.O_DIRECTORY)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), s.folder.absolute(dir))
	defer file.Close()
	children, err := file.ReadDir(-1)
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	if s.ruleset != nil {
		rules = s.ruleset.enter(rules, dir, func(name string) bool {
			return slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == name })
		})
	}
	entries := make([]*Entry, 0, len(children))
	var stat unix.Stat_t
	for _, child := range children {
		path := join(dir, child.Name())
		if s.options.PrivateOnly && !child.IsDir() && !s.options.Private(path) {
			continue
		}
		if err := lstatAt(fd, child.Name(), &stat); err != nil {
			s.fail(err)
		} else if entry := s.classify(path, &stat, rules); entry != nil {
			entries = append(entries, entry)
		}
	}
	return entries, rules, nil
}
