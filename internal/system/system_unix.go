//go:build unix

// Package system holds the small system calls that Go has no portable form of, so that their callers need no build tag.
package system

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// OnlyFolder is a flag that makes opening anything but a folder fail.
const OnlyFolder = syscall.O_DIRECTORY

// Umask can only be read by setting it, which is safe before any file is made.
var Umask = func() fs.FileMode {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return fs.FileMode(mask)
}()

// Details are what an fs.FileInfo leaves out.
type Details struct {
	Device, Inode uint64
	User, Group   int
	// Linked says that the file has another name.
	Linked bool
	// ChangeTime is when anything about the file last changed, in nanoseconds.
	ChangeTime int64
	// Type and SpecialDevice are what mknod needs to make a special file again.
	Type          uint32
	SpecialDevice int64
}

// DetailsOf takes what the os package has returned.
//
//nolint:unconvert // the fields' types differ between systems
func DetailsOf(info fs.FileInfo) Details {
	stat := info.Sys().(*syscall.Stat_t)
	return Details{
		Device: uint64(stat.Dev), Inode: stat.Ino, User: int(stat.Uid), Group: int(stat.Gid), Linked: stat.Nlink > 1,
		ChangeTime: changeTime(stat), Type: uint32(stat.Mode) & syscall.S_IFMT, SpecialDevice: int64(stat.Rdev),
	}
}

// Writable reports whether this process may write to a path.
func Writable(name string) bool { return unix.Access(name, unix.W_OK) == nil }

// Allocate returns zeroed memory that the garbage collector neither counts nor frees. It is for filling at once.
func Allocate(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|allPagesAtOnce)
}

// Free gives back what Allocate returned.
func Free(memory []byte) { _ = unix.Munmap(memory) }
