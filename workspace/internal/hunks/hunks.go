// Package hunks keeps the line hunks of one text file in place while the text changes under them.
//
// A hunk is anchored to a span of some base text, which holds one of its two sides: the old one
// while it is pending, the new one once it is applied. Rebase moves the anchor to the current text
// whenever it can find the span there. When it can't, the hunk becomes unplaced and keeps its last good
// anchor, so it comes back if the text does.
package hunks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/linediff"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/textform"
)

// Counter issues the hunk ids of one changeset.
type Counter int

// Next returns an id that was never issued.
func (c *Counter) Next() string {
	*c++
	return "h" + strconv.Itoa(int(*c))
}

// Issued reports whether the counter had issued an id by the time that it had this value.
func (c Counter) Issued(id string) bool {
	n, err := strconv.Atoi(strings.TrimPrefix(id, "h"))
	return err == nil && n <= int(c)
}

// Status is where a hunk stands, whether it changes lines or a whole file.
type Status struct {
	ID      string `json:"id"`
	Applied bool   `json:"applied,omitempty"`
	// Apply numbers the apply that last carried it out. It is 0 if only the client ever did.
	Apply int `json:"apply,omitempty"`
	// Superseded is set when a later apply took the hunk back, which must not look like the editor's undo.
	Superseded bool `json:"buried,omitempty"`
	// Unplaced is set while the file holds neither side.
	Unplaced bool `json:"-"`
}

// Pending reports whether the hunk is ready to apply.
func (s Status) Pending() bool { return !s.Applied && !s.Unplaced }

// Conflict reports whether the hunk is unresolved and can't be applied.
func (s Status) Conflict() bool { return !s.Applied && s.Unplaced }

// Hunk replaces whole lines.
type Hunk struct {
	Status
	Base       *blob.Blob
	Start, End int    // the anchor, in Base
	Other      string // the side that the anchor doesn't hold
	At, AtEnd  int    // the place in the current text: the anchor, or for an unplaced hunk what has taken its place
	// Above and Below are the lines of Base beside a conflict that have been joined with its own. Its place
	// covers them too, so taking the proposal has to write them again.
	Above, Below string
}

// Held is the side that the anchor holds.
func (h Hunk) Held() string { return h.Base.Data[h.Start:h.End] }

// Splice turns the held side into the other.
func (h Hunk) Splice() linediff.Splice {
	return linediff.Splice{Start: h.Start, End: h.End, Text: h.Other}
}

// Choice picks hunks.
type Choice func(Status) bool

// Among chooses the hunks whose ids are true in a set.
func Among(ids map[string]bool) Choice { return func(s Status) bool { return ids[s.ID] } }

// File is the hunks of one file, in the order of their places.
type File struct {
	Text  *blob.Blob // as of the last Rebase; nil if there was no text file
	Form  textform.Form
	Hunks []Hunk
}

// Clone returns a copy that can change on its own.
func (f *File) Clone() *File { return &File{f.Text, f.Form, slices.Clone(f.Hunks)} }

// Splices turns the chosen hunks, none of which may be unplaced, to their other side.
func (f *File) Splices(chosen Choice) []linediff.Splice {
	var splices []linediff.Splice
	for _, h := range f.Hunks {
		if chosen(h.Status) {
			splices = append(splices, h.Splice())
		}
	}
	return splices
}

// Proposed is the text with every pending hunk applied.
func (f *File) Proposed() string { return linediff.Apply(f.Text.Data, f.Splices(Status.Pending)) }

// Drop forgets the chosen hunks.
func (f *File) Drop(chosen Choice) {
	f.Hunks = slices.DeleteFunc(f.Hunks, func(h Hunk) bool { return chosen(h.Status) })
}

// sort is stable, because insertions that have come to share a place still have an order.
func (f *File) sort() {
	slices.SortStableFunc(f.Hunks, func(a, b Hunk) int { return cmp.Or(a.At-b.At, a.AtEnd-b.AtEnd) })
}
