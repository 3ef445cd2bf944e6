package statefile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const retryInterval = 5 * time.Millisecond

// ErrLocked means that another process, or another part of this one, holds a lock.
var ErrLocked = errors.New("another Tenon holds it")

// LockMode is a set of flags.
type LockMode int

const (
	// Exclusive keeps every other holder out.
	Exclusive LockMode = 0
	// Shared keeps only exclusive holders out.
	Shared LockMode = 1
	// Existing locks a file or a folder that is there already. Otherwise a missing file is made.
	Existing LockMode = 2
)

// Lock is a held file lock. The kernel releases it if the process dies.
type Lock struct{ file *flock.Flock }

// Acquire tries for a lock until ctx ends, and at least once.
func Acquire(ctx context.Context, name string, mode LockMode) (*Lock, error) {
	flags := os.O_CREATE | os.O_RDWR
	if mode&Existing != 0 {
		flags = os.O_RDONLY
	}
	file := flock.New(name, flock.SetFlag(flags), flock.SetPermissions(0o600))
	try := file.TryLock
	if mode&Shared != 0 {
		try = file.TryRLock
	}
	for {
		if locked, err := try(); err != nil {
			return nil, err
		} else if locked {
			return &Lock{file}, nil
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
			return nil, ErrLocked
		}
	}
}

// Try is Acquire with a limit on the wait.
func Try(name string, mode LockMode, patience time.Duration) (*Lock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return Acquire(ctx, name, mode)
}

// Release lets go at once, even if a child that is between fork and exec has the file open.
func (l *Lock) Release() {
	_ = l.file.Unlock() // fails only for a descriptor that is closed, and so holds nothing
}

// IsLocked reports whether someone holds an exclusive lock. It takes a shared one for a moment to find out.
func IsLocked(name string) bool {
	lock, err := Try(name, Shared|Existing, 0)
	if err == nil {
		lock.Release()
	}
	return errors.Is(err, ErrLocked)
}

// WithLock does work while holding the lock at name. It makes the file and its folder if need be.
func WithLock(name string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	lock, err := Acquire(context.Background(), name, Exclusive)
	if err != nil {
		return fmt.Errorf("lock %s: %w", name, err)
	}
	defer lock.Release()
	return work()
}
