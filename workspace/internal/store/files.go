package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"tenon/workspace/internal/blob"
)

// WriteFile replaces a file in the state folder atomically. The new name is durable once its folder is synced.
func WriteFile(name string, sync bool, parts ...[]byte) error {
	file, err := os.CreateTemp(filepath.Dir(name), ".new-")
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err == nil {
			_, err = file.Write(part)
		}
	}
	if err == nil && sync {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// ReadBlob reads the blob that a folder holds under its sum, and checks it.
func ReadBlob(dir string, sum blob.Sum) (*blob.Blob, error) {
	data, err := os.ReadFile(filepath.Join(dir, sum.String()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: blob %.12s is missing", ErrDamaged, sum)
	} else if err != nil {
		return nil, err
	}
	if b := blob.Adopt(data); b.Sum() == sum {
		return b, nil
	}
	return nil, fmt.Errorf("%w: blob %.12s has changed", ErrDamaged, sum)
}

// ErrLocked means that another process, or another Workspace in this one, holds a lock.
var ErrLocked = errors.New("another Tenon holds it")

// Lock takes an flock, which the kernel releases if the process dies. It tries until ctx ends, and at least once.
// Closing the file releases it.
func Lock(ctx context.Context, name string) (*os.File, error) {
	file, err := os.OpenFile(name, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
			select {
			case <-time.After(5 * time.Millisecond):
				continue
			case <-ctx.Done():
				err = ErrLocked
			}
		}
		_ = file.Close()
		return nil, err
	}
}

// Unlock releases a lock at once. Closing alone would leave it held by a child that is between fork and exec.
func Unlock(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

// TryLock is Lock with a limit on the wait.
func TryLock(name string, patience time.Duration) (*os.File, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return Lock(ctx, name)
}
