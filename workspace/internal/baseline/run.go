package baseline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"tenon/internal/statefile"
	"tenon/workspace/internal/filetable"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/store"
)

// A running command has two files in the keeper's RunDir, so that the next server can finish its record after a crash:
//
//	ID.json   a sealed listing of the baseline
//	ID.lock   held with flock, and touched twice a second, so that its time says when the server died
const (
	touchInterval = 500 * time.Millisecond
	// lateWrites is how long a command may go on writing after its server last touched the lock.
	lateWrites = 3 * time.Second
)

type listing struct {
	Title     string      `json:"title"`
	Entries   []listed    `json:"entries"`
	Unwatched []store.Raw `json:"unwatched,omitempty"`
}

type listed struct {
	Path    store.Raw `json:"path"`
	Changed int64     `json:"changed"`
	// Node has no type if the file wasn't saved.
	store.Node
}

// Run is a baseline whose command is running.
type Run struct {
	*Baseline
	own map[string]*ownEdits
	// End says that the command is over, and that its changes are recorded or never will be.
	End func()
}

// Start is Save for a command that is about to run.
func (k *Keeper) Start(ctx context.Context, files *filetable.Snapshot, title string) (*Run, error) {
	b, err := k.Save(ctx, files)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(k.RunDir, 0o700); err != nil {
		return nil, err
	}
	name := filepath.Join(k.RunDir, store.NewID())
	lock, err := statefile.Try(name+".lock", statefile.Exclusive, time.Second)
	if err != nil {
		return nil, err
	}
	run, ended := &Run{Baseline: b, own: map[string]*ownEdits{}}, make(chan struct{})
	run.End = sync.OnceFunc(func() {
		close(ended)
		forget(name, lock)
		k.runs.mu.Lock()
		defer k.runs.mu.Unlock()
		k.runs.open = slices.DeleteFunc(k.runs.open, func(other *Run) bool { return other == run })
	})
	if err := b.list(name+".json", title); err != nil {
		run.End()
		return nil, err
	}
	go touchUntil(ended, name+".lock")
	k.runs.mu.Lock()
	defer k.runs.mu.Unlock()
	k.runs.open = append(k.runs.open, run)
	return run, nil
}

func touchUntil(ended <-chan struct{}, file string) {
	for {
		_ = os.Chtimes(file, time.Now(), time.Now()) // without it, less can be undone after a crash
		select {
		case <-ended:
			return
		case <-time.After(touchInterval):
		}
	}
}

func forget(name string, lock *statefile.Lock) {
	_ = os.Remove(name + ".json")
	_ = os.Remove(name + ".lock")
	lock.Release()
}

func (b *Baseline) list(file, title string) error {
	all := listing{Title: title, Unwatched: store.Convert[store.Raw](b.unwatched())}
	for entry := range b.files.All() {
		node := b.saved[entry.Path].Node
		if entry.Mode.IsDir() {
			node = store.Node{Type: layer.Dir, Mode: entry.Mode & layer.ModeBits}
		}
		all.Entries = append(all.Entries, listed{store.Raw(entry.Path), entry.ChangeTime, node})
	}
	data, err := store.Seal(all)
	if err != nil {
		return err
	}
	return statefile.Write(file, statefile.Unsynced, data)
}

// Compare finds what the command has changed, which is what differs in a later snapshot less the person's edits.
func (r *Run) Compare(files *filetable.Snapshot) Difference {
	r.keeper.runs.mu.Lock()
	own := map[string]*ownEdits{}
	for name, edits := range r.own {
		own[name] = new(*edits)
	}
	r.keeper.runs.mu.Unlock()
	return r.compare(files.Since(r.files), r.unwatched(), own)
}

type (
	lister   func() (*filetable.Snapshot, error)
	recorder func(title string, d Difference) error
)

// Recover hands record what each command changed whose server died under it, and then forgets the command.
// list is called only if there is one.
func (k *Keeper) Recover(list lister, record recorder) error {
	entries, _ := os.ReadDir(k.RunDir)
	var errs []error
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			errs = append(errs, k.recover(filepath.Join(k.RunDir, id), list, record))
		}
	}
	return errors.Join(errs...)
}

func (k *Keeper) recover(name string, list lister, record recorder) error {
	lock, err := statefile.Try(name+".lock", statefile.Existing, 0)
	if err != nil {
		return nil // it is still running, or has just ended
	}
	defer lock.Release()
	touched, statErr := os.Stat(name + ".lock")
	data, readErr := os.ReadFile(name + ".json")
	if err := errors.Join(statErr, readErr); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var all listing
	if err := store.Unseal(data, &all); err != nil {
		if errors.Is(err, store.ErrDamaged) {
			forget(name, lock)
		}
		return fmt.Errorf("its list of files can't be read: %w", err)
	}
	files, err := list()
	if err != nil {
		return err
	}
	if err := record(all.Title, k.since(all, files, touched.ModTime())); err != nil {
		return err
	}
	forget(name, lock)
	return nil
}

// since compares a listing with the files as they are now. Those that changed after the server died are spared.
func (k *Keeper) since(all listing, files *filetable.Snapshot, died time.Time) Difference {
	b := &Baseline{keeper: k, saved: map[string]savedFile{}, unsaved: map[string]bool{}}
	differs := map[string]bool{}
	for _, was := range all.Entries {
		name := string(was.Path)
		b.saved[name], b.unsaved[name], differs[name] = savedFile{Node: was.Node}, was.Type == layer.Missing, true
		if now := files.Lookup(name); now != nil && now.ChangeTime == was.Changed {
			delete(differs, name)
		}
	}
	var later []string
	for now := range files.All() {
		if _, known := b.saved[now.Path]; !known {
			differs[now.Path] = true
		}
		if differs[now.Path] && !now.Mode.IsDir() && time.Unix(0, now.ChangeTime).After(died.Add(lateWrites)) {
			later = append(later, now.Path)
			delete(differs, now.Path)
		}
	}
	d := b.compare(slices.Sorted(maps.Keys(differs)), store.Convert[string](all.Unwatched), nil)
	for _, name := range later {
		if sum := b.saved[name].Data; sum != nil {
			copied := filepath.Join(k.Dir, sum.String())
			d.Spared = append(d.Spared, fmt.Sprintf("%s (its earlier content is in %s)", name, copied))
		}
	}
	d.Folders.Time = died
	return d
}
