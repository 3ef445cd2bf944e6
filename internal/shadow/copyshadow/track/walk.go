package track

import (
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"sync"

	"tenon/internal/watch"
)

func (t *Tracker) walk(dir string) {
	var helpers sync.WaitGroup
	busy := make(chan struct{}, runtime.GOMAXPROCS(0))
	var visit func(dir string)
	visit = func(dir string) {
		for _, sub := range t.readFolder(dir) {
			select {
			case busy <- struct{}{}:
				helpers.Go(func() {
					visit(sub)
					<-busy
				})
			default:
				visit(sub)
			}
		}
	}
	visit(dir)
	helpers.Wait()
}

// readFolder brings one folder's entries up to date, and returns the folders among them.
func (t *Tracker) readFolder(dir string) (subfolders []string) {
	t.watch(dir) // first, so that nothing falls between the listing and the watch
	t.mu.Lock()
	known := t.folders[dir]
	if known == nil {
		known = &folder{Listing: watch.Listing{Entries: map[string]Stamp{}}, followed: map[string]bool{}}
		t.folders[dir] = known
	}
	t.mu.Unlock()
	// Only the goroutine that walks a folder uses its entries.
	hinted := t.hint.Follows != nil
	found, err := known.Look(filepath.Join(t.root, dir), func(name string, _ Stamp) bool {
		return hinted && known.followed[name]
	})
	if err != nil {
		return nil // a folder that can't be read has not been emptied
	}
	t.mu.Lock()
	for name, stamp := range found {
		if name = path.Join(dir, name); t.update(name, stamp) {
			subfolders = append(subfolders, name)
		}
	}
	t.mu.Unlock()
	if hinted && len(known.followed) < len(known.Entries) {
		for name, stamp := range known.Entries {
			if !known.followed[name] && stamp.IsFile() && !stamp.IsLinked() && t.hint.Follows(path.Join(dir, name)) {
				known.followed[name] = !stamp.MayDifferFrom(stamp) // one taken just after a write needs another look
			}
		}
		maps.DeleteFunc(known.followed, func(_ string, followed bool) bool { return !followed })
	}
	return subfolders
}

func (t *Tracker) watch(dir string) {
	if dir == "." {
		dir = ""
	}
	if t.watcher != nil && !t.watchEnded.Load() && t.watcher.Add(dir) != nil {
		t.watchEnded.Store(true)
	}
}
