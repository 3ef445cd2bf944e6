package filetable

import (
	"context"
	"slices"

	"tenon/internal/gitrepo"
	"tenon/workspace/internal/ignore"
)

// gitIndex says which state of git's index the list of tracked files came from.
type gitIndex struct {
	path   string // "" outside a repository
	stamp  Stamp
	listed bool
}

// loadRules brings up to date what no watch covers: the rules from outside the tree, and the tracked files.
func (t *Table) loadRules(ctx context.Context) {
	if t.options.PrivateOnly {
		return
	}
	if t.sources == nil || t.sources.changed() {
		t.sources = new(sources)
		repository := gitrepo.Find(t.folder.path, t.sources.read)
		t.ruleset = newRuleset(t.folder, t.sources.read)
		t.ruleset.report = t.options.Report
		t.ruleset.outer = ignore.Outer(repository, t.folder.path, t.sources.read)
		t.gitIndex = gitIndex{path: repository.IndexFile()}
		t.touch("")
	}
	if t.gitIndex.path == "" {
		return
	}
	stamp := stampAt(t.gitIndex.path)
	if t.gitIndex.listed && stamp == t.gitIndex.stamp {
		return
	}
	var tracked []string
	if stamp != (Stamp{}) {
		var err error
		if tracked, err = t.options.Tracked(ctx); ctx.Err() != nil {
			return
		} else if err != nil {
			t.options.Log.Warn("tracked files that an ignore rule matches will be left out", "reason", err)
		}
	}
	t.gitIndex.stamp, t.gitIndex.listed = stamp, true
	t.setTracked(slices.Compact(slices.Sorted(slices.Values(tracked))))
}

// setTracked looks again at each path that git has begun or ceased to track.
func (t *Table) setTracked(tracked []string) {
	before, after := t.ruleset.tracked, tracked
	t.ruleset.tracked = tracked
	if _, all := t.touched[""]; all {
		return
	}
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0] < after[0]:
			t.touchIfIgnorable(before[0])
			before = before[1:]
		case len(before) == 0 || after[0] < before[0]:
			t.touchIfIgnorable(after[0])
			after = after[1:]
		default:
			before, after = before[1:], after[1:]
		}
	}
}

// touchIfIgnorable touches the highest part of path that the rules match: tracking decides whether that is listed.
func (t *Table) touchIfIgnorable(path string) {
	for end := 1; end <= len(path); end++ {
		if end < len(path) && path[end] != '/' {
			continue
		}
		dir, _ := split(path[:end])
		if rules := t.rules[dir]; rules.Ignores(path[:end], true) || rules.Ignores(path[:end], false) {
			t.touch(path[:end])
			return
		}
	}
}
