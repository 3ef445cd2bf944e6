package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/paths"
	"tenon/workspace/internal/layer"
)

// One deletion or move takes at most this much, since all of it is kept for undo.
const (
	maxFolderEntries = 10_000
	maxFolderBytes   = 1 << 30
)

// MakeDir stages a folder. It reports false if the folder is already there.
func (c *Changeset) MakeDir(path string) (made bool, err error) {
	err = c.stage(func(base *layer.Tree) error {
		t, err := c.target(base, path, true)
		if err != nil {
			return err
		}
		switch t.proposal.TypeAt(t.name) {
		case Dir:
			return nil
		case Missing:
			if err = t.creatable(); err == nil {
				c.state.Put(base, t.name, layer.Folder())
				made = true
			}
			return err
		}
		return Errorf(Exists, "%s is already a file; delete or move it first", t.name)
	})
	return made && err == nil, err
}

// Delete stages the removal of a file, a link, or a folder with all in it. It returns what goes, folders aside.
func (c *Changeset) Delete(path string) (deleted []string, err error) {
	err = c.stage(func(base *layer.Tree) error {
		t, leaves, err := c.leaves(base, path)
		if err != nil {
			return err
		}
		for _, leaf := range leaves {
			if c.state.Put(base, leaf.Path, layer.Nothing); leaf.Type != Dir {
				deleted = append(deleted, leaf.Path)
			}
		}
		c.state.Prune(t.name)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return deleted, nil
}

// Move stages the move of a file, a link or a folder to a path that is free.
func (c *Changeset) Move(path, to string) error {
	return c.stage(func(base *layer.Tree) error {
		from, leaves, err := c.leaves(base, path)
		if err != nil {
			return err
		}
		dest, err := c.destination(from, to)
		if err != nil {
			return err
		}
		for _, leaf := range leaves {
			name, node := dest.name+strings.TrimPrefix(leaf.Path, from.name), from.proposal.At(leaf.Path)
			if err := c.client().rules.Load().Writable(name); err != nil {
				return err
			}
			if leaf.Type == Dir {
				c.state.Put(base, leaf.Path, layer.Nothing)
				c.state.Put(base, name, node)
			} else {
				c.state.Move(base, leaf.Path, name, node)
			}
		}
		c.state.Prune(from.name)
		return nil
	})
}

func (c *Changeset) destination(from target, to string) (target, error) {
	dest, err := c.target(from.base, to, false)
	written := filepath.Base(to)
	if dest.name == from.name && paths.Fold(written) == paths.Fold(filepath.Base(from.name)) {
		dest.name = filepath.Join(filepath.Dir(from.name), written) // where case is ignored, this changes only the spelling
	}
	switch {
	case err != nil:
		return dest, err
	case dest.name == from.name:
		return dest, Errorf(InvalidArgument, "%s is already at %s", from.name, to)
	case strings.HasPrefix(dest.name, from.name+"/"):
		return dest, Errorf(InvalidArgument, "%s can't be moved into itself", from.name)
	case dest.proposal.TypeAt(dest.name) == Dir:
		return dest, Errorf(Exists, "%s is an existing folder; give the whole new path, name included", dest.name)
	case strings.HasSuffix(to, "/") && from.proposal.TypeAt(from.name) != Dir:
		return dest, Errorf(InvalidArgument, "%s names a folder; give the whole new path, name included", to)
	case dest.proposal.TypeAt(dest.name) != Missing:
		return dest, Errorf(Exists, "%s already exists; delete it first, or choose another path", dest.name)
	}
	return dest, dest.creatable()
}

// leaves lists the files, links and empty folders at and under a path, once it is sure that all can be taken away.
func (c *Changeset) leaves(base *layer.Tree, path string) (target, []Entry, error) {
	t, err := c.target(base, path, false)
	if err != nil {
		return t, nil, err
	}
	top, _ := t.proposal.Stat(t.name)
	if t.name == "." {
		return t, nil, Errorf(InvalidArgument, "the workspace root can't be deleted or moved")
	} else if top.Type == Missing {
		return t, nil, layer.Nothing.NotText(t.name)
	}
	var leaves []Entry
	var size int64
	for queue := []Entry{top}; len(queue) > 0; queue = queue[1:] {
		entry := queue[0]
		if err := c.client().rules.Load().Writable(entry.Path); err != nil {
			return t, nil, err
		}
		var children []Entry
		if entry.Type == Dir {
			if children, err = t.proposal.List(entry.Path); err != nil {
				return t, nil, err
			}
		}
		if queue = append(queue, children...); len(children) == 0 {
			leaves, size = append(leaves, entry), size+entry.Size
		}
		if entry.Size > layer.MaxFileBytes {
			return t, nil, layer.TooLargeToStage(entry.Path, entry.Size)
		}
		if len(leaves)+len(queue)-1 > maxFolderEntries || size > maxFolderBytes {
			return t, nil, Errorf(TooLarge,
				"%s holds more than the %d files or %d MiB that one deletion or move can take; use a live command",
				t.name, maxFolderEntries, maxFolderBytes>>20)
		}
	}
	for _, leaf := range leaves {
		if err := t.proposal.At(leaf.Path).Err; err != nil {
			return t, nil, err
		}
	}
	slices.SortFunc(leaves, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return t, leaves, nil
}
