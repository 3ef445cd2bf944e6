// Package gitrepo finds the git repository around a folder by reading its files, and lists the settings
// that keep git from running a repository's code. It starts no process.
package gitrepo

import (
	"os"
	"path/filepath"
	"strings"

	"tenon/internal/paths"
	"tenon/internal/system"
)

// A Reader returns the content of the file at an absolute path, or nil. Every file that an answer depends on
// passes through it, so a caller can tell when to ask again.
type Reader func(path string) []byte

// ReadSmall is the plain Reader. A repository is untrusted, so it reads only a regular file of a setting's size.
func ReadSmall(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 {
		return nil
	}
	content, _ := os.ReadFile(path)
	return content
}

// A Repository is a git working tree. The zero value stands for a folder outside any.
type Repository struct {
	// Top is the top level of the working tree.
	Top string
	// GitDir is the working tree's own git folder. For a linked worktree or a submodule it lies elsewhere.
	GitDir string
}

// Find returns the repository that holds the folder dir. Like git, it looks no further than dir's file system.
func Find(dir string, read Reader) Repository {
	for {
		if repository, ok := At(dir, read); ok {
			return repository
		}
		parent := filepath.Dir(dir)
		if parent == dir || isMountPoint(dir) {
			return Repository{}
		}
		dir = parent
	}
}

func isMountPoint(dir string) bool {
	own, ownErr := os.Stat(dir)
	parent, parentErr := os.Stat(filepath.Dir(dir))
	return ownErr == nil && parentErr == nil && system.DetailsOf(own).Device != system.DetailsOf(parent).Device
}

// At returns the repository whose top level is dir, if there is one.
func At(dir string, read Reader) (Repository, bool) {
	gitDir := filepath.Join(dir, ".git")
	if target, linked := strings.CutPrefix(string(read(gitDir)), "gitdir:"); linked {
		return Repository{dir, Resolve(dir, strings.TrimSpace(target))}, true
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return Repository{}, false
	}
	return Repository{dir, gitDir}, true
}

// CommonDir is the git folder that holds the objects and settings, which linked worktrees share.
func (r Repository) CommonDir(read Reader) string {
	if r.GitDir == "" {
		return ""
	}
	if common := strings.TrimSpace(string(read(filepath.Join(r.GitDir, "commondir")))); common != "" {
		return Resolve(r.GitDir, common)
	}
	return r.GitDir
}

// IndexFile names the file that changes when the set of tracked files does, or is "" outside a repository.
func (r Repository) IndexFile() string {
	if r.GitDir == "" {
		return ""
	}
	return filepath.Join(r.GitDir, "index")
}

// Prefix is the way from the top level down to dir. It is "." for the top level, and outside a repository.
func (r Repository) Prefix(dir string) string {
	if prefix, inside := paths.Within(r.Top, dir); inside {
		return prefix
	}
	return "."
}

// Resolve makes a path from one of git's files absolute.
func Resolve(base, path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}
