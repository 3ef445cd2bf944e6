package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/statefile"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// findEarlierNames looks for work that was stored while the root had another path. It takes that over where the
// folder is certainly the same and nothing has its old place, and otherwise says where the work is.
func (w *Workspace) findEarlierNames(home string) {
	own, unused := layer.Identify(w.root), len(w.store.IDs()) == 0
	if err := w.store.NoteProject(w.root, own); err != nil {
		w.options.Log.Warn("if the project is renamed, its changesets won't follow", "error", err)
	}
	for _, other := range w.store.Others() {
		project := other.Project()
		root := string(project.Root)
		if root == "" {
			root = w.neighbourOf(home, other)
		}
		same := own != layer.Identity{} && slices.Contains(project.Folders, own)
		if !same && !unused {
			continue
		}
		_, err := os.Lstat(root)
		switch gone := err != nil; {
		case same && gone:
			if err := w.store.TakeOver(other); err != nil {
				w.report(fmt.Sprintf("This folder was at %s, and its changesets are still in %s: %v. "+
					"They follow at the next start once that is put right.", root, other.Dir, err))
			}
		case same && layer.Identify(root) != own:
			if ids := w.fitting(other); len(ids) > 0 {
				w.report(fmt.Sprintf(
					"This folder was at %s. Its pending changesets (%s) open in the folder that is there now.",
					root, strings.Join(ids, ", ")))
			}
		case gone:
			w.mentionIfFitting(other, root)
		}
	}
}

// neighbourOf returns the root of a store that doesn't name it, if that is or was beside this one, or else "".
func (w *Workspace) neighbourOf(home string, other store.Store) string {
	name := filepath.Base(other.Dir)
	root := filepath.Join(filepath.Dir(w.root), name[:max(strings.LastIndexByte(name, '-'), 0)])
	if statefile.ProjectDir(home, root) != other.Dir {
		return ""
	}
	return root
}

func (w *Workspace) mentionIfFitting(other store.Store, root string) {
	ids := w.fitting(other)
	if len(ids) == 0 {
		return
	}
	where := "another folder"
	if root != "" {
		where = root + ", which is gone"
	}
	w.report(fmt.Sprintf("Pending changesets that fit these files (%s) were made in %s. If this is that project, "+
		"move the folders changesets and tasks from %s to %s.", strings.Join(ids, ", "), where, other.Dir, w.store.Dir))
}

// fitting lists the changesets of another project that have a pending hunk for a file which is here.
func (w *Workspace) fitting(other store.Store) []string {
	return slices.DeleteFunc(other.IDs(), func(id string) bool {
		stored, err := other.Read(id)
		if err != nil || !stored.Unresolved {
			return true
		}
		state, err := stored.Load(w.disk.Encoding())
		if err != nil {
			return true
		}
		base := w.lower().Frozen()
		state.Refresh(base, false)
		return !slices.ContainsFunc(state.Pending(base, staging.All), func(c staging.Change) bool {
			return c.Before.Type != Missing
		})
	})
}
