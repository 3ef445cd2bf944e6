package shadow

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"tenon/internal/gitrepo"
	"tenon/internal/paths"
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

// newLayout looks at the folders around a workspace.
func newLayout(w *workspace.Workspace, hidden []string, tracked func(context.Context) ([]string, error)) *Layout {
	l := &Layout{Workspace: w, Root: w.Root(), Tracked: tracked}
	for _, dir := range append(slices.Clone(hidden), w.StateDir()) {
		l.Hidden = append(l.Hidden, paths.Real(dir))
	}
	l.Top = w.Top()
	repository, _ := gitrepo.At(l.Top, gitrepo.ReadSmall)
	l.prefix, _ = paths.Within(l.Top, l.Root)
	dir := paths.Real(repository.CommonDir(gitrepo.ReadSmall))
	if isGitDir(dir) && !paths.Contains(l.Top, dir) && !paths.Contains(dir, l.Top) {
		l.GitDir = dir
	}
	return l
}

// isGitDir checks what a .git file names, since that file is untrusted.
func isGitDir(dir string) bool {
	return dir != "" && paths.Exists(filepath.Join(dir, "HEAD")) && paths.Exists(filepath.Join(dir, "objects"))
}

// FromRoot turns a path that is relative to the root into one relative to the top.
func (l *Layout) FromRoot(name string) string {
	return path.Join(l.prefix, name)
}

// ToRoot is the reverse of FromRoot. It is false for a path that isn't at or under the root.
func (l *Layout) ToRoot(name string) (string, bool) {
	return paths.Within(l.prefix, name)
}
