package approval

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tenon/internal/statefile"
)

const answersVersion = 1

// answers is approvals.json in the state folder: all that the person has answered "always" to in one workspace.
type answers struct {
	Version int `json:"version"`
	// Commands maps the digest of a simple command and its way of running to a redacted description,
	// so that a person can find an entry to delete and no secret is stored.
	Commands map[string]string `json:"commands"`
	// Toolchain holds the build and test commands that are allowed in the copy shadow.
	Toolchain []string `json:"toolchain,omitempty"`
	Grants    []Grant  `json:"grants,omitempty"`
}

func digest(way, command string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(way+"\x00"+command)))
}

// answerFile is read afresh for each use, since another server or the person may have changed it.
type answerFile struct{ path string }

var errDamaged = errors.New("it is damaged")

// load returns no answers along with an error, so that a file which can't be read allows nothing.
func (f answerFile) load() (answers, error) {
	var stored answers
	data, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return stored, nil
	}
	if err == nil {
		if err = json.Unmarshal(data, &stored); stored.Version > answersVersion {
			err = errors.New("a newer Tenon wrote it")
		} else if err != nil || stored.Version != answersVersion {
			err = errDamaged
		}
	}
	if err != nil {
		return answers{}, fmt.Errorf("%s can't be used: %w", f.path, err)
	}
	return stored, nil
}

// update changes the file under a lock. It sets a damaged file aside, and leaves a newer one alone.
func (f answerFile) update(change func(*answers)) error {
	return statefile.WithLock(filepath.Join(filepath.Dir(f.path), "approvals.lock"), func() error {
		stored, err := f.load()
		if errors.Is(err, errDamaged) {
			err = os.Rename(f.path, f.path+".damaged")
		}
		if err != nil {
			return err
		}
		if stored.Version = answersVersion; stored.Commands == nil {
			stored.Commands = map[string]string{}
		}
		change(&stored)
		stored.Toolchain = slices.Compact(slices.Sorted(slices.Values(stored.Toolchain)))
		data, err := json.MarshalIndent(stored, "", "  ")
		if err != nil {
			return err
		}
		return statefile.Write(f.path, statefile.Synced, data, []byte("\n"))
	})
}
