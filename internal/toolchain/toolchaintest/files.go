// Package toolchaintest gives tests a project that is only a map.
package toolchaintest

import (
	"path"
	"slices"
	"strings"
)

// Files maps paths to their text. It is a toolchain.Files.
type Files map[string]string

// Text is a file's content.
func (f Files) Text(name string) (string, bool) {
	text, ok := f[name]
	return text, ok
}

// Exists reports whether there is such a file or folder.
func (f Files) Exists(name string) bool {
	_, ok := f[name]
	return ok || len(f.Names(name)) > 0
}

// Names lists a folder.
func (f Files) Names(dir string) []string {
	var names []string
	for name := range f {
		if rest, ok := strings.CutPrefix("/"+name, strings.TrimSuffix(path.Join("/", dir), "/")+"/"); ok {
			names = append(names, strings.SplitAfter(rest, "/")[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
