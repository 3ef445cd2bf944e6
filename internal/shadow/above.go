package shadow

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tenon/workspace"
)

// surroundings remembers the folders of the repository outside the root, which no watcher covers. A folder is
// read again only when its modification time has changed.
type surroundings struct {
	mu      sync.Mutex
	folders map[string]listing
}

type listing struct {
	modified   time.Time
	subfolders []string
	files      []string
}

// PrivateAbove lists the private files that are under the top but not under the root, such as a monorepo's own
// .env. Their paths are relative to the root. Dependency folders aren't looked into.
func (l *Layout) PrivateAbove() (private []*workspace.DiskEntry) {
	if l.Top == l.Root {
		return nil
	}
	l.above.mu.Lock()
	defer l.above.mu.Unlock()
	known := l.above.folders
	l.above.folders = make(map[string]listing, len(known))
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		folder := l.list(queue[0], known[queue[0]])
		l.above.folders[queue[0]] = folder
		queue = append(queue, folder.subfolders...)
		for _, name := range folder.files {
			private = append(private, &workspace.DiskEntry{Path: l.fromRootUpwards(name)})
		}
	}
	return private
}

func (l *Layout) list(dir string, known listing) listing {
	info, err := os.Lstat(filepath.Join(l.Top, dir))
	if err != nil || !info.IsDir() {
		return listing{}
	}
	if info.ModTime().Equal(known.modified) {
		return known
	}
	var fresh listing
	if time.Since(info.ModTime()) > 2*time.Second { // or another change could leave the time as it is
		fresh.modified = info.ModTime()
	}
	entries, _ := os.ReadDir(filepath.Join(l.Top, dir)) // a command couldn't list it either
	for _, entry := range slices.DeleteFunc(entries, isNotWorthEntering) {
		switch name := path.Join(dir, entry.Name()); {
		case name == l.prefix:
		case entry.IsDir():
			fresh.subfolders = append(fresh.subfolders, name)
		case l.Workspace.Private(name):
			fresh.files = append(fresh.files, name)
		}
	}
	return fresh
}

func isNotWorthEntering(entry fs.DirEntry) bool {
	return entry.IsDir() && (entry.Name() == ".git" || IsDependencyName(entry.Name()))
}

// fromRootUpwards spells a path that is relative to the top as the root would, with "..".
func (l *Layout) fromRootUpwards(name string) string {
	relative, _ := filepath.Rel(l.prefix, name) // both are relative, and neither has ".."
	return relative
}
