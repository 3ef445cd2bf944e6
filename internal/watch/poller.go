package watch

import (
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// poller finds changes by looking at every entry of the folders that it has been given. That is still several times
// cheaper than a walk that reads the folders and builds a list.
type poller struct {
	root      string
	namesOnly bool

	mu      sync.Mutex // guards folders, and each call of a Drain's function
	folders map[string]*Listing
}

// NewPoller returns the Watcher that works everywhere, and never fails.
func NewPoller(root string, options Options) Watcher {
	return &poller{root: root, namesOnly: options.NamesOnly, folders: map[string]*Listing{}}
}

func (p *poller) Add(dir string) error {
	listing := &Listing{Entries: map[string]Stamp{}}
	p.look(dir, listing, func(string) {})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.folders[dir] = listing
	return nil
}

func (p *poller) Remove(dir string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.folders, dir)
}

func (p *poller) Drain(touched func(path string)) error {
	dirs := slices.Collect(maps.Keys(p.folders))
	report := func(name string) {
		p.mu.Lock()
		defer p.mu.Unlock()
		touched(name)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(dirs)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(dirs)); i = next.Add(1) - 1 {
				p.look(dirs[i], p.folders[dirs[i]], report)
			}
		})
	}
	workers.Wait()
	return nil
}

func (p *poller) look(dir string, listing *Listing, touched func(path string)) {
	found, err := listing.Look(filepath.Join(p.root, dir), func(_ string, known Stamp) bool {
		return p.namesOnly && !known.IsDir()
	})
	if err != nil {
		*listing = Listing{Entries: map[string]Stamp{}}
		touched(dir)
	}
	for name, after := range found {
		if listing.Entries[name].MayDifferFrom(after) {
			touched(path.Join(dir, name))
		}
		if listing.Entries[name] = after; !after.exists {
			delete(listing.Entries, name)
		}
	}
}

func (*poller) Close() {}
