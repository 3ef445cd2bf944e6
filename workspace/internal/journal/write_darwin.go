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
