package mirror

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// clone makes a new file that shares the blocks of source, as Btrfs, XFS and ZFS can.
func clone(source *os.File, dir *os.Root, name string) error {
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(unix.IoctlFileClone(int(file.Fd()), int(source.Fd())), file.Close()); err != nil {
		return errors.Join(err, dir.Remove(name))
	}
	return nil
}
