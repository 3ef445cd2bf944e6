package watch

import (
	"io/fs"
)

// Stamp is what lstat says about a file, a link or a folder. The zero value means that there is none.
type Stamp struct {
	Size    int64
	ModTime int64 // in nanoseconds
	Mode    fs.FileMode

	exists     bool
	linked     bool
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

// MayDifferFrom is false only if the entry is sure to be as it was when this stamp was taken.
func (s Stamp) MayDifferFrom(later Stamp) bool { return s.recent || !s.Equal(later) }

// IsLinked reports whether the file has other names. A write through one of those raises no event for this one.
func (s Stamp) IsLinked() bool { return s.linked }
