package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IgnoresCase reports whether the root is on a file system that ignores case, as a Mac's does. Paths in results
// are spelled as they are stored, however they were given.
func (w *Workspace) IgnoresCase() bool { return w.disk.IgnoresCase() }

// respell gives a command's writes the spelling that the view has for them, since a shadow may be on a file system
// that is stricter than the root's. A name whose other spelling the command removed is a new name.
func (v *View) respell(writes []Content) []Content {
	if !v.w.IgnoresCase() {
		return writes
	}
	removed := map[string]bool{}
	for _, write := range writes {
		removed[write.Path] = removed[write.Path] || write.Type == Missing
	}
	tree, writes := v.tree.Frozen(), slices.Clone(writes)
	for i, write := range writes {
		if path.Clean(write.Path) != write.Path || !filepath.IsLocal(write.Path) {
			continue
		}
		name := "."
		for part := range strings.SplitSeq(write.Path, "/") {
			name = path.Join(name, part)
			if stored, _ := tree.Spelling(name); !removed[stored] {
				name = stored
			}
		}
		writes[i].Path = name
	}
	return writes
}
