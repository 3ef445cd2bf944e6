package index

import (
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tenon/workspace"
)

const (
	segmentWeight = 4 << 20
	// A segment lighter than this is rebuilt with the next files that change, so edits don't leave a trail of tiny ones.
	smallWeight = 256 << 10
	// fileWeight is the cost of a file beyond its bytes.
	fileWeight = 256

	// quietTime lets a burst of writes end before they are indexed.
	quietTime = 100 * time.Millisecond
	// settleTime is enough for the stamp of a file on any file system to settle.
	settleTime = 2500 * time.Millisecond
)

// maintain runs one pass at the start, and another whenever a search finds that files have changed.
func (x *Index) maintain() {
	for retried := false; ; {
		leftOut, err := x.pass()
		if x.ctx.Err() != nil {
			return
		} else if err != nil {
			x.store.log.Warn("the index is behind, so searches are slower", "error", err)
		}
		var retry <-chan time.Time
		if (leftOut || err != nil) && !retried {
			retry = time.After(settleTime)
		}
		select {
		case <-x.wake:
			retried = false
		case <-retry:
			retried = true
		case <-x.ctx.Done():
		}
		select {
		case <-time.After(quietTime):
		case <-x.ctx.Done():
			return
		}
	}
}

// pass indexes what has changed, and reports whether it had to leave some files for later.
func (x *Index) pass() (leftOut bool, err error) {
	x.background.Go(func() { x.load.Do(x.loadStored) }) // while the tree is walked
	files, err := x.workspace.Files(x.ctx)
	if err != nil {
		return false, err
	}
	x.follow(files)
	x.searches.renew()
	x.searches.waitForSearches()
	paths, worn := x.plan()
	batches := batch(files, paths)
	err = inParallel(batches, func(paths []string) error {
		s, err := x.build(files, paths)
		if err == nil && len(s.documents) > 0 {
			x.publish(s, worn)
			x.store.save(s)
		}
		return err
	})
	if err != nil {
		return false, err
	}
	bare, parsed := x.drop(worn), new(parses)
	if err := inParallel(bare, func(s *segment) error { return x.outline(files, s, parsed) }); err != nil {
		return false, err
	}
	if len(batches) > 1 || len(bare) > 1 {
		debug.FreeOSMemory() // or the garbage of a large build would stay for minutes in an idle server
	}
	x.ready.Store(true)
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.unindexed()) > 0, nil
}

// plan returns the files to index, and the segments that can go once they are: what still lives in those is among the files.
func (x *Index) plan() (paths []string, worn map[*segment]bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	select {
	case <-x.wake:
	default:
	}
	paths, worn = x.unindexed(), map[*segment]bool{}
	changed := len(paths) > 0
	for _, s := range x.segments {
		if live, all := s.weights(); s.tainted || live <= all*3/4 || changed && live < smallWeight {
			worn[s] = true
			for _, d := range s.documents {
				if d.live {
					paths = append(paths, d.path)
				}
			}
		}
	}
	slices.Sort(paths)
	return paths, worn
}

func (x *Index) unindexed() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(x.uncovered)), func(path string) bool { return x.documents[path] != nil })
}

// batch groups paths into the contents of segments.
func batch(files *workspace.Files, paths []string) [][]string {
	var batches [][]string
	start, weight := 0, int64(0)
	for i, path := range paths {
		if entry := files.Lookup(path); entry != nil {
			weight += fileWeight + entry.Size
		}
		if weight >= segmentWeight || i == len(paths)-1 {
			batches, start, weight = append(batches, paths[start:i+1]), i+1, 0
		}
	}
	return batches
}

// publish puts a new segment to use. Its documents take over from those of worn segments, and keep their outlines.
func (x *Index) publish(s *segment, worn map[*segment]bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, d := range s.documents {
		if old := x.documents[d.path]; old != nil && worn[old.segment] && old.stamp == d.stamp {
			d.outline = Outline(strings.Clone(string(old.outline))) // a copy, or it would keep the whole old segment in memory
			x.uncover(old)
		}
	}
	x.adopt(s)
	s.outlined = !slices.ContainsFunc(s.documents, (*document).lacksOutline)
	// In path order, candidates need next to no sorting.
	at, _ := slices.BinarySearchFunc(x.segments, s, byFirstPath)
	x.segments = slices.Insert(x.segments, at, s)
}

func byFirstPath(a, b *segment) int { return strings.Compare(a.documents[0].path, b.documents[0].path) }

func (x *Index) uncover(d *document) {
	d.live, x.uncovered[d.path] = false, struct{}{}
	delete(x.documents, d.path)
}

// drop forgets the worn segments, and returns those of the others that lack outlines.
func (x *Index) drop(worn map[*segment]bool) (bare []*segment) {
	for s := range worn {
		x.store.remove(s.name)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for s := range worn {
		for _, d := range s.documents {
			if d.live {
				x.uncover(d)
			}
		}
	}
	x.uncovered = maps.Collect(maps.All(x.uncovered)) // a map never shrinks, and every search visits all of this one
	x.segments = slices.DeleteFunc(x.segments, func(s *segment) bool { return worn[s] })
	return slices.DeleteFunc(slices.Clone(x.segments), func(s *segment) bool { return s.outlined })
}

// inParallel leaves half of a large machine to the person.
func inParallel[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(min(max(2, runtime.GOMAXPROCS(0)/2), 8))
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}
