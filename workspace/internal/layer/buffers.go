package layer

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"tenon/internal/linediff"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/textform"
)

// buffer is one version of an open file.
type buffer struct {
	text    *blob.Blob
	version int
	loaded  *Node                // the latest state of the disk that the editor is known to have had
	node    atomic.Pointer[Node] // the last that over made

	serial   int64                  // rises with each change in any editor
	untyped  atomic.Bool            // the text has been the disk's, or is a copy of another buffer's
	typed    atomic.Pointer[string] // the text before Tenon's edits, if they are the latest changes
	compared atomic.Pointer[comparison]
}

var changeCount atomic.Int64

// knows reports whether the editor has had what is saved: it loaded it, wrote it, or shows it now.
func (b *buffer) knows(saved *Node) bool {
	if saved.Data == nil || saved.SameContent(b.loaded) {
		return true
	}
	return saved.Text != nil &&
		(linediff.SameLines(saved.Text.Data, b.text.Data) || textform.Guessed(saved.Text.Data, b.text.Data))
}

// over is the buffer as a file. It takes its form and mode from what is saved.
func (b *buffer) over(saved *Node) *Node {
	if node := b.node.Load(); node != nil && node.Saved == saved {
		return node
	}
	node := &Node{
		Type: Regular, Mode: NewFileMode(), Text: b.text, Data: b.text, Form: textform.Plain, Saved: saved,
		Version: b.version,
	}
	if saved.Type == Regular {
		node.Mode, node.Owner, node.Outdated = saved.Mode, saved.Owner, !b.knows(saved)
	}
	if saved.Text != nil {
		node.Form = saved.Form
		if strings.HasPrefix(b.text.Data, textform.BOM) && !strings.HasPrefix(saved.Text.Data, textform.BOM) {
			node.Form.BOM = false // this editor shows the mark as text
		}
		if b.text.Data == saved.Text.Data || textform.Guessed(saved.Text.Data, b.text.Data) {
			node.Data = saved.Data
		} else if data, err := node.Form.Encode(b.text.Data); err == nil {
			node.Data = share(b.text, data)
		} else {
			node.Form = textform.Plain // the editor will have to save it as something else
		}
	}
	if len(b.text.Data) > MaxTextBytes || strings.Contains(b.text.Data, "\x00") {
		node.Text = nil
	}
	b.node.Store(node)
	return node
}

// Buffers is one editor's open files. The zero value is empty.
type Buffers struct {
	mu      sync.Mutex         // guards the rest
	open    map[string]*buffer // replaced on each change, so a Tree can keep it
	changed chan struct{}
}

// Set records the text of an open file, whose state on disk is saved.
func (b *Buffers) Set(path, text string, version int, saved *Node) {
	next := &buffer{text: blob.New(text), version: version, loaded: saved, serial: changeCount.Add(1)}
	next.standing(saved)
	if last := b.snapshot()[path]; last != nil && !last.knows(saved) {
		if next.loaded = last.loaded; next.knows(saved) {
			next.loaded = saved
		}
	}
	b.update(func(open map[string]*buffer) { open[path] = next })
}

// Close forgets an open file.
func (b *Buffers) Close(path string) { b.update(func(open map[string]*buffer) { delete(open, path) }) }

func (b *Buffers) update(change func(map[string]*buffer)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	open := make(map[string]*buffer, len(b.open)+1)
	maps.Copy(open, b.open)
	change(open)
	b.open = open
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

// Changed returns a channel that the next change closes.
func (b *Buffers) Changed() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	return b.changed
}

// IsOpen reports whether a file is open now.
func (b *Buffers) IsOpen(path string) bool { return b.snapshot()[path] != nil }

func (b *Buffers) snapshot() map[string]*buffer {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.open
}
