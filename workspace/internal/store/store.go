// Package store keeps changesets in the state folder. Each has a folder of its own:
//
//	ID/record.json   a sealed Record with the hunks, replaced atomically
//	ID/blobs/SUM     file contents and marks, named by their SHA-256
//	ID/blobs/pack-*  many blobs in one file
//	ID/lock          held with flock by the server that owns the changeset
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"tenon/internal/statefile"
	"tenon/workspace/internal/blob"
)

const (
	recordFile = "record.json"
	lockFile   = "lock"
	// holdPatience outlasts another server's glance at the lock.
	holdPatience = 300 * time.Millisecond
)

var validID = regexp.MustCompile(`^[a-z2-7]{10}$`)

// NewID returns an id for a changeset or a journal.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Store is the changesets of one project.
type Store struct{ Dir string }

func (s Store) folder(id string) string { return filepath.Join(s.Dir, "changesets", id) }
func (s Store) blobs(id string) string  { return filepath.Join(s.folder(id), "blobs") }

// IDs lists the stored changesets.
func (s Store) IDs() []string {
	entries, _ := os.ReadDir(s.folder(""))
	var ids []string
	for _, entry := range entries {
		if validID.MatchString(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// Stored is a record that has been read, with its hunks still to load.
type Stored struct {
	document
	blobs string
}

// Read reads a changeset's record. The error wraps fs.ErrNotExist, ErrDamaged or ErrNewer where one applies.
func (s Store) Read(id string) (*Stored, error) {
	if !validID.MatchString(id) {
		return nil, fs.ErrNotExist
	}
	data, err := os.ReadFile(filepath.Join(s.folder(id), recordFile))
	if err != nil {
		return nil, err
	}
	var doc document
	if err := Unseal(data, &doc); err != nil {
		return nil, err
	}
	return &Stored{doc, s.blobs(id)}, nil
}

// Held reports whether some server holds a changeset.
func (s Store) Held(id string) bool {
	return statefile.IsLocked(filepath.Join(s.folder(id), lockFile))
}

// Holding is the right to write one changeset.
type Holding struct {
	store  Store
	id     string
	lock   *statefile.Lock
	locked fs.FileInfo // the lock's file
	blobs  *blobFolder
	large  map[blob.Sum][]blob.Sum // what each large mark refers to
	base   *blob.Sum               // that of the record on disk, if this wrote it
	edited []string                // the path of each SavePart since
}

// Create makes the folder of a new changeset and holds it.
func (s Store) Create(id string) (*Holding, error) {
	if err := os.MkdirAll(s.blobs(id), 0o700); err != nil {
		return nil, err
	}
	if err := statefile.SyncFolder(s.folder("")); err != nil {
		return nil, err
	}
	return s.Hold(id)
}

// Hold takes a stored changeset. The error wraps statefile.ErrLocked if another server has it.
func (s Store) Hold(id string) (*Holding, error) {
	if !validID.MatchString(id) {
		return nil, fs.ErrNotExist
	}
	lock, err := statefile.Try(filepath.Join(s.folder(id), lockFile), statefile.Exclusive, holdPatience)
	if err != nil {
		return nil, err
	}
	h := &Holding{store: s, id: id, lock: lock, large: map[blob.Sum][]blob.Sum{}}
	h.locked, _ = os.Stat(filepath.Join(s.folder(id), lockFile)) // if it has gone already, Renew makes it again
	if h.blobs, err = openBlobs(s.blobs(id)); err != nil {
		lock.Release()
		return nil, err
	}
	return h, nil
}

// Renew makes the changeset's folder again if someone has deleted it, and reports whether it had to.
// The next Save then writes every blob of the hunks, but earlier marks are lost.
func (h *Holding) Renew() (renewed bool, err error) {
	now, lockErr := os.Stat(filepath.Join(h.store.folder(h.id), lockFile))
	_, blobsErr := os.Stat(h.store.blobs(h.id))
	if lockErr == nil && blobsErr == nil && os.SameFile(now, h.locked) {
		return false, nil
	}
	if lockErr == nil && os.SameFile(now, h.locked) {
		h.Release() // or it would wait for itself
	}
	fresh, err := h.store.Create(h.id)
	if err != nil {
		return false, err
	}
	h.Release()
	*h = *fresh
	return true, nil
}

// Release lets other servers take the changeset.
func (h *Holding) Release() { h.lock.Release() }

// Remove deletes the changeset and releases it. The record goes first, so that a crash leaves no half of one.
func (h *Holding) Remove() error {
	defer h.Release()
	if err := os.Remove(filepath.Join(h.store.folder(h.id), recordFile)); err != nil &&
		!errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(h.store.folder(h.id))
}

// SetAside moves the changeset to where nothing reads it, releases it, and returns that place.
func (h *Holding) SetAside() (string, error) {
	defer h.Release()
	return h.store.SetAside(h.store.folder(h.id), h.id)
}

// SetAside moves something damaged to where nothing reads it, and returns that place.
func (s Store) SetAside(path, name string) (string, error) {
	aside := filepath.Join(s.Dir, "damaged", fmt.Sprintf("%s-%d", name, time.Now().UnixNano()))
	if err := os.MkdirAll(filepath.Dir(aside), 0o700); err != nil {
		return "", err
	}
	return aside, os.Rename(path, aside)
}

// Usage returns the bytes that a changeset takes and when they last changed.
func (s Store) Usage(id string) (size int64, changed time.Time) {
	_ = filepath.WalkDir(s.folder(id), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			if size += info.Size(); info.ModTime().After(changed) {
				changed = info.ModTime()
			}
		}
		return nil
	})
	return size, changed
}
