package filetable

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tenon/internal/gitrepo"
	"tenon/workspace/internal/ignore"
)

// A ruleset finds the ignore rules of each folder.
type ruleset struct {
	root       string
	ignoreFile func(path string) []byte
	replaced   map[string][]byte    // ignore files to take from here and not from disk
	outer      *ignore.Rules        // what applies at the root before its own ignore file
	read       gitrepo.Reader       // for the settings of nested repositories
	tracked    []string             // sorted
	report     func(problem string) // may be nil
}

func newRuleset(folder *Folder, read gitrepo.Reader) ruleset {
	return ruleset{root: folder.path, read: read, ignoreFile: func(path string) []byte {
		content, _, _ := folder.readFile(path, nil, maxRulesSize) // git, too, goes on without a file it can't read
		return content
	}}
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
		if nested, ok := gitrepo.At(filepath.Join(r.root, dir), r.read); ok {
			rules = ignore.OfRepository(nested, dir, r.read)
		}
	}
	path := join(dir, ignore.FileName)
	content, replaced := r.replaced[path]
	if !replaced && (holds == nil || holds(ignore.FileName)) {
		content = r.ignoreFile(path)
		if flaw := ignore.Flaw(content); flaw != "" && r.report != nil {
			r.report(fmt.Sprintf("%s %s, so git and Tenon miss its patterns. Save it as UTF-8 with LF or CRLF.", path, flaw))
		}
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

	mu   sync.Mutex // guards what follows
	dirs map[string]*ignore.Rules
	top  *Matcher // of the repository's top level, once it is needed
}

// NewMatcher returns the rules of a folder's own ignore files, for a folder that has no table.
func NewMatcher(folder *Folder) *Matcher {
	return newMatcher(newRuleset(folder, new(sources).read))
}

func newMatcher(r ruleset) *Matcher {
	return &Matcher{ruleset: r, dirs: map[string]*ignore.Rules{}}
}

// Ignored reports whether git would ignore path, by its own name or that of a folder above it.
// A path may start with ../ to name another part of the repository, where the patterns alone decide.
func (m *Matcher) Ignored(path string, isDir bool) bool {
	if path == "" || path == "." {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if strings.HasPrefix(path, "../") {
		return m.ignoredAbove(filepath.Join(m.root, path), isDir)
	}
	dir, _ := split(path)
	return m.ignores(m.inside(dir), path, isDir)
}

func (m *Matcher) ignoredAbove(absolute string, isDir bool) bool {
	if m.top == nil {
		repository := gitrepo.Find(m.root, m.read)
		m.top = newMatcher(ruleset{root: repository.Top, outer: ignore.OfRepository(repository, "", m.read), read: m.read,
			ignoreFile: func(path string) []byte { return m.read(filepath.Join(repository.Top, path)) }})
	}
	path, inside := strings.CutPrefix(absolute, m.top.root+"/")
	return inside && m.top.root != "" && m.top.Ignored(path, isDir)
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
