package track

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// Stamp is what lstat says about a file, a link or a folder. The zero value means that there is none.
type Stamp struct {
	Size    int64
	ModTime int64 // in nanoseconds
	Mode    fs.FileMode

	exists     bool
	linked     bool // it has other names, and a write through one of them raises no event here
	recent     bool // it was taken so soon after a write that another might leave it the same
	changeTime int64
	inode      uint64
}

// Exists reports whether there is anything at the path.
func (s Stamp) Exists() bool { return s.exists }

// IsDir reports whether it is a folder.
func (s Stamp) IsDir() bool { return s.Mode.IsDir() }

// IsLink reports whether it is a symbolic link.
func (s Stamp) IsLink() bool { return s.Mode&fs.ModeSymlink != 0 }

// IsFile reports whether it is a regular file.
func (s Stamp) IsFile() bool { return s.exists && s.Mode.IsRegular() }

// DiskUse estimates the space that it takes, in whole blocks.
func (s Stamp) DiskUse() int64 {
	const block = 4096
	if s.IsDir() {
		return block
	}
	return (s.Size + block - 1) / block * block
}

// Equal reports whether two stamps are of the same entry, unchanged.
func (s Stamp) Equal(other Stamp) bool {
	s.recent, other.recent = false, false
	return s == other
}

// stampAt stamps a name in a folder. Sockets, pipes and devices count as absent.
func stampAt(dirFD int, name string, now time.Time) Stamp {
	var stat unix.Stat_t
	if unix.Fstatat(dirFD, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return Stamp{}
	}
	stamp := Stamp{exists: true, Mode: fs.FileMode(stat.Mode) & fs.ModePerm}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		stamp.Mode |= fs.ModeDir
		return stamp // its times only repeat what its entries say
	case unix.S_IFLNK:
		stamp.Mode |= fs.ModeSymlink
	case unix.S_IFREG:
	default:
		return Stamp{}
	}
	stamp.Size, stamp.ModTime, stamp.changeTime = stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()
	stamp.inode, stamp.linked = stat.Ino, stat.Nlink > 1
	tick := 20 * time.Millisecond
	if stat.Ctim.Nsec == 0 { // a file system that counts whole seconds
		tick = 2 * time.Second
	}
	stamp.recent = now.Sub(time.Unix(0, stamp.changeTime)).Abs() < tick
	return stamp
}
