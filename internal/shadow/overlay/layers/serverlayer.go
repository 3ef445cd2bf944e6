//go:build linux

package layers

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"tenon/workspace"
)

// item is what a serverLayer holds at one path. A Missing one is a whiteout.
type item struct {
	workspace.Content
	modified time.Time // of a regular file
}

func (i item) equal(other item) bool {
	return i.Type == other.Type && i.Mode == other.Mode && i.modified.Equal(other.modified) &&
		bytes.Equal(i.Data, other.Data)
}

// serverLayer is a layer that only the server writes. It replaces files and never edits one, so a job's hard
// links to them keep their content.
type serverLayer struct {
	name, dir, top string
	items          map[string]item // every entry in dir
}

func newServerLayer(parent, name, top string) *serverLayer {
	return &serverLayer{name: name, dir: filepath.Join(parent, name), top: top, items: map[string]item{}}
}

// update makes the serverLayer hold the wanted items, and returns the paths of those, folders aside, that it had to
// write.
func (s *serverLayer) update(wanted map[string]item) (written []string, err error) {
	wanted = asTree(wanted)
	var stale, missing []string
	for name, held := range s.items {
		if want, ok := wanted[name]; !ok || !want.equal(held) {
			stale = append(stale, name)
		}
	}
	slices.Sort(stale)
	for _, name := range slices.Backward(stale) {
		if err := os.Remove(filepath.Join(s.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		delete(s.items, name)
	}
	for name := range wanted {
		if _, held := s.items[name]; !held {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	for _, name := range missing {
		if err := s.write(s.dir, name, wanted[name]); err != nil {
			_ = os.Remove(filepath.Join(s.dir, name)) // so that the next update can try again
			return nil, err
		}
		if s.items[name] = wanted[name]; wanted[name].Type != workspace.Dir {
			written = append(written, name)
		}
	}
	return written, nil
}

// asTree leaves out what lies under a whiteout or a file, and adds the folders above the rest.
func asTree(items map[string]item) map[string]item {
	folder := item{Content: workspace.Content{Type: workspace.Dir}}
	tree := make(map[string]item, len(items))
	for name, next := range items {
		if next.Type == workspace.Dir {
			next = folder
		}
		if isUnderReplacedFolder(items, name) {
			continue
		}
		tree[name] = next
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			tree[dir] = folder
		}
	}
	return tree
}

func isUnderReplacedFolder(items map[string]item, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if above, ok := items[dir]; ok && above.Type != workspace.Dir {
			return true
		}
	}
	return false
}

func (s *serverLayer) write(dir, name string, next item) error {
	target := filepath.Join(dir, name)
	switch next.Type {
	case workspace.Missing:
		return makeWhiteout(target)
	case workspace.Dir:
		return makeFolderLike(target, filepath.Join(s.top, name))
	case workspace.Symlink:
		return os.Symlink(string(next.Data), target)
	}
	if err := os.WriteFile(target, next.Data, 0o600); err != nil {
		return err
	}
	return errors.Join(os.Chmod(target, next.Mode), os.Chtimes(target, next.modified, next.modified))
}

// linkInto fills an empty folder with the serverLayer as it is now.
func (s *serverLayer) linkInto(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(s.items)) {
		held := s.items[name]
		if held.Type == workspace.Regular && os.Link(filepath.Join(s.dir, name), filepath.Join(dir, name)) == nil {
			continue
		}
		if err := s.write(dir, name, held); err != nil {
			return err
		}
	}
	return nil
}
