package shadow

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"

	"tenon/internal/paths"
	"tenon/workspace"
)

// fileSet is the disk with overrides on top. Its paths are relative to the root.
type fileSet struct {
	disk      *workspace.Files
	overrides []workspace.Content
	byPath    map[string]workspace.Content
}

func newFileSet(disk *workspace.Files, overrides []workspace.Content) *fileSet {
	f := &fileSet{disk: disk, overrides: overrides, byPath: make(map[string]workspace.Content, len(overrides))}
	for _, content := range overrides {
		f.byPath[content.Path] = content
	}
	return f
}

// entry returns what is at a path, without the data if that is the disk's.
func (f *fileSet) entry(name string) (content workspace.Content, onDisk bool) {
	if content, overridden := f.byPath[name]; overridden {
		return content, false
	}
	content.Path = name
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if above, overridden := f.byPath[dir]; overridden && above.Type != workspace.Dir {
			return content, false
		}
	}
	switch entry := f.disk.Lookup(name); {
	case entry == nil:
	case entry.Mode.IsDir():
		content.Type = workspace.Dir
	case entry.Mode&fs.ModeSymlink != 0:
		content.Type = workspace.Symlink
	default:
		content.Type, content.Mode = workspace.Regular, entry.Mode.Perm()
	}
	return content, true
}

// read returns what is at a path. A file that is too large to stage, or can't be read, has no data.
func (f *fileSet) read(name string) workspace.Content {
	content, onDisk := f.entry(name)
	if onDisk && content.Type == workspace.Symlink {
		target, _ := f.disk.Readlink(name)
		content.Data = []byte(target)
	} else if onDisk && content.Type == workspace.Regular {
		content.Data, _, _ = f.disk.ReadFile(name, nil, workspace.MaxTextBytes)
	}
	return content
}

// size is the length of a file, or of a link's target.
func (f *fileSet) size(name string) int64 {
	if content, onDisk := f.entry(name); !onDisk || content.Type == workspace.Missing {
		return int64(len(content.Data))
	}
	return f.disk.Lookup(name).Size
}

// under lists the files and links in a folder, at any depth.
func (f *fileSet) under(dir string) []string {
	names := map[string]bool{}
	for entry := range f.disk.Under(dir) {
		names[entry.Path] = true
	}
	for _, content := range f.overrides {
		if paths.Contains(dir, content.Path) {
			names[content.Path] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool {
		content, _ := f.entry(name)
		return !isLeaf(content)
	})
}

// replacesFolder reports whether a write takes a folder away, and so all that was in it.
func (f *fileSet) replacesFolder(write workspace.Content) bool {
	before, _ := f.entry(write.Path)
	return write.Type != workspace.Dir && !isLeaf(before) &&
		(write.Type == workspace.Missing || before.Type == workspace.Dir)
}

// changes says, for each file or link that the writes affect, what they make of it.
func (f *fileSet) changes(writes []workspace.Content) map[string]workspace.Content {
	changes := map[string]workspace.Content{}
	for _, write := range writes {
		if f.replacesFolder(write) {
			for _, name := range f.under(write.Path) {
				if _, known := changes[name]; !known {
					changes[name] = workspace.Content{Path: name}
				}
			}
		}
		if before, _ := f.entry(write.Path); isLeaf(write) {
			changes[write.Path] = write
		} else if isLeaf(before) {
			changes[write.Path] = workspace.Content{Path: write.Path}
		}
	}
	return changes
}

// without returns the writes as they would be had they left the spared files alone.
func (f *fileSet) without(writes []workspace.Content, spared map[string]bool) []workspace.Content {
	if len(spared) == 0 {
		return writes
	}
	holdsSpared := map[string]bool{}
	for name := range spared {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			holdsSpared[dir] = true
		}
	}
	isAtSpared := func(name string) bool {
		for ; name != "." && !spared[name]; name = path.Dir(name) {
		}
		return name != "."
	}
	changes := f.changes(writes)
	var rest []workspace.Content
	for _, write := range writes {
		switch {
		case isAtSpared(write.Path):
		case holdsSpared[write.Path] && write.Type != workspace.Dir:
			for _, name := range f.under(write.Path) {
				if !spared[name] && changes[name].Type == workspace.Missing {
					rest = append(rest, workspace.Content{Path: name})
				}
			}
		default:
			rest = append(rest, write)
		}
	}
	return rest
}

func isLeaf(content workspace.Content) bool {
	return content.Type == workspace.Regular || content.Type == workspace.Symlink
}

func isProgram(content workspace.Content) bool {
	return content.Type == workspace.Regular && content.Mode&0o100 != 0
}

func sameContent(a, b workspace.Content) bool {
	return a.Type == b.Type && isProgram(a) == isProgram(b) && bytes.Equal(a.Data, b.Data)
}
