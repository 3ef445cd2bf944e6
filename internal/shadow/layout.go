package shadow

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenon/workspace"
)

// Layout is where a project lies on the machine. Its paths are absolute, with symlinks resolved.
type Layout struct {
	Workspace *workspace.Workspace
	// Root is the workspace, and Top the repository that holds it, or the root itself. A shadow covers the top.
	Root, Top string
	// GitDir is the repository's shared git folder if that lies outside the top, as a linked worktree's does.
	GitDir string
	// Hidden lists Tenon's own folders, which no command may see. They need not exist.
	Hidden []string
	// Tracked lists the files that git tracks, relative to the root.
	Tracked func(context.Context) ([]string, error)

	prefix string // the root, relative to the top
	above  surroundings
}

// workspaceFiles mark the top of a project of several packages that is in no repository.
var workspaceFiles = []string{"pnpm-workspace.yaml", "go.work", "Cargo.lock"}

// newLayout looks at the folders around a workspace.
func newLayout(w *workspace.Workspace, hidden []string, tracked func(context.Context) ([]string, error)) *Layout {
	l := &Layout{Workspace: w, Root: w.Root(), Tracked: tracked}
	for _, dir := range append(slices.Clone(hidden), w.StateDir()) {
		l.Hidden = append(l.Hidden, RealPath(dir))
	}
	if l.Top = l.nearestWith(".git"); l.Top == "" {
		l.Top = l.nearestWith(workspaceFiles...)
	}
	if l.Top == "" {
		l.Top = l.Root
	}
	l.prefix, _ = Within(l.Top, l.Root)
	if dir := sharedGitDir(l.Top); dir != "" && !Contains(l.Top, dir) && !Contains(dir, l.Top) {
		l.GitDir = dir
	}
	return l
}

// nearestWith finds the closest folder, from the root up, that holds one of the names. It stops short of the
// home folder: a repository of dot-files is not the project.
func (l *Layout) nearestWith(names ...string) string {
	home := RealPath(os.Getenv("HOME"))
	for dir := l.Root; dir == l.Root || dir != "/" && !Contains(dir, home); dir = filepath.Dir(dir) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir
			}
		}
		if dir == "/" {
			break
		}
	}
	return ""
}

// sharedGitDir follows a .git file to the folder that holds the repository's objects. The file is untrusted, so
// what it names must look like a git folder.
func sharedGitDir(top string) string {
	follow := func(dir, file, label string) string {
		text, _ := os.ReadFile(filepath.Join(dir, file))
		target, found := strings.CutPrefix(strings.TrimSpace(string(text)), label)
		if target = strings.TrimSpace(target); !found || target == "" {
			return dir
		} else if filepath.IsAbs(target) {
			return target
		}
		return filepath.Join(dir, target)
	}
	dir := follow(follow(top, ".git", "gitdir:"), "commondir", "")
	for _, name := range []string{"HEAD", "objects"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return ""
		}
	}
	return RealPath(dir)
}

// FromRoot turns a path that is relative to the root into one relative to the top.
func (l *Layout) FromRoot(name string) string {
	return path.Join(l.prefix, name)
}

// ToRoot is the reverse of FromRoot. It is false for a path that isn't at or under the root.
func (l *Layout) ToRoot(name string) (string, bool) {
	return Within(l.prefix, name)
}

// Within returns name relative to dir, or false if it isn't at or under dir. Both are clean, and both are
// absolute or both relative.
func Within(dir, name string) (string, bool) {
	switch {
	case name == dir:
		return ".", true
	case dir == ".":
		return name, true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// Contains reports whether name is at or under dir.
func Contains(dir, name string) bool {
	_, inside := Within(dir, name)
	return inside
}

// RealPath resolves the symlinks in as much of an absolute path as exists.
func RealPath(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(RealPath(parent), filepath.Base(name))
	}
	return name
}
