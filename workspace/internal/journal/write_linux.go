package journal

import (
	"os"
	"path"
	"slices"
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

// flushesAll is true of local file systems. FUSE and some network ones let syncfs succeed without doing anything.
func flushesAll(dir *os.File) bool {
	var stat unix.Statfs_t
	local := []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC}
	return unix.Fstatfs(int(dir.Fd()), &stat) == nil && slices.Contains(local, uint32(stat.Type))
}

func prepareFlush(*os.File) error { return nil }

func (b *batch) flush() error { return os.NewSyscallError("syncfs", unix.Syncfs(int(b.root.Fd()))) }
