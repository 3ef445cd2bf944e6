package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"sync/atomic"

	"tenon/internal/paths"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/confine"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/textform"
)

// EntryType says what is at a path.
type EntryType = layer.Type

// The types of entry.
const (
	Missing = layer.Missing
	Regular = layer.Regular
	Dir     = layer.Dir
	Symlink = layer.Symlink
	Special = layer.Special
)

// Entry describes what is at a path: its Path, Name, Type and Size.
type Entry = layer.Entry

// Content is the whole state of one path.
type Content struct {
	Path string
	Type EntryType   // Missing when deleted
	Mode fs.FileMode // permission bits
	Data []byte      // a file's bytes as they would be saved, or a link's target; never modify them
}

// Document is a text file as tools see it.
type Document struct {
	Path string // canonical
	Text string // no BOM, LF for CRLF; bytes that can't be decoded are kept, so it may be invalid UTF-8
	// Encoding is "utf-8", a UTF-16 or UTF-32 such as "utf-16le", the name in Settings.Encoding, or "unknown".
	Encoding string
}

// View is the buffers and staged text of one moment, over the disk as it is when read.
type View struct {
	w       *Workspace
	tree    *layer.Tree
	touched []string // every path that the changeset has a hunk for, applied or not
	folders []string // those of them where it makes or removes a folder
	pin     atomic.Pointer[pin]
}

// View is the open buffers over the disk.
func (w *Workspace) View() *View { return &View{w: w, tree: w.lower()} }

// Decode gives the Document text of a file's bytes, or false for a binary. Plain UTF-8 with LF is returned as it is.
func (w *Workspace) Decode(data []byte) (text []byte, ok bool) {
	decoded, ok := textform.Text(blob.Adopt(data).Data, w.Encoding())
	if !ok {
		return nil, false
	}
	return blob.New(textform.WithLF(decoded)).Bytes(), true
}

// Encoding is the valid value of Settings.Encoding that is in effect, or "".
func (w *Workspace) Encoding() string { return w.disk.Encoding() }

func linksIn(tree *layer.Tree) confine.Links {
	tree = tree.Frozen() // so that each folder on the way is examined once
	return func(name string) confine.Found {
		if name == "." {
			return confine.Found{Name: name}
		}
		stored, kind := tree.Spelling(name)
		found := confine.Found{Name: stored, Missing: kind == Missing}
		if kind == Symlink {
			if link := tree.At(stored); link.Type == Symlink && link.Data != nil {
				found.Target = link.Data.Data
			}
		}
		return found
	}
}

// Resolve is Workspace.Resolve with staged links and folders taken into account.
func (v *View) Resolve(path string) (string, error) {
	return v.w.rules.Load().ForReading(path, linksIn(v.tree))
}

// place is a path that may be read, in the tree that holds it.
type place struct {
	Entry // under its canonical name
	tree  *layer.Tree
	name  string // in tree
}

// visit resolves a path that must exist, and keeps the readable folder that holds it open while use runs.
func (v *View) visit(name string, use func(place) error) error {
	canonical, err := v.Resolve(name)
	if err = cmp.Or(v.w.checkRoot(), err); err != nil {
		return err
	}
	at := place{tree: v.tree, name: canonical}
	if path.IsAbs(canonical) {
		dir := v.w.rules.Load().ReadableFolder(canonical)
		root, err := os.OpenRoot(dir)
		if err != nil {
			return Errorf(NotFound, "%s can't be read: %w", name, err)
		}
		defer root.Close()
		disk := &layer.Disk{Root: root}
		disk.SetEncoding(v.tree.Encoding())
		at.tree = layer.NewTree(disk, nil)
		at.name, _ = paths.Within(dir, canonical)
	}
	if at.Entry, err = at.tree.Stat(at.name); err != nil {
		return err
	}
	if at.Path = canonical; at.Type == Missing {
		return layer.Nothing.NotText(name)
	}
	return use(at)
}

// Read returns a text file. The error is NotFound, Permission, Unsupported (a binary, a folder) or TooLarge.
func (v *View) Read(path string) (*Document, error) {
	var document *Document
	err := v.visit(path, func(at place) error {
		node, err := textAt(at.tree, at.name, at.Path)
		if err == nil {
			document = newDocument(at.Path, node)
		}
		return err
	})
	return document, err
}

// textAt refuses a file that is too large before reading it.
func textAt(tree *layer.Tree, name, shown string) (*layer.Node, error) {
	if entry, _ := tree.Stat(name); entry.Type == Regular && entry.Size > MaxTextBytes {
		return nil, layer.TooLargeForText(shown, entry.Size)
	}
	node := tree.At(name)
	return node, node.NotText(shown)
}

func newDocument(name string, node *layer.Node) *Document {
	return &Document{Path: name, Text: textform.WithLF(node.Text.Data), Encoding: node.Form.Encoding}
}

// Stat describes a path, following symlinks. A missing one is NotFound.
func (v *View) Stat(path string) (Entry, error) {
	var entry Entry
	err := v.visit(path, func(at place) error {
		entry = at.Entry
		return nil
	})
	return entry, err
}

// ReadDir lists a folder by name, without private entries. Links in it are not followed.
func (v *View) ReadDir(dir string) ([]Entry, error) {
	var entries []Entry
	err := v.visit(dir, func(at place) error {
		if at.Type != Dir {
			return Errorf(InvalidArgument, "%s is not a folder", dir)
		}
		all, err := at.tree.List(at.name)
		private := v.w.Private
		if path.IsAbs(at.Path) {
			private = v.w.rules.Load().PrivateOutside
		}
		for _, entry := range all {
			if entry.Path = path.Join(at.Path, entry.Name); !private(entry.Path) {
				entries = append(entries, entry)
			}
		}
		return err
	})
	return entries, err
}

// Overrides lists, by path, everything staged or unsaved that differs from the disk. Parent folders are
// implied. A deleted folder is listed as Missing along with each entry under it. Private files are left out.
func (v *View) Overrides() []Content {
	var contents []Content
	rules := v.w.rules.Load()
	for _, name := range v.tree.Covered() {
		if rules.Writable(name) != nil {
			continue // private, or a buffer such as .git/COMMIT_EDITMSG
		}
		if node := v.tree.At(name); !node.Blank() && !node.Same(v.tree.Lower(name).OnDisk()) {
			contents = append(contents, contentOf(name, node))
		}
	}
	return contents
}

func contentOf(name string, node *layer.Node) Content {
	content := Content{Path: name, Type: node.Type, Mode: node.Mode.Perm()}
	if node.Data != nil {
		content.Data = node.Data.Bytes()
	}
	return content
}
