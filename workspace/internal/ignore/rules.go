// Package ignore decides which paths git would ignore.
//
// Paths are slash-separated and relative to one root, which is itself "".
package ignore

import (
	"slices"
	"strings"
)

// FileName is the name of the ignore file that any folder may hold.
const FileName = ".gitignore"

// Rules are the rules in force inside one folder. They are immutable, and nil ignores nothing.
type Rules struct {
	files    []file // weakest first
	excluded bool   // the folder itself is ignored, so no pattern can bring back what it holds
	foldCase bool
}

// A file is the patterns of one ignore file, and how to spell a path as they expect it.
type file struct {
	patterns []pattern
	strip    int    // for a file below the root: the length of its folder's path and the slash
	prefix   string // for a file above the root: the way down to the root, ending in a slash
}

// Ignores reports whether the rules ignore a path directly inside their folder.
func (r *Rules) Ignores(path string, isDir bool) bool {
	if r == nil {
		return false
	}
	if r.excluded {
		return true
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	for _, f := range slices.Backward(r.files) {
		relative := f.prefix + path[f.strip:]
		for i := len(f.patterns) - 1; i >= 0; i-- {
			if p := &f.patterns[i]; p.matches(relative, name, isDir) {
				return !p.negated
			}
		}
	}
	return false
}

// Excluded returns the rules inside an ignored folder.
func Excluded() *Rules { return &Rules{excluded: true} }

// With returns r overlaid with the content of the ignore file in dir.
func (r *Rules) With(dir string, content []byte) *Rules {
	if dir == "" {
		return r.with(file{}, content)
	}
	return r.with(file{strip: len(dir) + 1}, content)
}

func (r *Rules) with(f file, content []byte) *Rules {
	if len(content) == 0 {
		return r
	}
	var next Rules
	if r != nil {
		next = *r
	}
	f.patterns = parse(content, next.foldCase)
	next.files = append(slices.Clip(next.files), f)
	return &next
}
