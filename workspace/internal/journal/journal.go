// Package journal changes many files so that a failure or a crash leaves all of the changes or none.
//
// The journal is one file, synced before the first change and removed after the last. Its first line is a
// sealed header, and the bytes of the header's blobs follow in order. It records no progress: rolling a
// step back looks at what is on disk, so that is safe to repeat, and spares whatever was edited since.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"tenon/internal/statefile"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/store"
)

// Step turns Before into After at Path, or else renames From to Path.
type Step struct {
	Path, From    string
	Before, After *layer.Node
}

// ChmodStep changes only a file's mode, whatever it holds.
func ChmodStep(name string, before, after fs.FileMode) Step {
	return Step{Path: name, Before: &layer.Node{Type: layer.Regular, Mode: before}, After: &layer.Node{Type: layer.Regular, Mode: after}}
}

// IsChmod reports whether ChmodStep made the step.
func (s Step) IsChmod() bool { return s.After.Type == layer.Regular && s.After.Data == nil }

// on gives a ChmodStep the content that the file has.
func (s Step) on(now *layer.Node) Step {
	if s.IsChmod() && now.Type == layer.Regular {
		s.Before, s.After = now.WithMode(s.Before.Mode), now.WithMode(s.After.Mode)
	}
	return s
}

// Journal is the plan of one apply.
type Journal struct {
	ID, Changeset string
	Steps         []Step
	// Unsaved is never run. It has the buffers that an editor may drop as it moves or deletes their files.
	Unsaved []Step
	// Probe, if set, is called before each effect, and an error from it counts as that effect failing.
	Probe func(point string) error

	disk *layer.Disk
	file string
	// During RunAll of many steps, batch syncs the new files together, and waiting has those that aren't in place yet.
	batch   *batch
	waiting []replacement
}

type header struct {
	ID        string         `json:"id"`
	Changeset string         `json:"changeset"`
	Steps     []storedStep   `json:"steps"`
	Unsaved   []storedStep   `json:"unsaved,omitempty"`
	Blobs     []store.Packed `json:"blobs"`
}

type storedStep struct {
	Path   store.Raw  `json:"path"`
	From   store.Raw  `json:"from,omitempty"`
	Before store.Node `json:"before"`
	After  store.Node `json:"after"`
}

// New plans steps, to be journalled in file.
func New(disk *layer.Disk, file, changeset string, steps []Step) *Journal {
	return &Journal{ID: store.NewID(), Changeset: changeset, Steps: steps, disk: disk, file: file}
}

func (j *Journal) probe(point string) error {
	if j.Probe == nil {
		return nil
	}
	return j.Probe(point)
}

// Begin makes the journal durable. No step may run before it.
func (j *Journal) Begin() error {
	blobs := store.Blobs{}
	head := header{ID: j.ID, Changeset: j.Changeset, Steps: storeSteps(blobs, j.Steps)}
	head.Unsaved = storeSteps(blobs, j.Unsaved)
	var parts [][]byte
	head.Blobs, parts = blobs.Pack()
	line, err := store.Seal(head)
	if err != nil {
		return err
	}
	if err := j.probe("write the journal"); err != nil {
		return err
	}
	if err := statefile.Write(j.file, statefile.Synced, slices.Insert(parts, 0, line)...); err != nil {
		return err
	}
	return statefile.SyncFolder(filepath.Dir(j.file))
}

// Load reads the journal that a crash left. The error wraps fs.ErrNotExist if there is none.
func Load(disk *layer.Disk, file string) (*Journal, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	var head header
	if err := store.Unseal(line, &head); err != nil {
		return nil, err
	}
	blobs := store.Blobs{}
	for _, b := range head.Blobs {
		size := min(max(b.Size, 0), len(rest))
		blobs[b.Sum], rest = blob.Adopt(rest[:size]), rest[size:]
	}
	loader := store.Loader{Read: func(sum blob.Sum) (*blob.Blob, error) {
		if b := blobs[sum]; b != nil && b.Sum() == sum {
			return b, nil
		}
		return nil, fmt.Errorf("%w: blob %.12s is missing or has changed", store.ErrDamaged, sum)
	}}
	j := &Journal{ID: head.ID, Changeset: head.Changeset, disk: disk, file: file}
	j.Steps, j.Unsaved = loadSteps(&loader, head.Steps), loadSteps(&loader, head.Unsaved)
	return j, loader.Err
}

func storeSteps(blobs store.Blobs, steps []Step) (stored []storedStep) {
	for _, s := range steps {
		before, after := blobs.Node(s.Before), blobs.Node(s.After)
		stored = append(stored, storedStep{store.Raw(s.Path), store.Raw(s.From), before, after})
	}
	return stored
}

func loadSteps(loader *store.Loader, stored []storedStep) (steps []Step) {
	for _, s := range stored {
		steps = append(steps, Step{string(s.Path), string(s.From), loader.Node(s.Before), loader.Node(s.After)})
	}
	return steps
}

// Run carries out one step, unless that has been done. It is Stale if the disk holds neither side.
func (j *Journal) Run(i int) error {
	step := j.Steps[i]
	if step.From != "" {
		return j.rename(i, step.From, step.Path)
	}
	now := j.disk.Read(step.Path)
	switch step = step.on(now); {
	case now.Same(step.After):
		return nil
	case now.Err != nil:
		return now.Err
	case !now.SameContent(step.Before):
		return changedMeanwhile(step.Path)
	default:
		return j.put(i, now, step.After)
	}
}

// batchFrom is the number of steps from which one flush of the whole file system is expected to be the quicker.
const batchFrom = 100

// RunAll carries out the steps for which wanted is true, and makes them durable. wanted may be asked again just
// before a step takes effect. As with Run, each new file is durable before it takes the old one's place.
func (j *Journal) RunAll(wanted func(i int) (bool, error)) error {
	if len(j.Steps) >= batchFrom {
		if j.batch = newBatch(j.disk.Root); j.batch != nil {
			defer func() {
				_ = j.batch.root.Close()
				j.batch, j.waiting = nil, nil
			}()
		}
	}
	for i, step := range j.Steps {
		// A step that only adds a name needs no earlier file to be in place, so it doesn't end the batch.
		if step.From != "" || step.IsChmod() || step.After.Type == layer.Missing {
			if err := j.replaceWaiting(wanted); err != nil {
				return err
			}
		}
		if ok, err := wanted(i); err != nil {
			return err
		} else if !ok {
			continue
		}
		if err := j.Run(i); err != nil {
			return unwritable(step.Path, err)
		}
	}
	if err := j.replaceWaiting(wanted); err != nil {
		return err
	}
	return j.Sync()
}

func unwritable(name string, err error) error {
	return fmt.Errorf("%s can't be written: %w", name, err)
}

func (j *Journal) replaceWaiting(wanted func(i int) (bool, error)) error {
	if len(j.waiting) == 0 {
		return nil
	}
	if err := j.flush(); err != nil {
		return err
	}
	for _, r := range j.waiting {
		ok, err := wanted(r.step)
		if err != nil {
			return err
		}
		if !ok {
			_ = j.disk.Root.Remove(j.temporary(r.step))
		} else if err := j.replace(r); err != nil {
			return unwritable(j.Steps[r.step].Path, err)
		}
	}
	j.waiting = nil
	return nil
}

// flush makes durable all that was left to the batch.
func (j *Journal) flush() error {
	if j.batch == nil {
		return nil
	}
	if err := j.probe("flush"); err != nil {
		return err
	}
	return j.batch.flush()
}

// Sync makes the names that the steps changed durable. The contents already are.
func (j *Journal) Sync() error {
	synced := map[string]bool{}
	for _, step := range j.Steps {
		for _, dir := range []string{path.Dir(step.Path), path.Dir(step.From)} {
			if synced[dir] {
				continue
			}
			synced[dir] = true
			if err := j.syncFolder(dir); err != nil {
				return err
			}
		}
	}
	return j.flush()
}

// End removes the journal, after which nothing is rolled back.
func (j *Journal) End() error {
	if err := j.probe("remove the journal"); err != nil {
		return err
	}
	if err := os.Remove(j.file); err != nil {
		return err
	}
	return statefile.SyncFolder(filepath.Dir(j.file))
}

// Rollback takes back every step that was carried out, and returns the files that it spared because they
// have changed since. After an error the journal stays, for another try.
func (j *Journal) Rollback() (spared []string, err error) {
	restored := map[string]bool{}
	for i, step := range slices.Backward(j.Steps) {
		ok, stepErr := j.takeBack(i)
		if stepErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", step.Path, stepErr))
		}
		restored[step.Path] = ok // of several steps at one path, the first has the last word
	}
	for _, step := range j.Steps {
		if !restored[step.Path] {
			spared, restored[step.Path] = append(spared, step.Path), true
		}
	}
	if err == nil {
		err = j.Sync()
	}
	if err == nil {
		err = j.End()
	}
	return spared, err
}

func (j *Journal) takeBack(i int) (restored bool, err error) {
	step := j.Steps[i]
	_ = j.disk.Root.Remove(j.temporary(i))
	if step.From != "" {
		if j.exists(j.parked(i)) {
			return true, j.rename(i, j.parked(i), step.From)
		}
		if j.exists(step.From) || !j.exists(step.Path) {
			return j.exists(step.From), nil
		}
		return true, j.rename(i, step.Path, step.From)
	}
	now := j.disk.Read(step.Path)
	switch step = step.on(now); {
	case now.Same(step.Before):
		return true, nil
	case now.Type == layer.Missing && j.disk.Twin(step.Path) != "":
		return false, nil
	case now.Type == layer.Dir && step.After.Type == layer.Dir && !layer.NewTree(j.disk, nil).Empty(step.Path):
		return false, nil
	case now.SameContent(step.After), j.torn(step, now):
		return true, j.put(i, now, step.Before)
	default:
		return now.SameContent(step.Before), nil
	}
}

func (j *Journal) exists(name string) bool {
	info, _ := j.disk.Lstat(name, nil)
	return info != nil
}
