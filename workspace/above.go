package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tenon/internal/gitrepo"
	"tenon/internal/paths"
	"tenon/workspace/internal/filetable"
)

const (
	// maxHashedAbove is how much of a repository outside the root counts by its content. More counts by its stamps,
	// or the first command in one package of a large repository would wait for all the others to be read.
	maxHashedAbove = 64 << 20
	// followInterval is the least time between two looks of FollowDisk.
	followInterval = 400 * time.Millisecond
)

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
		if slices.ContainsFunc(workspaceFiles, func(name string) bool {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err == nil
		}) {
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

func (a *aboveTable) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.opened = true; a.table != nil {
		a.table.Close()
	}
}
