package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"tenon/workspace"
)

// update is one pass over a mirror's stale paths.
type update struct {
	*Mirror
	view View
	// Folders, as this pass leaves them.
	made, removed map[string]bool
	// touched holds the other paths that it changes.
	touched map[string]bool
}

// item is what belongs at one path.
type item struct {
	workspace.Content
	staged bool // Data is set; otherwise the bytes are the source's
}

func (u *update) run(ctx context.Context) error {
	for name := range u.overrides {
		// An override goes down with a folder that is cleared.
		if u.underStale(name) {
			u.Reset(name)
		}
	}
	var folders, leaves, absent []item
	for _, name := range slices.Sorted(maps.Keys(u.stale)) {
		switch want := u.wanted(name); want.Type {
		case workspace.Dir:
			folders = append(folders, want)
		case workspace.Missing:
			absent = append(absent, want)
		default:
			leaves = append(leaves, want)
		}
	}
	if err := u.reserve(leaves); err != nil {
		return err
	}
	u.made, u.removed = map[string]bool{".": true}, map[string]bool{}
	for _, want := range slices.Backward(absent) {
		if err := u.remove(want); err != nil {
			return err
		}
	}
	for _, want := range folders {
		if err := u.makeFolder(want.Path); err != nil {
			return err
		}
	}
	if err := u.placeAll(ctx, leaves); err != nil {
		return err
	}
	return u.outdateBuilds()
}

func (u *update) wanted(name string) item {
	if content, staged := u.overrides[name]; staged {
		return item{content, true}
	}
	want := item{Content: workspace.Content{Path: name}}
	stamp := u.InSource(name)
	want.Mode = stamp.Mode.Perm()
	switch {
	case !stamp.Exists() || u.underReplacedFolder(name) || u.view.Withheld(name) && !u.installs.stamp(name).Exists():
	case stamp.IsDir():
		want.Type = workspace.Dir
	case stamp.IsLink():
		want.Type = workspace.Symlink
	default:
		want.Type = workspace.Regular
	}
	return want
}

func (u *update) underStale(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, staged := u.overrides[dir]; u.stale[dir] || staged {
			return true
		}
	}
	return false
}

// underReplacedFolder reports whether an override has deleted or replaced a folder above the path.
func (u *update) underReplacedFolder(name string) bool {
	for dir := path.Dir(name); dir != "." && len(u.overrides) > 0; dir = path.Dir(dir) {
		if content, staged := u.overrides[dir]; staged && content.Type != workspace.Dir {
			return true
		}
	}
	return false
}

// reserve refuses, before anything is copied, what the cap has no room for.
func (u *update) reserve(leaves []item) error {
	if !u.filled {
		u.clones = u.canClone(leaves)
	}
	var growth int64
	byFolder := map[string]int64{}
	for _, want := range leaves {
		bytes := u.InSource(want.Path).DiskUse() - u.copy.Stamp(want.Path).DiskUse()
		top, _, _ := strings.Cut(want.Path, "/")
		growth, byFolder[top] = growth+bytes, byFolder[top]+bytes
	}
	if u.clones || growth <= 0 || u.MakeRoom(growth) {
		return nil
	}
	largest := slices.MaxFunc(slices.Sorted(maps.Keys(byFolder)), func(a, b string) int {
		return int(byFolder[a] - byFolder[b])
	})
	return workspace.Errorf(workspace.TooLarge,
		"the copy of %s needs %d MB more (%d MB of it for %s), which is past the cap on shadows. "+
			"Raise shell.shadowMb, remove build output, or use the overlay shadow",
		u.Source, growth>>20, byFolder[largest]>>20, largest)
}

func (u *update) remove(want item) error {
	delete(u.leaks, want.Path)
	have := u.copy.Stamp(want.Path)
	if !have.Exists() {
		return nil
	}
	u.remember(want.Path, have)
	if !have.IsDir() || want.staged || u.stale[want.Path] || u.view.Withheld(want.Path) {
		return u.clear(want.Path)
	}
	// This folder is a command's or was an override's parent. It stays while it holds output or another override.
	err := u.to.Remove(want.Path)
	u.removed[want.Path] = err == nil
	if errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, syscall.EEXIST) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// clear removes whatever is at a path.
func (u *update) clear(name string) error {
	if u.to.RemoveAll(name) != nil {
		for _, dir := range slices.Concat([]string{path.Dir(name), name}, u.copy.Below(name)) {
			if dir == "." || u.copy.Stamp(dir).IsDir() {
				_ = u.to.Chmod(dir, 0o700) // a command locked it; the second try reports what stays locked
			}
		}
		if err := u.to.RemoveAll(name); err != nil {
			return err
		}
	}
	u.removed[name] = true
	return nil
}

// present reports whether what the copy held at a path before this pass is still there.
func (u *update) present(name string) bool {
	for dir := name; dir != "." && len(u.removed) > 0; dir = path.Dir(dir) {
		if u.removed[dir] {
			return false
		}
	}
	return u.copy.Stamp(name).Exists()
}

func (u *update) makeFolder(name string) error {
	if u.made[name] {
		return nil
	}
	if err := u.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	u.made[name] = true
	mode := fs.FileMode(0o755)
	if stamp := u.InSource(name); stamp.IsDir() {
		mode = stamp.Mode.Perm() | 0o700
	}
	if have := u.copy.Stamp(name); u.present(name) {
		if have.IsDir() && have.Mode.Perm()&0o700 == 0o700 {
			return nil
		} else if have.IsDir() {
			return u.to.Chmod(name, mode)
		}
		if err := u.clear(name); err != nil {
			return err
		}
	}
	return u.to.Mkdir(name, mode)
}

func (u *update) placeAll(ctx context.Context, leaves []item) error {
	byFolder := map[string][]item{}
	for _, want := range leaves {
		dir := path.Dir(want.Path)
		byFolder[dir] = append(byFolder[dir], want)
		err := u.makeFolder(dir)
		if err == nil && u.copy.Stamp(want.Path).IsDir() {
			err = u.clear(want.Path)
		}
		if err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for dir, items := range byFolder {
		group.Go(func() error { return u.placeFolder(ctx, dir, items) })
	}
	return group.Wait()
}

func (u *update) placeFolder(ctx context.Context, dir string, items []item) error {
	to, err := u.to.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer to.Close()
	at := folder{to: to}
	if at.from, err = u.from.OpenRoot(dir); err == nil { // only overrides can be placed without it
		defer at.from.Close()
	}
	installed := folder{to: to}
	if u.installs.stamp(dir).IsDir() || dir == "." && u.installs.root != nil {
		if installed.from, err = u.installs.root.OpenRoot(dir); err == nil {
			defer installed.from.Close()
		}
	}
	for _, want := range items {
		if err := ctx.Err(); err != nil {
			return err
		}
		at := at
		if u.installs.stamp(want.Path).Exists() {
			at = installed
		}
		if err := u.place(at, want); err != nil {
			return fmt.Errorf("copying %s: %w", want.Path, err)
		}
	}
	return nil
}
