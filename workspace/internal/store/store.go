// Package store keeps changesets in the state folder. Each has a folder of its own:
//
//	ID/record.json   a sealed Record with the hunks, replaced atomically
//	ID/blobs/SUM     file contents and marks, named by their SHA-256
//	ID/lock          held with flock by the server that owns the changeset
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tenon/internal/statefile"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/staging"
)

const (
	recordFile = "record.json"
	lockFile   = "lock"
	// holdPatience outlasts another server's glance at the lock.
	holdPatience = 300 * time.Millisecond
	// parallelWrites lets the file system commit many syncs together.
	parallelWrites = 16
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
	Record
	state storedState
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
	return &Stored{doc.Record, doc.State, s.blobs(id)}, nil
}

// Load reads the hunks.
func (s *Stored) Load(legacy string) (*staging.State, error) { return load(s.blobs, s.state, legacy) }

func load(blobs string, stored storedState, legacy string) (*staging.State, error) {
	loader := Loader{Legacy: legacy, Read: func(sum blob.Sum) (*blob.Blob, error) { return ReadBlob(blobs, sum) }}
	state := loader.state(stored)
	return state, loader.Err
}

// Held reports whether some server holds a changeset.
func (s Store) Held(id string) bool {
	return statefile.IsLocked(filepath.Join(s.folder(id), lockFile))
}

// Holding is the right to write one changeset.
type Holding struct {
	store   Store
	id      string
	lock    *statefile.Lock
	locked  fs.FileInfo // the lock's file
	written map[blob.Sum]bool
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
	h := &Holding{store: s, id: id, lock: lock, written: map[blob.Sum]bool{}}
	h.locked, _ = os.Stat(filepath.Join(s.folder(id), lockFile)) // if it has gone already, Renew makes it again
	entries, _ := os.ReadDir(s.blobs(id))
	for _, entry := range entries {
		var sum blob.Sum
		if sum.UnmarshalText([]byte(entry.Name())) == nil {
			h.written[sum] = true
		} else {
			_ = os.Remove(filepath.Join(s.blobs(id), entry.Name())) // left by a crash
		}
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

// Save replaces the record durably, and then removes the blobs that it no longer needs.
func (h *Holding) Save(record Record, state *staging.State) error {
	needed := Blobs{}
	data, err := Seal(document{record, needed.state(state)})
	if err != nil {
		return err
	}
	if err := h.write(needed); err != nil {
		return err
	}
	folder := h.store.folder(h.id)
	if err := statefile.Write(filepath.Join(folder, recordFile), statefile.Synced, data); err != nil {
		return err
	}
	if err := statefile.SyncFolder(folder); err != nil {
		return err
	}
	for _, mark := range record.marks() {
		for _, sum := range append(slices.Clip(mark.Blobs), mark.Sum) {
			needed[sum] = nil
		}
	}
	for sum := range h.written {
		if _, ok := needed[sum]; !ok && os.Remove(filepath.Join(h.store.blobs(h.id), sum.String())) == nil {
			delete(h.written, sum)
		}
	}
	return nil
}

func (h *Holding) write(blobs Blobs) error {
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	dir, fresh := h.store.blobs(h.id), false
	for sum, b := range blobs {
		if !h.written[sum] {
			fresh = true
			group.Go(func() error { return statefile.Write(filepath.Join(dir, sum.String()), statefile.Synced, b.Bytes()) })
		}
	}
	if err := group.Wait(); err != nil || !fresh {
		return err
	}
	for sum := range blobs {
		h.written[sum] = true
	}
	return statefile.SyncFolder(dir)
}

// SaveMark stores a state, and any other blobs given. They last if the next record that is saved lists the mark.
func (h *Holding) SaveMark(state *staging.State, others ...*blob.Blob) (Mark, error) {
	blobs := Blobs{}
	for _, other := range others {
		blobs.add(other)
	}
	data, err := Seal(blobs.state(state))
	if err != nil {
		return Mark{}, err
	}
	mark := Mark{Blobs: slices.Collect(maps.Keys(blobs))}
	mark.Sum = blobs.add(blob.Adopt(data))
	return mark, h.write(blobs)
}

// Blob reads one of the changeset's blobs.
func (h *Holding) Blob(sum blob.Sum) (*blob.Blob, error) { return ReadBlob(h.store.blobs(h.id), sum) }

// LoadMark reads the state that SaveMark stored.
func (h *Holding) LoadMark(mark Mark, legacy string) (*staging.State, error) {
	data, err := ReadBlob(h.store.blobs(h.id), mark.Sum)
	if err != nil {
		return nil, err
	}
	var stored storedState
	if err := Unseal(data.Bytes(), &stored); err != nil {
		return nil, err
	}
	return load(h.store.blobs(h.id), stored, legacy)
}

// Remove deletes the changeset and releases it. The record goes first, so that a crash leaves no half of one.
func (h *Holding) Remove() error {
	defer h.Release()
	if err := os.Remove(filepath.Join(h.store.folder(h.id), recordFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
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
