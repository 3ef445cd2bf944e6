//go:build unix

// Package filetable keeps a list of the files under a folder up to date, and hands out snapshots of it.
//
// Paths are slash-separated and relative to the folder, which is itself "".
package filetable

import (
	"io/fs"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A Stamp is what lstat says about a file. No program can set the change time, so a file
// whose stamp was settled when it was read, and is still the same, has the same content.
type Stamp struct {
	Size       int64
	ModTime    int64 // nanoseconds since 1970
	ChangeTime int64
	Inode      uint64
}

// Settled reports whether any write after the given time must alter the stamp. One that comes within
// the same tick of the file system's clock as the last might not.
func (s Stamp) Settled(at time.Time) bool {
	tick := 20 * time.Millisecond
	if s.ChangeTime%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second // a file system that counts in whole seconds, or nearly
	}
	return s.ChangeTime < at.Add(-tick).UnixNano()
}

// sameWrite leaves the change time aside, since a link made to the file moves it and raises no event.
func (s Stamp) sameWrite(other Stamp) bool {
	s.ChangeTime = other.ChangeTime
	return s == other
}

// An Entry is a regular file, a symbolic link or a folder. It never changes: when the
// file does, later snapshots hold a new Entry, so two that are one pointer have one content.
type Entry struct {
	Path  string
	Mode  fs.FileMode
	Stamp // zero for a folder

	class  class
	linked bool // it has other names, and writes through those raise no event for this one

	// unsettled is guarded by the table's lock. It says that the stamp doesn't vouch for the content.
	unsettled bool
	term      atomic.Pointer[sum]
}

// class says which of a snapshot's lists holds an entry.
type class uint8

const (
	visible class = iota
	ignored
	private
	classes
)

// newEntry returns nil for a device, socket or pipe.
func newEntry(path string, stat *unix.Stat_t, observed time.Time) *Entry {
	entry := &Entry{Path: path, Mode: fs.FileMode(stat.Mode & 0o777)}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		entry.Mode |= fs.ModeDir
		return entry
	case unix.S_IFLNK:
		entry.Mode |= fs.ModeSymlink
	case unix.S_IFREG:
		entry.linked = stat.Nlink > 1
	default:
		return nil
	}
	entry.Stamp = stampOf(stat)
	entry.unsettled = !entry.Settled(observed)
	return entry
}

func stampOf(stat *unix.Stat_t) Stamp {
	return Stamp{Size: stat.Size, ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino}
}

// split returns the folder that holds path, and its name there.
func split(path string) (dir, name string) {
	slash := strings.LastIndexByte(path, '/')
	return path[:max(slash, 0)], path[slash+1:]
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

func byPath(a, b *Entry) int { return strings.Compare(a.Path, b.Path) }
