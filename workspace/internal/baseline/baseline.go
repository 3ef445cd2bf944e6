// Package baseline saves a project's unignored files before a live run, so that the run can be undone.
// The copies are blobs in one folder, shared by every server on the project. They aren't synced, but are
// checked when read.
package baseline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tenon/internal/statefile"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/filetable"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/store"
)

const (
	maxFileBytes  = layer.MaxTextBytes
	maxTotalBytes = 1 << 30
	// spareFor keeps copies that another server's running command may still need.
	spareFor = 24 * time.Hour
)

// Keeper makes baselines, each by updating the one before.
type Keeper struct {
	Dir    string // of the copies
	RunDir string // see Run
	Disk   *layer.Disk

	mu   sync.Mutex // guards last, and is held while the next is made
	last *Baseline

	runs runs
}

// Baseline is the project's files at one moment.
type Baseline struct {
	keeper  *Keeper
	files   *filetable.Snapshot // nil in one that was read back after a crash, whose saved has the folders too
	saved   map[string]savedFile
	unsaved map[string]bool
	bytes   int64
}

type savedFile struct {
	store.Node
	size int64
}

// Save copies the files that have changed since the last baseline.
func (k *Keeper) Save(ctx context.Context, files *filetable.Snapshot) (*Baseline, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, err := os.Stat(k.Dir); err != nil {
		k.last = nil // its copies have been deleted
	}
	if err := os.MkdirAll(k.Dir, 0o700); err != nil {
		return nil, err
	}
	b := &Baseline{keeper: k, files: files, saved: map[string]savedFile{}, unsaved: map[string]bool{}}
	var stale []string
	if k.last == nil {
		stale = files.Since(nil)
	} else {
		b.saved, b.bytes = maps.Clone(k.last.saved), k.last.bytes
		stale = slices.AppendSeq(files.Since(k.last.files), maps.Keys(k.last.unsaved))
	}
	for _, name := range stale {
		b.bytes -= b.saved[name].size
		delete(b.saved, name)
	}
	entries := make([]*filetable.Entry, 0, len(stale))
	for _, name := range stale {
		if entry := files.Lookup(name); entry != nil && !entry.Mode.IsDir() {
			entries = append(entries, entry)
		}
	}
	// Small files first, so that the cap costs the fewest.
	slices.SortFunc(entries, func(a, b *filetable.Entry) int { return int(a.Size - b.Size) })
	for _, entry := range entries {
		if err := errors.Join(ctx.Err(), b.save(entry)); err != nil {
			return nil, err
		}
	}
	if k.last == nil {
		b.sweep()
	}
	k.last = b
	return b, nil
}

func (b *Baseline) save(entry *filetable.Entry) error {
	if _, done := b.saved[entry.Path]; done {
		return nil
	}
	node := layer.Nothing
	if entry.Size <= maxFileBytes && b.bytes+entry.Size <= maxTotalBytes {
		node = b.keeper.Disk.Read(entry.Path)
	}
	if node.Data == nil {
		b.unsaved[entry.Path] = true
		return nil
	}
	b.saved[entry.Path], b.bytes = savedFile{store.Blobs{}.Node(node), entry.Size}, b.bytes+entry.Size
	copied := filepath.Join(b.keeper.Dir, node.Data.Sum().String())
	if info, err := os.Stat(copied); err == nil && info.Size() == int64(len(node.Data.Data)) {
		return nil
	}
	return statefile.Write(copied, statefile.Unsynced, node.Data.Bytes())
}

// sweep removes old copies that the baseline doesn't use.
func (b *Baseline) sweep() {
	used := map[string]bool{}
	for _, file := range b.saved {
		used[file.Data.String()] = true
	}
	copies, _ := os.ReadDir(b.keeper.Dir)
	for _, entry := range copies {
		if used[entry.Name()] {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > spareFor {
			_ = os.Remove(filepath.Join(b.keeper.Dir, entry.Name()))
		}
	}
}

// Change is a file that differs from the baseline.
type Change struct {
	Path          string
	Before, After *layer.Node
}

// Difference is what has happened since a baseline.
type Difference struct {
	Changes []Change
	Folders store.Apply
	Lost    []string // "path: why", for changes that can't be undone
	Spared  []string // files in which some or all of the change is the person's, and is left out of Changes
}

// Compare finds what differs in a later snapshot.
func (b *Baseline) Compare(files *filetable.Snapshot) Difference {
	return b.compare(files.Since(b.files), b.unwatched(), nil)
}

// unwatched lists the ignored and private paths, of which nothing was saved.
func (b *Baseline) unwatched() (names []string) {
	for _, entry := range append(b.files.IgnoredRoots(), b.files.Private()...) {
		names = append(names, entry.Path)
	}
	return names
}

// compare finds what differs at some paths, apart from the person's own edits.
func (b *Baseline) compare(names, unwatched []string, own map[string]*ownEdits) Difference {
	var d Difference
	roots := map[string]bool{}
	for _, name := range unwatched {
		roots[name] = true
	}
	for _, name := range names {
		// What a change of the ignore rules reveals was there all along, and undo must not delete it.
		if under(name, roots) {
			continue
		}
		before, err := b.node(name)
		after := b.keeper.Disk.Read(name)
		if err = errors.Join(err, after.Err); err != nil {
			d.Lost = append(d.Lost, fmt.Sprintf("%s: %v", name, err))
			continue
		}
		if edited := own[name].madeTo(before); !edited.Same(before) {
			before, d.Spared = edited, append(d.Spared, name)
		}
		if before.Type == layer.Dir && after.Type != layer.Dir {
			d.Folders.Removed = append(d.Folders.Removed, store.Folder{Path: store.Raw(name), Mode: before.Mode})
		} else if after.Type == layer.Dir && before.Type != layer.Dir {
			d.Folders.Made = append(d.Folders.Made, store.Raw(name))
		}
		if before, after = fileOnly(before), fileOnly(after); !before.Same(after) {
			d.Changes = append(d.Changes, Change{name, before, after})
		}
	}
	return d
}

func under(name string, roots map[string]bool) bool {
	for ; name != "."; name = path.Dir(name) {
		if roots[name] {
			return true
		}
	}
	return false
}

func fileOnly(node *layer.Node) *layer.Node {
	if node.Type == layer.Dir {
		return layer.Nothing
	}
	return node
}

func (b *Baseline) node(name string) (*layer.Node, error) {
	if b.unsaved[name] {
		return nil, fmt.Errorf("it wasn't saved first (the limits are %d MiB a file and %d MiB in all)",
			maxFileBytes>>20, maxTotalBytes>>20)
	}
	if b.files != nil {
		if entry := b.files.Lookup(name); entry != nil && entry.Mode.IsDir() {
			return &layer.Node{Type: layer.Dir, Mode: entry.Mode & layer.ModeBits}, nil
		}
	}
	loader := store.Loader{Legacy: b.keeper.Disk.Encoding(), Read: func(sum blob.Sum) (*blob.Blob, error) {
		return store.ReadBlob(b.keeper.Dir, sum)
	}}
	node := loader.Node(b.saved[name].Node)
	if loader.Err != nil {
		return nil, fmt.Errorf("its saved copy can't be used: %w", loader.Err)
	}
	return node, nil
}
