// Package track says what changed in a tree since it last looked, ignored files and .git included.
// It asks a watcher where there is one, and otherwise walks the tree.
package track

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tenon/internal/watch"
)

// Stamp is what lstat says about an entry.
type Stamp = watch.Stamp

// Change is one path that differs from the last scan. Paths are slash-separated and relative to the tree.
type Change struct {
	Path          string
	Before, After Stamp
}

// Certain is false when the stamps are equal, and the path is listed only because a write could hide behind them.
func (c Change) Certain() bool { return !c.Before.Equal(c.After) }

// Tracker follows one tree. A scan must not overlap any other call.
type Tracker struct {
	root       string
	skip       func(path string) bool
	watcher    watch.Watcher // nil when walking
	watchEnded atomic.Bool   // it has failed during this scan
	hint       Hint          // of the scan that is running

	mu      sync.Mutex         // guards the fields below while a scan's goroutines run
	folders map[string]*folder // by path; the root is "."
	bytes   int64
	changes []Change
}

// folder is one folder as the last scan saw it.
type folder struct {
	watch.Listing
	// followed holds the names of the files of whose changes a Hint will tell.
	followed map[string]bool
}

// A Hint is what another follower of the same tree knows, which spares a walk from looking at those files again.
type Hint struct {
	// Follows reports whether a file is one that it follows, and Changed lists those that have changed, or that it has
	// stopped following, since the last scan's hint.
	Follows func(path string) bool
	Changed []string
}

// New makes a tracker that never enters the folders that skip names. With watched false, every scan is a walk.
func New(root string, watched bool, skip func(path string) bool) *Tracker {
	t := &Tracker{root: root, skip: skip, folders: map[string]*folder{}}
	if watched {
		t.watcher, _ = watch.New(root, watch.Options{Optional: true, WithGit: true}) // without one, it walks
	}
	return t
}

// Close stops watching.
func (t *Tracker) Close() {
	if t.watcher != nil {
		t.watcher.Close()
		t.watcher = nil
	}
}

func (t *Tracker) entries(dir string) map[string]Stamp {
	if known := t.folders[dir]; known != nil {
		return known.Entries
	}
	return nil
}

// Stamp is a path as the last scan saw it.
func (t *Tracker) Stamp(name string) Stamp {
	return t.entries(path.Dir(name))[path.Base(name)]
}

// Below lists everything under a folder, in no order.
func (t *Tracker) Below(dir string) []string {
	var names []string
	for name, stamp := range t.entries(dir) {
		names = append(names, path.Join(dir, name))
		if stamp.IsDir() {
			names = append(names, t.Below(path.Join(dir, name))...)
		}
	}
	return names
}

// IsEmpty reports whether a folder has no entries.
func (t *Tracker) IsEmpty(dir string) bool { return len(t.entries(dir)) == 0 }

// DiskUse is the tree's size at the last scan.
func (t *Tracker) DiskUse() int64 { return t.bytes }

// Scan returns what changed, parents before their entries. The first scan returns everything.
func (t *Tracker) Scan() []Change { return t.ScanWith(Hint{}) }

// ScanWith is Scan, at less cost if it has to walk.
func (t *Tracker) ScanWith(hint Hint) []Change {
	t.hint = hint
	for _, name := range hint.Changed {
		if known := t.folders[path.Dir(name)]; known != nil {
			delete(known.followed, path.Base(name))
		}
	}
	touched, complete := t.drain()
	if complete && len(t.folders) > 0 {
		t.revisit(touched)
		// A write through one of a file's names raises no event for the others.
		complete = !slices.ContainsFunc(t.changes, func(c Change) bool { return c.After.IsLinked() })
	}
	if !complete || len(t.folders) == 0 {
		t.walk(".")
	}
	return t.finish()
}

// ScanOnly is Scan for a caller that made every change itself. The map has the paths that it touched, with true
// for the folders that it emptied.
func (t *Tracker) ScanOnly(touched map[string]bool) {
	t.hint = Hint{}
	if reported, complete := t.drain(); len(t.folders) == 0 || !complete && t.watcher != nil {
		t.walk(".")
	} else {
		maps.Copy(touched, reported)
		t.revisit(touched)
	}
	t.finish()
}

func (t *Tracker) finish() []Change {
	if t.watchEnded.Load() {
		t.Close()
	}
	changes := t.changes
	t.changes = nil
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(changes, func(a, b Change) bool { return a.Path == b.Path })
}

// drain returns the paths that the watcher says were touched, and whether those are all.
func (t *Tracker) drain() (touched map[string]bool, complete bool) {
	if t.watcher == nil {
		return nil, false
	}
	touched = map[string]bool{}
	if t.watcher.Drain(func(name string) { touched[name] = true }) != nil {
		t.Close()
	}
	return touched, t.watcher != nil && !touched[""]
}

// revisit looks at some paths. It enters the folders among them that are new, or that the map has as true.
func (t *Tracker) revisit(names map[string]bool) {
	walked := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if name == "." || t.folders[path.Dir(name)] == nil || hasAncestor(name, walked) {
			continue
		}
		if t.update(name, watch.StampOf(filepath.Join(t.root, name))) && (names[name] || t.folders[name] == nil) {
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

// update records a path's new stamp, and reports whether it is a folder to enter.
func (t *Tracker) update(name string, after Stamp) bool {
	if name == watch.MonitorFolder {
		return false
	}
	entries, base := t.entries(path.Dir(name)), path.Base(name)
	before := entries[base]
	if before.IsDir() && !after.IsDir() {
		for entry := range t.entries(name) {
			t.update(path.Join(name, entry), Stamp{})
		}
		if delete(t.folders, name); t.watcher != nil {
			t.watcher.Remove(name)
		}
	}
	if before.MayDifferFrom(after) {
		t.changes = append(t.changes, Change{name, before, after})
		t.bytes += after.DiskUse() - before.DiskUse()
	}
	delete(t.folders[path.Dir(name)].followed, base)
	if entries[base] = after; !after.Exists() {
		delete(entries, base)
	}
	return after.IsDir() && !t.skip(name)
}
