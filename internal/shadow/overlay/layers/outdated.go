//go:build linux

package layers

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"tenon/internal/shadow"
	"tenon/internal/shadow/folders"
	"tenon/workspace"
)

// outputBudget is how many entries of the real tree's ignored output builtSince looks at. No watcher covers them.
const outputBudget = 4000

// dropOutdated removes the output that would hide a change in the real tree, or that is no longer ignored.
// It reports whether it removed any.
func (s *Stack) dropOutdated(ctx context.Context, inputs *shadow.RunInputs) (bool, error) {
	if !s.Used() {
		return false, nil
	}
	var outdatedInGit []string
	if inputs.GitDir != "" {
		outdatedInGit = review{layer: s.path(s.gitUpper), top: inputs.GitDir, since: s.prepared}.folder(".", shadow.InGit)
	}
	var layers []string
	for _, name := range append([]string{s.upper}, s.frozen...) {
		layers = append(layers, s.path(name))
	}
	all := append(slices.Clone(layers), s.stage.dir, cmp.Or(inputs.Installed.Files(), inputs.Top), inputs.Top)
	sorter, err := inputs.Sorter(ctx, func(name string) bool { return existsIn(all, name) })
	if err != nil {
		return false, err
	}
	// Find them all first: removing one could change another's destination.
	var outdated []string
	for _, layer := range layers {
		review := review{layer: layer, top: inputs.Top, since: s.prepared, sorter: sorter}
		outdated = append(outdated, review.folder(".", shadow.Staged)...)
	}
	for _, path := range slices.Concat(outdated, outdatedInGit) {
		if err := folders.RemoveAll(path); err != nil {
			return true, err
		}
	}
	return slices.ContainsFunc(outdated, func(path string) bool { return !strings.Contains(path, "/.git/") }), nil
}

// review compares one layer with the real tree. In folders of output it goes only where both have a folder.
type review struct {
	layer, top string
	since      time.Time
	sorter     *shadow.Sorter
}

func (r review) folder(dir string, inherited shadow.WriteDestination) (outdated []string) {
	entries, _ := os.ReadDir(filepath.Join(r.layer, dir)) // one that a command locked stays as it is
	for _, entry := range entries {
		name, destination := path.Join(dir, entry.Name()), inherited
		inLayer := filepath.Join(r.layer, name)
		if destination != shadow.ShadowOnly && destination != shadow.InGit {
			destination = r.sorter.Destination(name, entry.IsDir() || r.hidesFolder(name, entry))
		}
		stays := destination == shadow.ShadowOnly || destination == shadow.InGit
		real, err := os.Lstat(filepath.Join(r.top, name))
		changed := err == nil && changeTime(real).After(r.since)
		merged := err == nil && real.IsDir() && entry.IsDir()
		if destination == shadow.InGit && merged && changed {
			_ = unix.Lremovexattr(inLayer, opaqueAttribute) // both sides have added objects, and both are needed
		}
		switch {
		case !stays && !entry.IsDir(), changed && (!merged || isOpaque(inLayer)):
			outdated = append(outdated, inLayer)
		case merged, !stays:
			outdated = append(outdated, r.folder(name, destination)...)
		}
	}
	return outdated
}

func (r review) hidesFolder(name string, entry os.DirEntry) bool {
	return isWhiteout(entry.Type()) && isFolder(filepath.Join(r.top, name))
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// builtSince reports whether the real tree's ignored output has changed in a way that could outdate an override.
// It looks at shallow entries first, and a build all but always touches one of those.
func builtSince(inputs *shadow.RunInputs, since time.Time) bool {
	if since.IsZero() || !slices.ContainsFunc(inputs.Overrides, func(c workspace.Content) bool {
		return c.Type == workspace.Regular
	}) {
		return false
	}
	var queue []string
	for _, entry := range inputs.Files.IgnoredRoots() {
		queue = append(queue, filepath.Join(inputs.Root, entry.Path))
	}
	if inputs.Top != inputs.Root {
		queue = append(queue, filepath.Join(inputs.Top, "target"), filepath.Join(inputs.Top, "build"))
	}
	for i := 0; i < min(len(queue), outputBudget); i++ {
		info, err := os.Lstat(queue[i])
		if err != nil || shadow.IsDependencyName(info.Name()) {
			continue
		}
		if changeTime(info).After(since) {
			return true
		}
		if info.IsDir() && len(queue) < outputBudget {
			queue = append(queue, someEntries(queue[i], outputBudget/16)...)
		}
	}
	return false
}

func someEntries(dir string, most int) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(most)
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}
