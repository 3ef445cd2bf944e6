package shadow

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/internal/paths"
	"tenon/workspace"
)

// WriteDestination is what becomes of something that a command wrote.
type WriteDestination int

const (
	// Staged goes to the changeset. For a folder it means that its entries each have a destination of their own.
	Staged WriteDestination = iota
	// ShadowOnly stays in the shadow for later commands: ignored output, dependencies, caches and private files.
	ShadowOnly
	// InGit is at or under a .git. It stays in the shadow after a run that captures, and is dropped after any other.
	InGit
	// AboveRoot is dropped: it is in the repository but outside the workspace. A folder's entries may still be
	// ShadowOnly.
	AboveRoot
)

var (
	dependencyNames = strings.Fields(`node_modules bower_components .pnpm-store .venv __pycache__ __pypackages__ .eggs .tox .nox
		.pytest_cache .mypy_cache .ruff_cache .hypothesis .gradle .parcel-cache .turbo .next .nyc_output .zig-cache .cache`)
	// dependencyMarks are files that virtualenvs, conda and caches such as cargo's put in their folders.
	dependencyMarks = []string{"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
)

// IsDependencyName reports whether a folder of this name holds installed packages or a tool's cache.
func IsDependencyName(name string) bool {
	return slices.Contains(dependencyNames, name) || strings.HasSuffix(name, ".egg-info")
}

// Sorter tells the destinations of one command's writes. It is safe for concurrent use.
type Sorter struct {
	inputs    *RunInputs
	rules     *workspace.IgnoreRules
	exists    func(name string) bool
	overrides map[string]bool // with the folders above them
	tracked   func() []string // in order

	mu           sync.Mutex // guards dependencies and the use of rules
	dependencies map[string]bool
}

// Sorter sorts by the ignore rules of the view, with any ignore files among written on top. exists reports
// whether the shadow has something at a path. Paths are relative to the top, except in written, as in Overrides.
func (s *RunInputs) Sorter(ctx context.Context, exists func(name string) bool,
	written ...workspace.Content) (*Sorter, error) {
	rules, err := s.Workspace.IgnoreRules(ctx, slices.Concat(s.Overrides, written)...)
	if err != nil {
		return nil, err
	}
	sorter := &Sorter{inputs: s, rules: rules, exists: exists, overrides: map[string]bool{},
		dependencies: map[string]bool{}}
	for _, content := range s.Overrides {
		for name := content.Path; name != "." && !sorter.overrides[name]; name = path.Dir(name) {
			sorter.overrides[name] = true
		}
	}
	sorter.tracked = sync.OnceValue(func() []string {
		tracked, _ := s.Tracked(ctx) // without git, nothing is tracked
		return slices.Sorted(slices.Values(tracked))
	})
	return sorter, nil
}

// Destination says what becomes of a write at a path that is relative to the top.
func (s *Sorter) Destination(name string, isDir bool) WriteDestination {
	s.mu.Lock()
	defer s.mu.Unlock()
	if above, _, found := strings.Cut("/"+name+"/", "/.git/"); found {
		if above != "" && s.isShadowOnly(above[1:], true) { // such as a dependency that was cloned
			return ShadowOnly
		}
		return InGit
	}
	if s.isShadowOnly(name, isDir) {
		return ShadowOnly
	}
	if _, inRoot := s.inputs.ToRoot(name); !inRoot {
		return AboveRoot
	}
	return Staged
}

func (s *Sorter) isShadowOnly(name string, isDir bool) bool {
	dir := name
	if !isDir && !IsDependencyName(path.Base(name)) { // a link or a deletion may stand for such a folder
		dir = path.Dir(name)
	}
	inRoot, isInRoot := s.inputs.ToRoot(name)
	switch {
	case paths.Contains(name, s.inputs.prefix):
		return false
	case !isInRoot:
		return s.inDependency(dir) || s.rules.Ignored(s.inputs.fromRootUpwards(name), isDir)
	case s.overrides[inRoot]:
		return false
	}
	return s.inputs.Workspace.Private(inRoot) || s.rules.Ignored(inRoot, isDir) || s.inDependency(dir) ||
		slices.ContainsFunc(s.inputs.Unstaged, func(pattern string) bool { return matchesAsIgnored(pattern, inRoot) })
}

func matchesAsIgnored(pattern, name string) bool {
	if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(pattern, "/")
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
}

// inDependency reports whether dir is, or lies in, a dependency or cache folder that git doesn't track.
func (s *Sorter) inDependency(dir string) bool {
	if paths.Contains(dir, s.inputs.prefix) {
		return false
	}
	answer, known := s.dependencies[dir]
	if !known {
		answer = s.inDependency(path.Dir(dir)) || s.looksLikeDependency(dir) && !s.isTracked(dir)
		s.dependencies[dir] = answer
	}
	return answer
}

func (s *Sorter) looksLikeDependency(dir string) bool {
	if name := path.Base(dir); IsDependencyName(name) || name == "target" && s.exists(path.Join(dir, "../pom.xml")) {
		return true
	}
	return slices.ContainsFunc(dependencyMarks, func(mark string) bool { return s.exists(path.Join(dir, mark)) })
}

func (s *Sorter) isTracked(dir string) bool {
	inRoot, isInRoot := s.inputs.ToRoot(dir)
	if !isInRoot || s.inputs.Files.Lookup(inRoot) == nil {
		return false
	}
	tracked := s.tracked()
	i, _ := slices.BinarySearch(tracked, inRoot+"/")
	return i < len(tracked) && paths.Contains(inRoot, tracked[i])
}
