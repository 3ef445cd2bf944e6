package history

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

var errHeld = errors.New("another Tenon server is running it. Use that one, or wait until the turn ends")

// lock takes a log for writing. It tries for a moment, since isLocked takes the lock too.
func lock(file *os.File) error {
	for range 50 {
		if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return errHeld
}

// release closes a file. Closing alone would leave the lock with any child that is between fork and exec.
func release(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	_ = file.Close()
}

func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer release(file)
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}
