package journal

import (
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

func makeSpecial(root *os.Root, name string, kind uint32, device int) error {
	dir, err := root.Open(path.Dir(name))
	if err != nil {
		return err
	}
	defer dir.Close()
	return unix.Mknodat(int(dir.Fd()), path.Base(name), kind|0o600, device)
}

// hasAttributes reports whether a file has extended attributes, such as an ACL, that a new file wouldn't get.
func hasAttributes(root *os.Root, name string) bool {
	var names [4096]byte
	n, err := unix.Llistxattr(path.Join(root.Name(), name), names[:])
	return err == nil && strings.ReplaceAll(string(names[:n]), "security.selinux\x00", "") != ""
}
