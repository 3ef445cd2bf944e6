// Package index narrows a search to the parts of files that may match, and remembers each file's outline.
//
// It only nominates. A file that it hasn't caught up with is always nominated, and whoever reads a
// nominated file checks its stamp before trusting anything else that the index says about it.
package index

import (
	"context"
	"log/slog"
	"math"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tenon/workspace"
)

// restTime is how long after the last search its garbage goes back to the system. Go would keep it for minutes.
const restTime = 2 * time.Second

// An Index covers the unignored files on disk. It is safe for concurrent use.
type Index struct {
	workspace *workspace.Workspace
	store     store
	ready     atomic.Bool
	searches  searchPriority
	rest      *time.Timer // fires once searches have paused

	load, start sync.Once
	wake        chan struct{}
	ctx         context.Context
	stop        context.CancelFunc
	background  sync.WaitGroup

	mu        sync.Mutex // guards what follows, and the changing fields of segments and documents
	files     *workspace.Files
	encoding  string
	segments  []*segment
	documents map[string]*document // the live ones
	uncovered map[string]struct{}  // the regular files that have no live document, or one that is tooLarge
}

// New returns an index that does nothing until Start. Until then it nominates every file.
func New(w *workspace.Workspace, log *slog.Logger) *Index {
	x := &Index{workspace: w, store: store{filepath.Join(w.StateDir(), "index"), log}, wake: make(chan struct{}, 1),
		documents: map[string]*document{}, uncovered: map[string]struct{}{}}
	x.ctx, x.stop = context.WithCancel(context.Background())
	x.rest = time.AfterFunc(math.MaxInt64, debug.FreeOSMemory)
	return x
}

// Dir is the folder in which the index is kept.
func (x *Index) Dir() string { return x.store.dir }

// Start builds the index in the background and then keeps it up to date. Later calls do nothing.
func (x *Index) Start() {
	x.start.Do(func() { x.background.Go(x.maintain) })
}

// Ready reports whether the text and the outlines of the files that were there at Start are all indexed.
func (x *Index) Ready() bool { return x.ready.Load() }

// Close stops the background work. What has been built so far is already on disk.
func (x *Index) Close() {
	x.start.Do(func() {})
	x.stop()
	x.rest.Stop()
	x.background.Wait()
}

// Yield asks the background work to leave the processors to a search, until done is called.
func (x *Index) Yield() (done func()) {
	end := x.searches.begin()
	return func() {
		end()
		x.rest.Reset(restTime)
	}
}

// A Candidate is a file that a search must look at. The other fields hold only while the file has the Stamp.
type Candidate struct {
	Path    string
	Stamp   workspace.Stamp
	Spans   []Span // where to look, in a file whose bytes are its text; nil for everywhere
	Outline Outline
}

// Candidates returns, by path, the wanted files that may have a line with a string of each required list.
// See match.Pattern.Required. With nothing required it returns every file that holds text.
func (x *Index) Candidates(files *workspace.Files, required [][]string, wanted func(path string) bool) []Candidate {
	q := newQuery(required)
	x.follow(files)
	var candidates []Candidate
	x.mu.Lock()
	for _, s := range x.segments {
		candidates = s.nominate(candidates, q, wanted)
	}
	add := func(path string) {
		if wanted(path) {
			candidates = append(candidates, Candidate{Path: path})
		}
	}
	if candidates = slices.Grow(candidates, len(x.uncovered)); len(x.documents) == 0 {
		for entry := range x.files.All() { // the same files as below, but with no need to sort them
			if entry.Mode.IsRegular() {
				add(entry.Path)
			}
		}
	} else {
		for path := range x.uncovered {
			add(path)
		}
	}
	x.mu.Unlock()
	slices.SortFunc(candidates, func(a, b Candidate) int { return strings.Compare(a.Path, b.Path) })
	return candidates
}

// follow moves the index on to a snapshot, unless it has seen a later one.
func (x *Index) follow(files *workspace.Files) {
	x.load.Do(x.loadStored)
	x.mu.Lock()
	defer x.mu.Unlock()
	if encoding := x.workspace.Encoding(); encoding != x.encoding {
		x.encoding = encoding
		for _, d := range x.documents {
			if !d.holdsUnder(encoding) {
				x.uncover(d)
			}
		}
	} else if x.files != nil && x.files.Generation() >= files.Generation() {
		return
	}
	if x.files == nil || x.files.Generation() < files.Generation() {
		x.advance(files)
	}
	select {
	case x.wake <- struct{}{}:
	default:
	}
}

func (x *Index) advance(files *workspace.Files) {
	older := x.files
	if x.files = files; older == nil {
		x.begin()
		return
	}
	for _, path := range files.Since(older) {
		entry := files.Lookup(path)
		if d := x.documents[path]; d != nil {
			if entry != nil && entry.Stamp == d.stamp {
				continue // the table was in doubt, but a document's stamp is a settled one
			}
			delete(x.documents, path)
			x.retire(d)
		}
		if entry != nil && entry.Mode.IsRegular() {
			x.uncovered[path] = struct{}{}
		} else {
			delete(x.uncovered, path)
		}
	}
}

// begin matches the stored segments with the first snapshot.
func (x *Index) begin() {
	stored := 0
	for _, s := range x.segments {
		stored += len(s.documents)
	}
	x.documents = make(map[string]*document, stored)
	for _, s := range x.segments {
		x.adopt(s)
	}
	slices.SortFunc(x.segments, byFirstPath)
	for entry := range x.files.All() {
		if d := x.documents[entry.Path]; entry.Mode.IsRegular() && (d == nil || d.form == tooLarge) {
			x.uncovered[entry.Path] = struct{}{}
		}
	}
}

// loadStored reads the segments. Their documents come to life at the first snapshot.
func (x *Index) loadStored() {
	segments := x.store.load()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.segments = segments
}

// adopt brings to life the documents that describe files as they are now and have no rival.
func (x *Index) adopt(s *segment) {
	for _, d := range s.documents {
		entry := x.files.Lookup(d.path)
		if entry == nil || entry.Stamp != d.stamp || x.documents[d.path] != nil || !d.holdsUnder(x.encoding) {
			x.retire(d)
			continue
		}
		if d.live, x.documents[d.path] = true, d; d.form != tooLarge {
			delete(x.uncovered, d.path)
		}
	}
}

func (x *Index) retire(d *document) {
	d.live = false
	d.segment.tainted = d.segment.tainted || x.workspace.Private(d.path)
}
