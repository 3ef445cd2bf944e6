package pathstest

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/fuse/nodefs"
	"github.com/hanwen/go-fuse/v2/fuse/pathfs"
	"golang.org/x/text/unicode/norm"
)

// lenient passes each call on to a strict file system, with the names as that has them.
type lenient struct {
	pathfs.FileSystem
	backing string
}

func (l lenient) stored(name string) (stored string) {
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := os.ReadDir(filepath.Join(l.backing, stored))
		for _, entry := range entries {
			if strings.EqualFold(norm.NFD.String(entry.Name()), norm.NFD.String(part)) {
				part = entry.Name()
			}
		}
		stored = filepath.Join(stored, part)
	}
	return stored
}

func (l lenient) Rename(from, to string, c *fuse.Context) fuse.Status {
	from, stored := l.stored(from), l.stored(to)
	if stored == from {
		stored = filepath.Join(filepath.Dir(stored), filepath.Base(to))
	}
	return l.FileSystem.Rename(from, stored, c)
}

func (l lenient) Symlink(target, name string, c *fuse.Context) fuse.Status {
	return l.FileSystem.Symlink(target, l.stored(name), c)
}

func (l lenient) Link(from, to string, c *fuse.Context) fuse.Status {
	return l.FileSystem.Link(l.stored(from), l.stored(to), c)
}

func (l lenient) GetAttr(name string, c *fuse.Context) (*fuse.Attr, fuse.Status) {
	return l.FileSystem.GetAttr(l.stored(name), c)
}

func (l lenient) Access(name string, mode uint32, c *fuse.Context) fuse.Status {
	return l.FileSystem.Access(l.stored(name), mode, c)
}

func (l lenient) Chmod(name string, mode uint32, c *fuse.Context) fuse.Status {
	return l.FileSystem.Chmod(l.stored(name), mode, c)
}

func (l lenient) Chown(name string, uid, gid uint32, c *fuse.Context) fuse.Status {
	return l.FileSystem.Chown(l.stored(name), uid, gid, c)
}

func (l lenient) Utimens(name string, atime, mtime *time.Time, c *fuse.Context) fuse.Status {
	return l.FileSystem.Utimens(l.stored(name), atime, mtime, c)
}

func (l lenient) Truncate(name string, size uint64, c *fuse.Context) fuse.Status {
	return l.FileSystem.Truncate(l.stored(name), size, c)
}

func (l lenient) Mkdir(name string, mode uint32, c *fuse.Context) fuse.Status {
	return l.FileSystem.Mkdir(l.stored(name), mode, c)
}

func (l lenient) Rmdir(name string, c *fuse.Context) fuse.Status {
	return l.FileSystem.Rmdir(l.stored(name), c)
}

func (l lenient) Unlink(name string, c *fuse.Context) fuse.Status {
	return l.FileSystem.Unlink(l.stored(name), c)
}

func (l lenient) Open(name string, flags uint32, c *fuse.Context) (nodefs.File, fuse.Status) {
	return l.FileSystem.Open(l.stored(name), flags, c)
}

func (l lenient) Create(name string, flags, mode uint32, c *fuse.Context) (nodefs.File, fuse.Status) {
	return l.FileSystem.Create(l.stored(name), flags, mode, c)
}

func (l lenient) OpenDir(name string, c *fuse.Context) ([]fuse.DirEntry, fuse.Status) {
	return l.FileSystem.OpenDir(l.stored(name), c)
}

func (l lenient) Readlink(name string, c *fuse.Context) (string, fuse.Status) {
	return l.FileSystem.Readlink(l.stored(name), c)
}

func (l lenient) GetXAttr(name string, attribute string, c *fuse.Context) ([]byte, fuse.Status) {
	return l.FileSystem.GetXAttr(l.stored(name), attribute, c)
}

func (l lenient) ListXAttr(name string, c *fuse.Context) ([]string, fuse.Status) {
	return l.FileSystem.ListXAttr(l.stored(name), c)
}
