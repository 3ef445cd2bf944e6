package mirror

import (
	"os"
	"path"

	"tenon/internal/shadow/copyshadow/track"
	"tenon/internal/shadow/installed"
)

// installs is a second source, which lies over the first. The zero value has nothing.
type installs struct {
	dir     string
	edition int64
	root    *os.Root
	files   *track.Tracker
	removed map[string]bool
}

func (i *installs) stamp(name string) track.Stamp {
	if i.files == nil {
		return track.Stamp{}
	}
	return i.files.Stamp(name)
}

// hides reports whether the installs have removed a path of the source, or a folder above it, or put a file there.
func (i *installs) hides(name string) bool {
	for ; name != "." && i.files != nil; name = path.Dir(name) {
		if stamp := i.stamp(name); i.removed[name] || stamp.Exists() && !stamp.IsDir() {
			return true
		}
	}
	return false
}

func (i *installs) close() {
	if i.root != nil {
		_ = i.root.Close() // it was only read
	}
}

// install takes a new layer of installs, and marks what that leaves stale.
func (m *Mirror) install(layer installed.Layer) error {
	before, next := m.installs, installs{dir: layer.Files(), edition: layer.FilesEdition, removed: map[string]bool{}}
	if next.dir == before.dir && next.edition == before.edition {
		return nil
	}
	if next.dir != "" {
		var err error
		if next.root, err = os.OpenRoot(next.dir); err != nil {
			return err
		}
		next.files = track.New(next.dir, false, func(string) bool { return false })
		next.files.Scan()
		for _, name := range layer.Removed {
			next.removed[name] = true
		}
	}
	before.close()
	m.installs = next
	for _, side := range []installs{before, next} {
		if side.files == nil {
			continue
		}
		for name := range side.removed {
			if before.removed[name] != next.removed[name] {
				m.ResetTree(name)
			}
		}
		for _, name := range side.files.Below(".") {
			if was, is := before.stamp(name), next.stamp(name); !was.Equal(is) && !is.IsDir() &&
				m.source.Stamp(name).IsDir() {
				m.ResetTree(name)
			} else if !was.Equal(is) {
				m.Reset(name)
			}
		}
	}
	return nil
}
