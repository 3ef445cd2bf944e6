package track

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"time"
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
		known = &folder{entries: map[string]Stamp{}}
		t.folders[dir] = known
	}
	t.mu.Unlock()
	found, err := t.look(dir, known)
	if err != nil || len(found) == 0 {
		return nil // a folder that can't be read has not been emptied
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for name, stamp := range found {
		if name = path.Join(dir, name); t.update(name, stamp) {
			subfolders = append(subfolders, name)
		}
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

// look stamps the entries of a folder that are folders themselves, or may differ from what is known.
// Only the goroutine that walks a folder uses its entries, so it needs no lock.
func (t *Tracker) look(dir string, known *folder) (found map[string]Stamp, err error) {
	found, now := map[string]Stamp{}, time.Now()
	open, err := openFolder(filepath.Join(t.root, dir))
	if errors.Is(err, fs.ErrNotExist) {
		for name := range known.entries {
			found[name] = Stamp{}
		}
		return found, nil
	} else if err != nil {
		return nil, err
	}
	defer open.close()
	hinted := t.hint.Follows != nil
	for name, before := range known.entries {
		if before.followed && hinted {
			continue
		}
		after := open.stamp(name, now)
		if after.IsDir() || !after.Equal(before) || before.recent || hinted && t.hint.Follows(path.Join(dir, name)) {
			found[name] = after
		}
	}
	own := open.ownStamp(now)
	if own.Equal(known.listed) && !known.listed.recent {
		return found, nil
	}
	names, err := open.names()
	if err != nil {
		return nil, err
	}
	known.listed = own
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		if listed[name] = true; !known.entries[name].exists {
			found[name] = open.stamp(name, now)
		}
	}
	for name := range known.entries {
		if !listed[name] { // where case is ignored, its stamp may be that of another spelling
			found[name] = Stamp{}
		}
	}
	return found, nil
}
