package mirror

import (
	"os"

	"golang.org/x/sys/unix"
)

// clone makes a new file that shares the blocks of source, as APFS can.
func clone(source *os.File, dir *os.Root, name string) error {
	folder, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer folder.Close()
	return unix.Fclonefileat(int(source.Fd()), int(folder.Fd()), name, 0)
}
