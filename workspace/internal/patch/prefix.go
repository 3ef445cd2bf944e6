package patch

import (
	"os"
	"path/filepath"
	"syscall"
)

// Prefix is the way from the top of a git repository down to dir, or "." if dir is that top or lies in none.
// Wherever git apply runs, it takes the paths of a patch from the top, and silently skips those outside its folder.
func Prefix(dir string) string {
	for top := dir; ; top = filepath.Dir(top) {
		if isTopLevel(top) {
			prefix, _ := filepath.Rel(top, dir) // both are absolute
			return prefix
		}
		if parent := filepath.Dir(top); parent == top || !sameFileSystem(parent, top) {
			return "." // git looks no further either
		}
	}
}

func isTopLevel(dir string) bool {
	if info, err := os.Stat(filepath.Join(dir, ".git")); err != nil || !info.IsDir() {
		return err == nil // a worktree or a submodule
	}
	_, err := os.Lstat(filepath.Join(dir, ".git", "HEAD"))
	return err == nil
}

func sameFileSystem(a, b string) bool {
	var first, second syscall.Stat_t
	return syscall.Stat(a, &first) == nil && syscall.Stat(b, &second) == nil && first.Dev == second.Dev
}
