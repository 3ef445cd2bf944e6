package layer

import (
	"cmp"
	"maps"

	"tenon/internal/linediff"
	"tenon/workspace/internal/textform"
)

// Standing says how a buffer's text relates to the disk's. Where several editors have a file open, the highest counts.
type Standing int

const (
	// Behind is text with nothing of the person's in it: the disk had it once, or it is a copy of another buffer's.
	Behind Standing = iota
	// Saved is the disk's text.
	Saved
	// Typed is text that only the buffer has.
	Typed
)

// comparison is whether a buffer shows one state of the disk.
type comparison struct {
	saved *Node
	equal bool
}

func (b *buffer) standing(saved *Node) Standing {
	last := b.compared.Load()
	if last == nil || last.saved != saved {
		last = &comparison{saved, b.shows(saved)}
		b.compared.Store(last)
	}
	switch {
	case last.equal:
		b.untyped.Store(true)
		return Saved
	case b.untyped.Load():
		return Behind
	}
	return Typed
}

func (b *buffer) shows(saved *Node) bool {
	if saved.Text == nil {
		return saved.Type == Missing && linediff.Bare(b.text.Data) == ""
	}
	return linediff.SameLines(saved.Text.Data, b.text.Data) || textform.Guessed(saved.Text.Data, b.text.Data)
}

// Standing is that of an open file, and Behind for any other. A buffer that is found Saved is never Typed again
// until it changes, so ask when the editor saves.
func (b *Buffers) Standing(disk *Disk, path string) Standing {
	if open := b.snapshot()[path]; open != nil {
		return open.standing(disk.at(path, nil))
	}
	return Behind
}

// MarkCopy notes that a buffer, if it holds the text, got it from Tenon along with another editor's buffer.
func (b *Buffers) MarkCopy(path, text string) {
	if open := b.snapshot()[path]; open != nil && linediff.SameLines(open.text.Data, text) {
		open.untyped.Store(true)
	}
}

// TypedText is an open file's text as the person last left it, without the edits that Tenon has made since.
func (b *Buffers) TypedText(path string) string {
	open := b.snapshot()[path]
	if open == nil {
		return ""
	}
	return *cmp.Or(open.typed.Load(), &open.text.Data)
}

// MarkEdited notes that a buffer, if it holds the text, got it by Tenon's edit of one with the given TypedText.
func (b *Buffers) MarkEdited(path, text, typed string) {
	if open := b.snapshot()[path]; open != nil && linediff.SameLines(open.text.Data, text) {
		open.typed.Store(&typed)
	}
}

// Combine is what a client sees now of the files that are open in its own editor and in the others. Of equals its
// own buffer counts, and else the one changed last. Another editor's buffer that is Behind never does.
func Combine(disk *Disk, own *Buffers, others []*Buffers) *Buffers {
	mine := own.snapshot()
	var seen map[string]*buffer
	for _, other := range others {
		for name, candidate := range other.snapshot() {
			if seen == nil {
				seen = map[string]*buffer{}
				maps.Copy(seen, mine)
			}
			saved := disk.at(name, nil)
			standing, best := candidate.standing(saved), seen[name]
			if standing == Behind {
				continue
			}
			if best == nil || standing > best.standing(saved) ||
				standing == best.standing(saved) && best != mine[name] && candidate.serial > best.serial {
				seen[name] = candidate
			}
		}
	}
	if seen == nil {
		return own
	}
	return &Buffers{open: seen}
}
