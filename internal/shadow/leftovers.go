package shadow

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/internal/shadow/folders"
)

// Leftover is something that a command left in a shadow and that is in no hunk: a file, a link, an empty folder or
// a deletion.
type Leftover struct {
	// Name is relative to the top, or else absolute, as commands spell it.
	Name string
	// File is where the server finds it.
	File string
	// InCache marks a write to the shadow's own version of a toolchain's cache.
	InCache bool
}

// selfCheckingCaches name the caches and logs that their programs check against the source, or never read.
var selfCheckingCaches = strings.Fields(`__pycache__ .pytest_cache .mypy_cache .ruff_cache go-build node-compile-cache
	_logs _update-notifier-last-checked pytest-of-* hsperfdata_*`)

// IsHarmless reports whether a leftover at this path can't change what a later command does.
func IsHarmless(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.ContainsFunc(selfCheckingCaches, func(pattern string) bool {
			prefix, isFamily := strings.CutSuffix(pattern, "*")
			return part == pattern || isFamily && strings.HasPrefix(part, prefix)
		})
	})
}

// onlyCaches reports whether all the leftovers lie in toolchains' caches, or in folders that carry the standard mark
// of one, as cargo's target does. The programs that keep those check them against the source.
func onlyCaches(leftovers iter.Seq[Leftover]) bool {
	var marked, others []string
	for leftover := range leftovers {
		if dir, base := path.Split(leftover.Name); base == "CACHEDIR.TAG" && dir != "" {
			marked = append(marked, dir)
		} else if !leftover.InCache && !IsHarmless(leftover.Name) {
			others = append(others, leftover.Name)
		}
	}
	return !slices.ContainsFunc(others, func(name string) bool {
		return !slices.ContainsFunc(marked, func(dir string) bool { return strings.HasPrefix(name, dir) })
	})
}

// LeftoversIn yields what has changed under a folder since a time. It passes over what IsHarmless,
// and returns false once yield has.
func LeftoversIn(dir Leftover, since time.Time, yield func(Leftover) bool) bool {
	entries, _ := os.ReadDir(dir.File) // what can't be listed, no command can use
	for _, entry := range entries {
		if IsHarmless(entry.Name()) {
			continue
		}
		next := Leftover{path.Join(dir.Name, entry.Name()), filepath.Join(dir.File, entry.Name()), dir.InCache}
		modified, changed := folders.Times(next.File)
		isNew, inside := !changed.Before(since), since
		if !entry.IsDir() || folders.IsEmpty(next.File) {
			if isNew && !yield(next) {
				return false
			}
			continue
		}
		if isNew && modified.Before(since) { // it was moved here, which leaves its entries' times as they were
			inside = time.Time{}
		}
		if !LeftoversIn(next, inside, yield) {
			return false
		}
	}
	return true
}

// fileClock reads the clock that dates the files in dir, which lags behind time.Now.
func fileClock(dir string) (time.Time, error) {
	name := filepath.Join(dir, "clock")
	if err := os.WriteFile(name, []byte{0}, 0o600); err != nil {
		return time.Time{}, err
	}
	_, changed := folders.Times(name)
	return changed, nil
}
