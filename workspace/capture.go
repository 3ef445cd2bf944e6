package workspace

import (
	"context"
	"fmt"
	"path/filepath"

	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/capture"
	"tenon/workspace/internal/layer"
)

// Captured says what became of a command's writes.
type Captured struct {
	Staged    []string // paths that really changed
	Conflicts []string // those of them that the person changed meanwhile in the same place
	Skipped   []string // "path: why", for what can't be staged (private, under .git, special, too large)
}

// Capture stages what a command wrote while it ran on seen, merged with whatever changed since. Writes that
// equal what it saw are dropped. A Missing folder deletes all that seen had under it, except other writes,
// so a replaced folder is a Missing entry followed by its new contents. The caller leaves out ignored paths.
func (c *Changeset) Capture(ctx context.Context, seen *View, writes []Content) (Captured, error) {
	var captured Captured
	if len(writes) == 0 {
		return captured, nil
	}
	pin := seen.pin.Load()
	if pin == nil {
		return captured, Errorf(Failed, "a command's writes can't be staged, because its view wasn't pinned")
	}
	// What a command wrote before it was cancelled is still worth keeping.
	files, err := c.w.Files(context.WithoutCancel(ctx))
	if err != nil {
		return captured, err
	}
	run := capture.New(seen.tree.Frozen(), pin.files, files)
	writes, captured.Skipped = seen.respelled(writes)
	for _, write := range writes {
		if err := c.w.stageable(write); err != nil {
			captured.Skipped = append(captured.Skipped, fmt.Sprintf("%s: %v", write.Path, err))
		} else {
			run.Add(write.Path, c.w.nodeOf(write))
		}
	}
	if captured.Staged = run.Resolve(); len(captured.Staged) == 0 {
		return captured, nil
	}
	pin.staged.Store(true)
	err = c.stage(func(base *layer.Tree) error {
		captured.Conflicts = run.Stage(c.state, base)
		return nil
	})
	if err != nil {
		return Captured{}, err
	}
	return captured, nil
}

func (w *Workspace) stageable(write Content) error {
	switch {
	case !filepath.IsLocal(write.Path) || filepath.Clean(write.Path) != write.Path || write.Path == ".":
		return Errorf(Permission, "it is not a path inside the workspace")
	case write.Type == Special:
		return Errorf(Unsupported, "it is a special file")
	case len(write.Data) > layer.MaxFileBytes:
		return layer.TooLargeToStage("it", int64(len(write.Data)))
	}
	return w.rules.Load().Writable(write.Path)
}

func (w *Workspace) nodeOf(write Content) *layer.Node {
	switch write.Type {
	case Missing:
		return layer.Nothing
	case Dir:
		return layer.Folder()
	}
	return layer.NewNode(write.Type, write.Mode.Perm(), blob.New(string(write.Data)), w.disk.Encoding())
}
