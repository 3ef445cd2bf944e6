package journal

import (
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

func makeSpecial(root *os.Root, name string, kind uint32, device int) error {
	if kind == unix.S_IFIFO {
		return unix.Mkfifo(path.Join(root.Name(), name), 0o600)
	}
	return unix.Mknod(path.Join(root.Name(), name), kind|0o600, device)
}

// hasAttributes reports whether a file has extended attributes, such as tags, that a new file wouldn't get.
func hasAttributes(root *os.Root, name string) bool {
	var names [4096]byte
	n, err := unix.Llistxattr(path.Join(root.Name(), name), names[:])
	return err == nil && strings.ReplaceAll(string(names[:n]), "com.apple.provenance\x00", "") != ""
}

func flushesAll(*os.File) bool { return true }

// prepareFlush hands a file's data to the drive, which is all that fsync does here.
func prepareFlush(file *os.File) error { return unix.Fsync(int(file.Fd())) }

// flush empties the drive's cache, since Sync uses F_FULLFSYNC.
func (b *batch) flush() error { return b.root.Sync() }
