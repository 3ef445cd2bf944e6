package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"tenon/internal/gitrepo"
	"tenon/internal/paths"
	"tenon/workspace/internal/filetable"
)

// maxHashedAbove is how much of a repository outside the root counts by its content. More counts by its stamps,
// or the first command in one package of a large repository would wait for all the others to be read.
const maxHashedAbove = 64 << 20

// workspaceFiles mark the top of a project of several packages that is in no repository.
var workspaceFiles = []string{"pnpm-workspace.yaml", "go.work", "Cargo.lock"}

// Top is the folder that commands work in: the repository that holds the root, else the project of several packages
// that does, else the root. It is never the home folder or above, unless the root is.
func (w *Workspace) Top() string {
	mayBeTop := func(dir string) bool {
		return dir == w.root || dir != "" && dir != "/" && !paths.Contains(dir, paths.Real(os.Getenv("HOME")))
	}
	if top := gitrepo.Find(w.root, gitrepo.ReadSmall).Top; mayBeTop(top) {
		return top
	}
	for dir := w.root; dir != "/" && mayBeTop(dir); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(workspaceFiles, func(name string) bool { return paths.Exists(filepath.Join(dir, name)) }) {
			return dir
		}
	}
	return w.root
}

// aboveTable follows the files that are under the top but not under the root.
type aboveTable struct {
	mu     sync.Mutex // guards the fields below
	opened bool
	table  *filetable.Table // nil if the root is the top
	files  *Files
	digest string // of files
}

// digestAbove identifies the content of the files under Top that are outside the root and not ignored, such as a
// sibling package. It is "" if the root is the top, and stays the same across restarts.
func (w *Workspace) digestAbove(ctx context.Context) (string, error) {
	above := &w.files.above
	above.mu.Lock()
	defer above.mu.Unlock()
	files, err := w.snapshotAbove(ctx)
	if err != nil || files == nil {
		return "", err
	}
	if files != above.files {
		digest, err := digestOf(ctx, files)
		if err != nil {
			return "", err
		}
		above.files, above.digest = files, digest
	}
	return above.digest, nil
}

// filesAbove is Files for what lies under Top and outside the root. It is nil if the root is the top.
func (w *Workspace) filesAbove(ctx context.Context) (*Files, error) {
	w.files.above.mu.Lock()
	defer w.files.above.mu.Unlock()
	return w.snapshotAbove(ctx)
}

// snapshotAbove is filesAbove for a caller that holds the lock.
func (w *Workspace) snapshotAbove(ctx context.Context) (*Files, error) {
	if err := w.openAbove(); err != nil || w.files.above.table == nil {
		return nil, err
	}
	return w.files.above.table.Snapshot(ctx)
}

func (w *Workspace) openAbove() error {
	above := &w.files.above
	if above.opened {
		return nil
	}
	top := w.Top()
	if top == w.root {
		above.opened = true
		return nil
	}
	folder, err := filetable.OpenFolder(top)
	if err != nil {
		return err
	}
	root, _ := paths.Within(top, w.root)
	state, _ := paths.Within(top, paths.Real(w.StateDir()))
	above.opened, above.table = true, filetable.New(folder, filetable.Options{
		Tracked: noneTracked,
		Private: func(name string) bool { return name == root || name == cmp.Or(state, root) }, // keeps the table out
		Log:     w.options.Log, Report: func(string) {},
	})
	return nil
}

func (a *aboveTable) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.opened = true; a.table != nil {
		a.table.Close()
	}
}

func digestOf(ctx context.Context, files *Files) (string, error) {
	var size int64
	for entry := range files.All() {
		size += entry.Size
	}
	if size <= maxHashedAbove {
		return filetable.Digest(ctx, files, nil)
	}
	hash := sha256.New()
	for entry := range files.All() {
		if !entry.Mode.IsDir() {
			_, _ = fmt.Fprintln(hash, entry.Path, entry.Mode, entry.Size, entry.ModTime, entry.Inode) // a hash takes all
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
