package ignore

import (
	"os"
	"path/filepath"
	"strings"
)

// A Reader returns the content of the file at an absolute path, or nil. Every file that
// a repository's rules depend on passes through it, so a caller can tell when to load them again.
type Reader func(path string) []byte

// A Repository is a git working tree. The zero value stands for a folder outside any.
type Repository struct {
	top    string
	gitDir string
}

// Find returns the repository that holds the folder dir.
func Find(dir string, read Reader) Repository {
	for {
		if repository, ok := At(dir, read); ok {
			return repository
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return Repository{}
		}
		dir = parent
	}
}

// At returns the repository whose top level is dir, if there is one.
func At(dir string, read Reader) (Repository, bool) {
	gitDir := filepath.Join(dir, ".git")
	if target, linked := strings.CutPrefix(string(read(gitDir)), "gitdir:"); linked {
		return Repository{dir, resolve(dir, strings.TrimSpace(target))}, true
	}
	if info, err := os.Stat(gitDir); err != nil || !info.IsDir() {
		return Repository{}, false
	}
	return Repository{dir, gitDir}, true
}

// Top is the repository's top level, or "" outside a repository.
func (r Repository) Top() string { return r.top }

// IndexFile names the file that changes when the set of tracked files does, or is "" outside a repository.
func (r Repository) IndexFile() string {
	if r.gitDir == "" {
		return ""
	}
	return filepath.Join(r.gitDir, "index")
}

// Rules returns what applies in the folder root before its own ignore file: the person's global file,
// info/exclude, and the ignore files between the top level and root. A root that the repository ignores was
// chosen on purpose, so it is treated as lying outside.
func (r Repository) Rules(root string, read Reader) *Rules {
	way, err := filepath.Rel(r.top, root)
	if r.top == "" || err != nil || way == "." {
		return r.RulesAt("", read)
	}
	rules, dir := r.RulesAt("", read), ""
	for name := range strings.SplitSeq(way, "/") {
		rules = rules.With(dir, read(filepath.Join(r.top, dir, FileName)))
		if dir = filepath.Join(dir, name); rules.Ignores(dir, true) {
			return Repository{}.RulesAt("", read)
		}
	}
	for i, f := range rules.files {
		rules.files[i] = file{patterns: f.patterns, prefix: way[f.strip:] + "/"}
	}
	return rules
}

// RulesAt returns the global file and info/exclude of a repository whose top level is the path dir.
func (r Repository) RulesAt(dir string, read Reader) *Rules {
	shared := r.gitDir // linked worktrees share one folder of settings
	if shared != "" {
		if common := strings.TrimSpace(string(read(filepath.Join(shared, "commondir")))); common != "" {
			shared = resolve(shared, common)
		}
	}
	settings := loadConfig(r.gitDir, shared, read)
	rules := &Rules{foldCase: settings.ignoreCase}
	if settings.excludesFile != "" {
		rules = rules.With(dir, read(resolve(r.top, settings.excludesFile)))
	}
	if shared != "" {
		rules = rules.With(dir, read(filepath.Join(shared, "info", "exclude")))
	}
	return rules
}

// resolve makes a path from one of git's files absolute.
func resolve(base, path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}
