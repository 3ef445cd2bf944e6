//go:build linux

package layers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"tenon/internal/shadow"
	"tenon/internal/shadow/folders"
	"tenon/workspace"
)

// collector takes out of an upper layer all but the output that stays. The command has ended, so nothing changes
// under it.
type collector struct {
	inputs *shadow.RunInputs
	upper  string
	lower  []string
	sorter *shadow.Sorter

	outcome shadow.Outcome
	written []item
	budget  shadow.Budget
	spent   []string // to remove once every destination is known
}

func (c *collector) collect(ctx context.Context) (err error) {
	if folders.IsEmpty(c.upper) {
		return nil
	}
	c.lower = append(c.lower, c.inputs.Top)
	all := append([]string{c.upper}, c.lower...)
	exists := func(name string) bool { return existsIn(all, name) }
	// The command may have written ignore files, and those have a say too.
	if c.sorter, err = c.inputs.Sorter(ctx, exists); err != nil {
		return err
	}
	if ignoreFiles := c.ignoreFiles("."); len(ignoreFiles) > 0 {
		if c.sorter, err = c.inputs.Sorter(ctx, exists, ignoreFiles...); err != nil {
			return err
		}
	}
	_, err = c.folder(".", false)
	c.budget.SpareSources(&c.outcome)
	for _, name := range c.spent {
		err = errors.Join(err, folders.RemoveAll(filepath.Join(c.upper, name)))
	}
	return err
}

func (c *collector) ignoreFiles(dir string) (found []workspace.Content) {
	entries, _ := listUnlocked(filepath.Join(c.upper, dir)) // folder reports the error
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() && c.sorter.Destination(name, true) != shadow.ShadowOnly && entry.Name() != ".git" {
			found = append(found, c.ignoreFiles(name)...)
		} else if _, inRoot := c.inputs.ToRoot(name); inRoot && entry.Name() == ".gitignore" {
			if file, err := c.read(name); err == nil {
				found = append(found, file.Content)
			}
		}
	}
	return found
}

func listUnlocked(dir string) ([]fs.DirEntry, error) {
	if unix.Access(dir, unix.R_OK|unix.W_OK|unix.X_OK) != nil {
		_ = os.Chmod(dir, 0o755) // the command locked it; ReadDir reports a failure
	}
	return os.ReadDir(dir)
}

// folder sorts a folder's entries, and reports whether any stays. replaced says that nothing below shows through it.
func (c *collector) folder(dir string, replaced bool) (holdsOutput bool, err error) {
	entries, err := listUnlocked(filepath.Join(c.upper, dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		stays, problem := c.entry(name, entry, replaced)
		if holdsOutput, err = holdsOutput || stays, errors.Join(err, problem); !stays {
			c.spent = append(c.spent, name)
		}
	}
	return holdsOutput, err
}

func (c *collector) entry(name string, entry fs.DirEntry, replaced bool) (stays bool, err error) {
	wasFolder := isWhiteout(entry.Type()) && slices.ContainsFunc(c.lower, func(dir string) bool {
		return isFolder(filepath.Join(dir, name))
	})
	switch destination := c.sorter.Destination(name, entry.IsDir() || wasFolder); {
	case destination == shadow.ShadowOnly:
		return true, nil
	case destination == shadow.InGit:
		if holdsNewFile(filepath.Join(c.upper, name), c.inputs.Began) {
			c.outcome.InGit = append(c.outcome.InGit, name)
		}
		return c.inputs.Mode == shadow.Capture && holdsNewFile(filepath.Join(c.upper, name), time.Time{}), nil
	case entry.IsDir():
		return c.subfolder(name, destination, replaced)
	case destination == shadow.AboveRoot:
		c.outcome.AboveRoot = append(c.outcome.AboveRoot, name)
	default:
		if file, err := c.read(name); err != nil {
			c.outcome.Skipped = append(c.outcome.Skipped, fmt.Sprintf("%s: %v", file.Path, err))
		} else {
			c.add(file)
		}
	}
	return false, nil
}

func (c *collector) subfolder(
	name string, destination shadow.WriteDestination, replaced bool,
) (holdsOutput bool, err error) {
	dir := filepath.Join(c.upper, name)
	opaque, existed := isOpaque(dir), !replaced && existsIn(c.lower, name)
	inRoot, _ := c.inputs.ToRoot(name)
	report := func(change workspace.EntryType) {
		if destination == shadow.AboveRoot {
			c.outcome.AboveRoot = append(c.outcome.AboveRoot, name+"/")
		} else if inRoot != "." {
			c.add(item{Content: workspace.Content{Path: inRoot, Type: change, Mode: 0o755}})
		}
	}
	if opaque && existed {
		report(workspace.Missing)
	}
	if (opaque || !existed) && folders.IsEmpty(dir) {
		report(workspace.Dir)
	}
	if holdsOutput, err = c.folder(name, replaced || opaque); holdsOutput && opaque {
		err = errors.Join(err, unix.Lremovexattr(dir, opaqueAttribute)) // from now on the stage says what is deleted
	}
	return holdsOutput, err
}

func (c *collector) add(write item) {
	c.outcome.Writes = append(c.outcome.Writes, write.Content)
	c.written = append(c.written, write)
}

// read returns what is at a path under the root, other than a folder.
func (c *collector) read(name string) (file item, err error) {
	file.Path, _ = c.inputs.ToRoot(name)
	source := filepath.Join(c.upper, name)
	info, err := os.Lstat(source)
	switch {
	case err != nil || isWhiteout(info.Mode()):
		return file, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(source)
		file.Type, file.Data = workspace.Symlink, []byte(target)
		return file, err
	case !info.Mode().IsRegular():
		return file, errors.New("it is a socket or a pipe")
	}
	if err := c.budget.Admit(info.Size()); err != nil {
		return file, err
	}
	file.Type, file.Mode, file.modified = workspace.Regular, info.Mode().Perm(), info.ModTime()
	if file.Mode&0o400 == 0 {
		_ = os.Chmod(source, file.Mode|0o400) // ReadFile reports a failure
	}
	file.Data, err = os.ReadFile(source)
	return file, err
}
