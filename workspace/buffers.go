package workspace

import (
	"path/filepath"
	"slices"

	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
)

// BufferPath is the name that results use for the file that an editor calls path: the key under
// which SetBuffer keeps it. It is false for a file outside the root.
func (w *Workspace) BufferPath(path string) (string, bool) {
	w.mu.Lock()
	name, open := w.spellings[path]
	w.mu.Unlock()
	if open {
		return name, true
	}
	name, _, err := w.rules.Load().Canonical(path, true, linksIn(w.lower()))
	return name, err == nil && !filepath.IsAbs(name) && name != "."
}

// SetBuffer records the editor's text of an open file. Files outside the root are ignored.
func (w *Workspace) SetBuffer(path, text string, version int) {
	name, inside := w.BufferPath(path)
	if !inside {
		return
	}
	w.mu.Lock()
	w.spellings[path] = name
	w.mu.Unlock()
	w.buffers.Set(name, text, version, layer.NewTree(w.disk, nil).Lower(name))
	w.noteBuffer(name, false)
	w.bufferChanged(name)
}

// CloseBuffer forgets an open file.
func (w *Workspace) CloseBuffer(path string) {
	name, inside := w.BufferPath(path)
	w.mu.Lock()
	delete(w.spellings, path)
	for _, other := range w.spellings {
		inside = inside && other != name // it stays open under another name
	}
	w.mu.Unlock()
	if inside {
		w.buffers.Close(name)
		w.bufferChanged(name)
	}
}

// BufferSaved notes that the editor has written an open file.
func (w *Workspace) BufferSaved(path string) {
	if name, inside := w.BufferPath(path); inside {
		w.buffers.Standing(w.disk, name)
		w.noteBuffer(name, true)
		w.bufferChanged(name)
	}
}

func (w *Workspace) bufferChanged(name string) {
	for _, c := range w.Held() {
		if watch := c.watch.Load(); watch != nil {
			if _, touched := slices.BinarySearch(watch.paths, name); touched || watch.everything {
				c.notify()
			}
		}
	}
}

// Unsaved lists the open files whose text differs from the disk's, by more than an editor changes on its own.
func (w *Workspace) Unsaved() []string {
	tree := w.lower()
	return slices.DeleteFunc(tree.Covered(), func(name string) bool {
		return !isUnsaved(tree.Lower(name)) || w.Private(name)
	})
}

func isUnsaved(node *layer.Node) bool {
	if !node.Unsaved() || node.Blank() {
		return false
	}
	return node.Text == nil || node.Saved.Text == nil || !staging.SameToAnEditor(node.Text.Data, node.Saved.Text.Data)
}
