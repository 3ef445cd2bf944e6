// Package track says what changed in a tree since it last looked, ignored files and .git included.
// It asks inotify where that can be trusted, and walks the tree where it can't.
package track

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Change is one path that differs from the last scan. Paths are slash-separated and relative to the tree.
type Change struct {
	Path          string
	Before, After Stamp
}

// Certain is false when the stamps are equal, and the path is listed only because a write could hide behind them.
func (c Change) Certain() bool { return !c.Before.Equal(c.After) }

// Tracker follows one tree. Scan must not overlap any other call.
type Tracker struct {
	root    string
	skip    func(path string) bool
	watcher *watcher

	mu      sync.Mutex                  // guards the fields below while a scan's goroutines run
	folders map[string]map[string]Stamp // by folder, then by name
	bytes   int64
	changes []Change
}

// New makes a tracker that never enters the folders that skip names. With watch false, every scan is a walk.
func New(root string, watch bool, skip func(path string) bool) *Tracker {
	t := &Tracker{root: root, skip: skip, folders: map[string]map[string]Stamp{}}
	if watch {
		t.watcher = newWatcher()
	}
	return t
}

// Close stops watching.
func (t *Tracker) Close() { t.watcher.close() }

// Stamp is a path as the last scan saw it.
func (t *Tracker) Stamp(name string) Stamp {
	return t.folders[path.Dir(name)][path.Base(name)]
}

// Below lists everything under a folder, in no order.
func (t *Tracker) Below(dir string) []string {
	var names []string
	for name, stamp := range t.folders[dir] {
		names = append(names, path.Join(dir, name))
		if stamp.IsDir() {
			names = append(names, t.Below(path.Join(dir, name))...)
		}
	}
	return names
}

// IsEmpty reports whether a folder has no entries.
func (t *Tracker) IsEmpty(dir string) bool { return len(t.folders[dir]) == 0 }

// DiskUse is the tree's size at the last scan.
func (t *Tracker) DiskUse() int64 { return t.bytes }

// Scan returns what changed, parents before their entries. The first scan returns everything.
func (t *Tracker) Scan() []Change {
	names, complete := t.watcher.drain()
	if complete && len(t.folders) > 0 {
		t.revisit(names)
		complete = !slices.ContainsFunc(t.changes, func(c Change) bool { return c.After.linked })
	}
	if !complete || len(t.folders) == 0 {
		t.walk(".")
	}
	changes := t.changes
	t.changes = nil
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(changes, func(a, b Change) bool { return a.Path == b.Path })
}

func (t *Tracker) revisit(names map[string]bool) {
	walked := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if t.folders[path.Dir(name)] == nil || hasAncestor(name, walked) {
			continue
		}
		if t.update(name, stampAt(unix.AT_FDCWD, filepath.Join(t.root, name), time.Now())) {
			t.walk(name)
			walked[name] = true
		}
	}
}

func hasAncestor(name string, dirs map[string]bool) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if dirs[dir] {
			return true
		}
	}
	return false
}

func (t *Tracker) walk(dir string) {
	var helpers sync.WaitGroup
	busy := make(chan struct{}, runtime.GOMAXPROCS(0)-1)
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
	t.watcher.add(t.root, dir) // first, so that nothing falls between the listing and the watch
	found, err := list(filepath.Join(t.root, dir))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.folders[dir] == nil {
		t.folders[dir] = make(map[string]Stamp, len(found))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil // a folder that can't be read has not been emptied
	}
	for name := range t.folders[dir] {
		if !found[name].exists {
			t.update(path.Join(dir, name), Stamp{})
		}
	}
	for name, stamp := range found {
		if name = path.Join(dir, name); t.update(name, stamp) {
			subfolders = append(subfolders, name)
		}
	}
	return subfolders
}

func list(dir string) (map[string]Stamp, error) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	found, now, fd := make(map[string]Stamp, len(names)), time.Now(), int(folder.Fd())
	for _, name := range names {
		found[name] = stampAt(fd, name, now)
	}
	return found, err
}

// update records a path's new stamp, and reports whether it is a folder to enter.
func (t *Tracker) update(name string, after Stamp) bool {
	entries, base := t.folders[path.Dir(name)], path.Base(name)
	before := entries[base]
	if before.IsDir() && !after.IsDir() {
		for entry := range t.folders[name] {
			t.update(path.Join(name, entry), Stamp{})
		}
		delete(t.folders, name)
	}
	if !before.Equal(after) || before.recent {
		t.changes = append(t.changes, Change{name, before, after})
		t.bytes += after.DiskUse() - before.DiskUse()
		if entries[base] = after; !after.exists {
			delete(entries, base)
		}
	}
	return after.IsDir() && !t.skip(name)
}
