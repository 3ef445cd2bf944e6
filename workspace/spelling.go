package workspace

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"tenon/internal/paths"
)

// IgnoresCase reports whether the root is on a file system that ignores case, as a Mac's does. Paths in results
// are spelled as they are stored, however they were given.
func (w *Workspace) IgnoresCase() bool { return w.disk.IgnoresCase() }

// respelled gives a command's writes the folders that the view has for them, since a shadow may be on a file system
// that is stricter than the root's. There a command that misspells a file makes a new one without having seen
// the old, so that write is skipped. A name whose other spelling the command removed is a new name.
func (v *View) respelled(writes []Content) (respelled []Content, skipped []string) {
	if !v.w.IgnoresCase() {
		return writes, nil
	}
	removed := map[string]bool{}
	for _, write := range writes {
		removed[write.Path] = removed[write.Path] || write.Type == Missing
	}
	tree, made := v.tree.Frozen(), map[string]string{}
	for _, write := range writes {
		if path.Clean(write.Path) != write.Path || !filepath.IsLocal(write.Path) {
			respelled = append(respelled, write) // it is refused later
			continue
		}
		name := "."
		for part := range strings.SplitSeq(write.Path, "/") {
			name = path.Join(name, part)
			if stored, kind := tree.Spelling(name); kind != Missing && !removed[stored] {
				name = stored
			} else if key := paths.Fold(name); write.Type != Missing {
				made[key] = cmp.Or(made[key], name)
				name = made[key]
			}
		}
		if path.Base(name) != path.Base(write.Path) && write.Type != Dir {
			why := fmt.Sprintf("to the project's file system that is %s; use that spelling", name)
			skipped = append(skipped, write.Path+": "+why)
			continue
		}
		write.Path = name
		respelled = append(respelled, write)
	}
	return respelled, skipped
}
