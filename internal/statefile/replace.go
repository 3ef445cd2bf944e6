// Package statefile writes and locks files in the state folder, which several servers may share.
package statefile

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Durability says whether a write must survive a power cut.
type Durability bool

const (
	// Synced content is on the disk before it takes its name. The name is durable once its folder is synced.
	Synced Durability = true
	// Unsynced is for what can be made again, or is checked when it is read.
	Unsynced Durability = false
)

// Write replaces a file with the parts, atomically.
func Write(name string, durability Durability, parts ...[]byte) error {
	return Replace(name, durability, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, min(len(parts), 64)<<12) // there may be thousands of small parts
		for _, part := range parts {
			_, _ = buffered.Write(part) // Flush returns the first error
		}
		return buffered.Flush()
	})
}

// Replace replaces a file with what write writes, atomically. Only its owner can read the new file.
// A crash can leave a file whose name starts with ".new-" beside it.
func Replace(name string, durability Durability, write func(io.Writer) error) (err error) {
	file, err := os.CreateTemp(filepath.Dir(name), ".new-")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.Remove(file.Name())
		}
	}()
	if err = write(file); err == nil && durability == Synced {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
