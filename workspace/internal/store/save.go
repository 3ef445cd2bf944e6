package store

import (
	"maps"
	"path/filepath"
	"slices"

	"tenon/internal/statefile"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/staging"
)

const (
	// mostInline is the most files whose hunks a record holds itself, and the most blobs that it lists for a mark.
	mostInline = 100
	// mostPartialSaves bounds how far a record departs from its base, and how many unused blobs wait for removal.
	mostPartialSaves = 64
)

// Save replaces the record durably, and then removes the blobs that it no longer needs.
func (h *Holding) Save(record Record, state *staging.State) error {
	doc, blobs := document{Record: record}, Blobs{}
	doc.State = blobs.state(state)
	if len(doc.State.Texts)+len(doc.State.Swaps) > mostInline {
		data, err := Seal(doc.State)
		if err != nil {
			return err
		}
		doc.State, doc.Base = storedState{IDs: state.IDs}, new(blobs.add(blob.Adopt(data)))
	}
	h.base = nil // after a failure, either record may be the one on disk
	if err := h.write(doc, blobs); err != nil {
		return err
	}
	h.base, h.edited = doc.Base, nil
	needed := slices.Collect(maps.Keys(blobs))
	for _, mark := range record.marks() {
		more, err := h.blobsOf(mark)
		if err != nil {
			return nil // nothing is removed while it is unknown what is needed
		}
		needed = append(needed, more...)
	}
	h.blobs.keepOnly(needed)
	return nil
}

// SavePart is Save for when only one path's hunks have changed since the last save, as staging.Part has them.
// Its cost doesn't grow with the state.
func (h *Holding) SavePart(record Record, state *staging.State, name string) error {
	if h.base == nil || len(h.edited) >= mostPartialSaves {
		return h.Save(record, state)
	}
	h.edited = append(h.edited, name)
	names, blobs := slices.Compact(slices.Sorted(slices.Values(h.edited))), Blobs{}
	err := h.write(document{record, blobs.state(state.Part(names...)), h.base, Convert[Raw](names)}, blobs)
	if err != nil {
		h.base = nil
	}
	return err
}

func (h *Holding) write(doc document, blobs Blobs) error {
	if err := h.blobs.write(blobs); err != nil {
		return err
	}
	// A small changeset stays readable by the first release.
	version := 1
	if doc.Base != nil || h.blobs.hasPack() || slices.ContainsFunc(doc.marks(), func(m Mark) bool { return m.Large }) {
		version = 2
	}
	data, err := sealAs(version, doc)
	if err != nil {
		return err
	}
	folder := h.store.folder(h.id)
	if err := statefile.Write(filepath.Join(folder, recordFile), statefile.Synced, data); err != nil {
		return err
	}
	return statefile.SyncFolder(folder)
}

// SaveMark stores a state, and any other blobs given. They last if the next record that is saved lists the mark.
func (h *Holding) SaveMark(state *staging.State, others ...*blob.Blob) (Mark, error) {
	blobs := Blobs{}
	data, err := Seal(blobs.state(state))
	if err != nil {
		return Mark{}, err
	}
	mark := Mark{Large: len(blobs) > mostInline}
	if !mark.Large {
		mark.Blobs = slices.Collect(maps.Keys(blobs))
	}
	for _, other := range others {
		mark.Blobs = append(mark.Blobs, blobs.add(other))
	}
	mark.Sum = blobs.add(blob.Adopt(data))
	return mark, h.blobs.write(blobs)
}

// blobsOf lists all that a mark needs.
func (h *Holding) blobsOf(mark Mark) ([]blob.Sum, error) {
	if _, known := h.large[mark.Sum]; mark.Large && !known {
		stored, err := h.blobs.readState(mark.Sum)
		if err != nil {
			return nil, err
		}
		h.large[mark.Sum] = stored.sums()
	}
	return slices.Concat(h.large[mark.Sum], mark.Blobs, []blob.Sum{mark.Sum}), nil
}

// Blob reads one of the changeset's blobs.
func (h *Holding) Blob(sum blob.Sum) (*blob.Blob, error) { return h.blobs.read(sum) }

// LoadMark reads the state that SaveMark stored.
func (h *Holding) LoadMark(mark Mark, legacy string) (*staging.State, error) {
	stored, err := h.blobs.readState(mark.Sum)
	if err != nil {
		return nil, err
	}
	return h.blobs.load(stored, legacy)
}

// Load reads the hunks.
func (s *Stored) Load(legacy string) (*staging.State, error) {
	blobs, err := openBlobs(s.blobs)
	if err != nil {
		return nil, err
	}
	stored := s.State
	if s.Base != nil {
		base, err := blobs.readState(*s.Base)
		if err != nil {
			return nil, err
		}
		base.Texts = slices.DeleteFunc(base.Texts, func(t storedText) bool { return slices.Contains(s.Edited, t.Path) })
		base.Swaps = slices.DeleteFunc(base.Swaps, func(w storedSwap) bool { return slices.Contains(s.Edited, w.Path) })
		stored.Texts, stored.Swaps = append(base.Texts, stored.Texts...), append(base.Swaps, stored.Swaps...)
	}
	return blobs.load(stored, legacy)
}

func (f *blobFolder) readState(sum blob.Sum) (stored storedState, err error) {
	data, err := f.read(sum)
	if err != nil {
		return stored, err
	}
	err = Unseal(data.Bytes(), &stored)
	return stored, err
}

func (f *blobFolder) load(stored storedState, legacy string) (*staging.State, error) {
	loader := Loader{Legacy: legacy, Read: f.read}
	state := loader.state(stored)
	return state, loader.Err
}
