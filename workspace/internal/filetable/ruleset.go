package filetable

import (
	"slices"
	"strings"
	"sync"

	"tenon/workspace/internal/ignore"
)

// A ruleset finds the ignore rules of each folder.
type ruleset struct {
	folder   *Folder
	outer    *ignore.Rules     // what applies at the root before its own ignore file
	read     ignore.Reader     // for the settings of nested repositories
	tracked  []string          // sorted
	replaced map[string][]byte // ignore files to take from here and not from disk
}

// enter returns the rules inside dir, given those of its parent. A nil holds stands for "look and see".
func (r *ruleset) enter(parent *ignore.Rules, dir string, holds func(name string) bool) *ignore.Rules {
	rules := parent
	switch {
	case dir == "":
		rules = r.outer
	case parent.Ignores(dir, true):
		return ignore.Excluded()
	case holds == nil || holds(".git"):
		if nested, ok := ignore.At(r.folder.absolute(dir), r.read); ok {
			rules = nested.RulesAt(dir, r.read)
		}
	}
	path := join(dir, ignore.FileName)
	content, replaced := r.replaced[path]
	if !replaced && (holds == nil || holds(ignore.FileName)) {
		content, _, _ = r.folder.ReadFile(path, nil, maxRulesSize) // git, too, goes on without a file it can't read
	}
	return rules.With(dir, content)
}

// ignores is Rules.Ignores, except for what git tracks and the folders that lead to it.
func (r *ruleset) ignores(rules *ignore.Rules, path string, isDir bool) bool {
	if !rules.Ignores(path, isDir) {
		return false
	}
	if _, tracked := slices.BinarySearch(r.tracked, path); tracked || !isDir {
		return !tracked
	}
	next, _ := slices.BinarySearch(r.tracked, path+"/")
	return next == len(r.tracked) || !strings.HasPrefix(r.tracked[next], path+"/")
}

// A Matcher says whether any path is ignored, whether it exists or not. It reads each
// ignore file once, so take a new one for each batch of questions.
type Matcher struct {
	ruleset

	mu   sync.Mutex // guards dirs
	dirs map[string]*ignore.Rules
}

// Ignored reports whether git would ignore path, by its own name or that of a folder above it.
func (m *Matcher) Ignored(path string, isDir bool) bool {
	if path == "" || path == "." {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	dir, _ := split(path)
	return m.ignores(m.inside(dir), path, isDir)
}

func (m *Matcher) inside(dir string) *ignore.Rules {
	rules, known := m.dirs[dir]
	if !known {
		if parent, _ := split(dir); dir != "" {
			rules = m.inside(parent)
		}
		rules = m.enter(rules, dir, nil)
		m.dirs[dir] = rules
	}
	return rules
}
