// Package layer reads the three layers of a project: staged nodes over the editor's buffers over the disk.
// Its paths are canonical: relative to the root, and through no symlink.
package layer

import (
	"io/fs"

	"tenon/internal/fault"
	"tenon/internal/system"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/textform"
)

// The sizes past which a file isn't read as text, and isn't read at all.
const (
	MaxTextBytes = 64 << 20
	MaxFileBytes = 256 << 20
)

// Type says what is at a path.
type Type string

// The types of node.
const (
	Missing Type = ""
	Regular Type = "file"
	Dir     Type = "dir"
	Symlink Type = "symlink"
	Special Type = "special"
)

// ModeBits are the bits of a mode that a node keeps.
const ModeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Node is the state of one path. It never changes once it is made.
type Node struct {
	Type  Type
	Mode  fs.FileMode
	Owner *Owner     // nil if it was never on disk
	Data  *blob.Blob // a file's bytes, a link's target or a special file's kind; nil for the rest, or with Err
	Err   error      // why the bytes couldn't be read

	Text *blob.Blob // nil unless it is a text file
	Form textform.Form

	Saved    *Node // of an open buffer: what is on disk
	Version  int
	Outdated bool // something else wrote Saved, and the editor hasn't loaded it
}

// Owner is a file's user and group.
type Owner struct {
	UID int `json:"uid"`
	GID int `json:"gid"`
}

// Nothing is the node of a missing path.
var Nothing = &Node{}

// Folder is a new folder.
func Folder() *Node { return &Node{Type: Dir, Mode: fs.ModePerm &^ system.Umask} }

// NewFileMode is the mode of a new file.
func NewFileMode() fs.FileMode { return 0o666 &^ system.Umask }

// NewNode makes a node from bytes, and decodes them if they are a text file's.
func NewNode(kind Type, mode fs.FileMode, data *blob.Blob, legacy string) *Node {
	n := &Node{Type: kind, Mode: mode, Data: data}
	if kind != Regular || data == nil || len(data.Data) > MaxTextBytes {
		return n
	}
	if text, form, ok := textform.Decode(data.Data, legacy); ok {
		n.Text, n.Form = share(data, text), form
	}
	return n
}

func share(known *blob.Blob, data string) *blob.Blob {
	if known.Data == data {
		return known
	}
	return blob.New(data)
}

// WithText is the closed file that holds text in n's form and mode.
func (n *Node) WithText(text string) (*Node, error) {
	data, err := n.Form.Encode(text)
	if err != nil {
		return nil, err
	}
	next := &Node{Type: Regular, Mode: n.Mode, Owner: n.Owner, Text: blob.New(text), Form: n.Form}
	next.Data = share(next.Text, data)
	return next, nil
}

// WithMode is n with another mode.
func (n *Node) WithMode(mode fs.FileMode) *Node {
	next := *n
	next.Mode = mode
	return &next
}

// Closed is n as it would be once saved and closed.
func (n *Node) Closed() *Node {
	next := *n
	next.Saved, next.Version, next.Outdated = nil, 0, false
	return &next
}

// Open reports whether n is a buffer.
func (n *Node) Open() bool { return n.Saved != nil }

// OnDisk is what the disk has in n's place.
func (n *Node) OnDisk() *Node {
	if n.Open() {
		return n.Saved
	}
	return n
}

// Blank reports whether n is the empty buffer that an editor shows for a file that doesn't exist.
func (n *Node) Blank() bool {
	return n.Open() && n.Saved.Type == Missing && (n.Data.Data == "" || n.Data.Data == "\n")
}

// Unsaved reports whether n is a buffer that differs from the disk.
func (n *Node) Unsaved() bool { return n.Open() && !n.SameContent(n.Saved) }

// Executable reports whether n is a file that its owner may run.
func (n *Node) Executable() bool { return n.Type == Regular && n.Mode&0o100 != 0 }

// SameContent compares type and bytes. Bytes that are unknown equal nothing.
func (n *Node) SameContent(other *Node) bool {
	switch {
	case n.Type != other.Type:
		return false
	case n.Type == Missing || n.Type == Dir:
		return true
	}
	return n.Data != nil && other.Data != nil && n.Data.Data == other.Data.Data
}

// Same compares a file's mode too.
func (n *Node) Same(other *Node) bool {
	return n.SameContent(other) && (n.Type != Regular || n.Mode == other.Mode)
}

// NotText says why the node at path can't be used as text, or returns nil if it can.
func (n *Node) NotText(path string) error {
	switch {
	case n.Text != nil:
		return nil
	case n.Type == Missing:
		return fault.Errorf(fault.NotFound, "%s doesn't exist", path)
	case n.Type == Dir:
		return fault.Errorf(fault.Unsupported, "%s is a folder, not a file", path)
	case n.Type != Regular:
		return fault.Errorf(fault.Unsupported, "%s is not a regular file, so it has no text; it can be moved or deleted", path)
	case n.Err != nil:
		return n.Err
	case len(n.Data.Data) > MaxTextBytes:
		return TooLargeForText(path, int64(len(n.Data.Data)))
	}
	return fault.Errorf(fault.Unsupported, "%s is a binary file (it holds NUL bytes), so it has no text; it can be moved or deleted. "+
		"If it is UTF-16 without a BOM, set files.encoding to utf-16le or utf-16be", path)
}

// TooLargeForText is the error for a file past MaxTextBytes.
func TooLargeForText(path string, size int64) error {
	return fault.Errorf(fault.TooLarge, "%s is too large: %d bytes, and the limit for a text file is %d MiB; use a command to work on it",
		path, size, MaxTextBytes>>20)
}

// TooLargeToStage is the error for a file past MaxFileBytes.
func TooLargeToStage(path string, size int64) error {
	return fault.Errorf(fault.TooLarge, "%s is too large: %d bytes, and a changeset holds files up to %d MiB (text up to %d MiB); use a live command",
		path, size, MaxFileBytes>>20, MaxTextBytes>>20)
}
