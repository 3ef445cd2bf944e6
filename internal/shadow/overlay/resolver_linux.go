package overlay

import (
	"io/fs"
	"os"
	"path/filepath"

	"tenon/internal/paths"
)

// resolver looks up the hundred or so paths that one command's walls depend on. Most share a few parents, and
// most don't exist, so it remembers each lstat.
type resolver map[string]fs.FileInfo

// stat describes a clean absolute path without following a last symlink, or returns nil.
func (r resolver) stat(path string) fs.FileInfo {
	info, known := r[path]
	if !known {
		if path == "/" || r.stat(filepath.Dir(path)) != nil {
			info, _ = os.Lstat(path)
		}
		r[path] = info
	}
	return info
}

// resolve is shadow.RealPath.
func (r resolver) resolve(path string) string {
	for part := path; part != "/"; part = filepath.Dir(part) {
		if info := r.stat(part); info != nil && info.Mode()&fs.ModeSymlink != 0 {
			return paths.Real(path)
		}
	}
	return path
}
