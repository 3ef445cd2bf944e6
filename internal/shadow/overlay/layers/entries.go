//go:build linux

package layers

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tenon/internal/shadow/folders"
	"tenon/internal/system"

	"golang.org/x/sys/unix"
)

// An overlay marks a deleted entry with a whiteout, which is a character device numbered 0, and a folder that
// replaces the one below it with this attribute.
const opaqueAttribute = "user.overlay.opaque"

func makeWhiteout(path string) error {
	if err := unix.Mknod(path, unix.S_IFCHR, 0); err != nil {
		return &fs.PathError{Op: "mknod", Path: path, Err: err}
	}
	return nil
}

// isWhiteout needn't look at the number: a command can make no other device.
func isWhiteout(mode fs.FileMode) bool {
	return mode&fs.ModeCharDevice != 0
}

func isOpaque(dir string) bool {
	value := make([]byte, 1)
	_, err := unix.Lgetxattr(dir, opaqueAttribute, value)
	return err == nil && value[0] == 'y'
}

// makeFolderLike makes a folder with the mode of another, if that exists: a layer's folder hides the mode below it.
func makeFolderLike(path, model string) error {
	mode := fs.FileMode(0o755)
	if info, err := os.Lstat(model); err == nil && info.IsDir() {
		mode = info.Mode().Perm() | 0o700
	}
	return os.Mkdir(path, mode)
}

// covers reports whether a layer hides what lower ones have at a path. It follows no link.
func covers(layer, name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		layer = filepath.Join(layer, part)
		info, err := os.Lstat(layer)
		if err != nil {
			return false
		}
		if !info.IsDir() || isOpaque(layer) {
			return true
		}
	}
	return true
}

// existsIn reports whether the first of the folders that has an entry at a path has more than a whiteout.
func existsIn(dirs []string, name string) bool {
	for _, dir := range dirs {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return !isWhiteout(info.Mode())
		}
	}
	return false
}

// holdsNewFile is false for a tree in which only folders have changed, which is what a lock file that came and went
// leaves.
func holdsNewFile(path string, since time.Time) bool {
	found := false
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error { // returns no error of its own
		if _, changed := folders.Times(name); err != nil || !entry.IsDir() && !changed.Before(since) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(0, system.DetailsOf(info).ChangeTime)
}
