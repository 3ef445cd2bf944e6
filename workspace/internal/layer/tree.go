package layer

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Tree is staged nodes over the buffers of one moment, over the disk as it is when read.
type Tree struct {
	disk    *Disk
	buffers map[string]*buffer
	staged  map[string]*Node
	// children names, for each folder, what staged nodes and buffers put in it.
	children func() map[string]map[string]bool

	// A frozen tree remembers what it has read from the lower layers, and looked up on the disk.
	nodes   map[string]*Node
	lookups lookups
}

// Entry describes a node without its content.
type Entry struct {
	Path string
	Name string
	Type Type
	Size int64
}

// NewTree lays buffers, which may be nil, over a disk.
func NewTree(disk *Disk, buffers *Buffers) *Tree {
	t := &Tree{disk: disk}
	if buffers != nil {
		t.buffers = buffers.snapshot()
	}
	return t.With(nil)
}

// With returns t's lower layers under other staged nodes.
func (t *Tree) With(staged map[string]*Node) *Tree {
	next := *t
	next.staged = staged
	next.children = sync.OnceValue(next.findChildren)
	return &next
}

// Frozen returns a tree that reads each path once, so that one piece of work sees one state. It is for a single
// goroutine. A tree that is frozen already is returned as it is.
func (t *Tree) Frozen() *Tree {
	if t.nodes != nil {
		return t
	}
	next := *t
	next.nodes, next.lookups = map[string]*Node{}, lookups{}
	return &next
}

// Unfrozen undoes Frozen.
func (t *Tree) Unfrozen() *Tree {
	next := *t
	next.nodes, next.lookups = nil, nil
	return &next
}

// Encoding is the disk's legacy encoding.
func (t *Tree) Encoding() string { return t.disk.Encoding() }

func (t *Tree) findChildren() map[string]map[string]bool {
	children := map[string]map[string]bool{}
	add := func(name string) {
		for ; name != "." && !children[parent(name)][path.Base(name)]; name = parent(name) {
			if children[parent(name)] == nil {
				children[parent(name)] = map[string]bool{}
			}
			children[parent(name)][path.Base(name)] = true
		}
	}
	for name, node := range t.staged {
		if node.Type != Missing {
			add(name)
		}
	}
	for name := range t.buffers {
		if t.staged[name] == nil {
			add(name)
		}
	}
	return children
}

// implied reports whether a path is a folder only because something is staged or open in it.
func (t *Tree) implied(name string, found Type) bool {
	return found == Missing && len(t.children()[name]) > 0
}

// At returns the node at a path.
func (t *Tree) At(name string) *Node {
	node := t.staged[name]
	if node == nil {
		node = t.Lower(name)
	}
	if t.implied(name, node.Type) {
		return Folder()
	}
	return node
}

// Lower returns the node that the buffers and the disk have at a path.
func (t *Tree) Lower(name string) *Node {
	if node := t.nodes[name]; node != nil {
		return node
	}
	node := t.disk.at(name, t.lookups)
	if b := t.buffers[name]; b != nil && (node.Type == Regular || node.Type == Missing) {
		node = b.over(node)
	}
	if t.nodes != nil {
		t.nodes[name] = node
	}
	return node
}

// Stat describes a path without reading a closed file.
func (t *Tree) Stat(name string) (Entry, error) {
	entry := Entry{Path: name, Name: path.Base(name)}
	if t.staged[name] != nil || t.buffers[name] != nil {
		node := t.At(name)
		if entry.Type = node.Type; node.Data != nil {
			entry.Size = int64(len(node.Data.Data))
		}
		return entry, nil
	}
	info, err := t.disk.Lstat(name, t.lookups)
	switch {
	case err != nil:
		return entry, unreadable(name, err)
	case info != nil:
		entry.Type, entry.Size = TypeOf(info.Mode()), info.Size()
	case t.implied(name, Missing):
		entry.Type = Dir
	}
	return entry, nil
}

// TypeAt is the type of a path, or Missing if it can't be examined.
func (t *Tree) TypeAt(name string) Type {
	entry, _ := t.Stat(name)
	return entry.Type
}

// List returns a folder's entries by name.
func (t *Tree) List(dir string) ([]Entry, error) {
	onDisk, err := t.disk.list(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	found := map[string]fs.DirEntry{}
	for _, d := range onDisk {
		found[d.Name()] = d
	}
	for name := range t.children()[dir] {
		found[name] = nil
	}
	entries := make([]Entry, 0, len(found))
	for name, d := range found {
		entry := Entry{Path: path.Join(dir, name), Name: name}
		if d == nil || t.staged[entry.Path] != nil {
			entry, _ = t.Stat(entry.Path)
		} else if info, err := d.Info(); err == nil {
			entry.Type, entry.Size = TypeOf(info.Mode()), info.Size()
		}
		if entry.Type != Missing {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// Empty reports whether a folder certainly holds nothing.
func (t *Tree) Empty(dir string) bool {
	entries, err := t.List(dir)
	return err == nil && len(entries) == 0
}

// Blocker returns the ancestor of a path that is something other than a folder, or "" if none is.
func (t *Tree) Blocker(name string) string {
	for end := range len(name) {
		if name[end] != '/' {
			continue
		}
		switch dir := name[:end]; t.TypeAt(dir) {
		case Dir:
		case Missing:
			if t.staged[dir] == nil {
				return "" // no layer has anything below it
			}
		default:
			return dir
		}
	}
	return ""
}

// parent is path.Dir for a canonical path. path.Dir cleans its result, which is slow when done for each ancestor.
func parent(name string) string {
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		return name[:slash]
	}
	return "."
}

// Covered returns, in order, the paths that are staged or open.
func (t *Tree) Covered() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(t.staged)), maps.Keys(t.buffers))
	slices.Sort(names)
	return slices.Compact(names)
}

// Covers reports whether a path is staged or open.
func (t *Tree) Covers(name string) bool { return t.staged[name] != nil || t.buffers[name] != nil }

// Staged reports whether a path is staged.
func (t *Tree) Staged(name string) bool { return t.staged[name] != nil }
