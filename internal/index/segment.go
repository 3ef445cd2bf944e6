package index

import (
	"slices"

	"tenon/workspace"
)

// A segment is the index of a few megabytes of files, and one file on disk. When a file
// changes, its document here dies and it gets a new one in another segment.
type segment struct {
	name      string
	encoding  string // the files.encoding under which it was built
	documents []*document
	filters   *matrix

	// The rest is guarded by the index's lock.
	outlined bool // every document has its outline
	tainted  bool // it tells of a file that has become private
}

// A form says how a file's text relates to its bytes.
type form uint8

const (
	plain    form = iota // they are the same, so a piece can be read alone
	stripped             // a BOM or carriage returns are taken out
	decoded              // it isn't UTF-8, so its text may depend on files.encoding
	notText              // it has no text, under that setting
	tooLarge             // it isn't indexed, and is always a candidate
	forms
)

// A document is one file as it was when it had a stamp.
type document struct {
	path  string
	stamp workspace.Stamp
	form  form
	// The pieces lie in consecutive columns, starting at column.
	column int
	pieces []Span

	// The rest is guarded by the index's lock.
	outline Outline
	live    bool
	segment *segment
}

// A Span is whole lines of a file.
type Span struct {
	Offset, Length int
	Line           int // the number of the first
}

// holdsUnder reports whether the document is right under a value of files.encoding.
func (d *document) holdsUnder(encoding string) bool {
	return d.form != decoded && d.form != notText || d.segment.encoding == encoding
}

// weight is a document's share of the work of rebuilding its segment.
func (d *document) weight() int64 {
	if len(d.pieces) == 0 {
		return fileWeight
	}
	return fileWeight + d.stamp.Size
}

// nominate adds the live documents that the query doesn't rule out.
func (s *segment) nominate(candidates []Candidate, q query, wanted func(path string) bool) []Candidate {
	admitted := s.filters.admits(q)
	for _, d := range s.mayHold(admitted) {
		if !d.live || len(d.pieces) == 0 {
			continue
		}
		if spans := d.spansIn(admitted); spans != nil && wanted(d.path) {
			candidate := Candidate{Path: d.path, Stamp: d.stamp, Outline: d.outline}
			if d.form == plain {
				candidate.Spans = spans
			}
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// mayHold narrows the documents to those from the first admitted column to the last.
func (s *segment) mayHold(admitted columnSet) []*document {
	first, last := admitted.bounds()
	from, _ := slices.BinarySearchFunc(s.documents, first, func(d *document, column int) int { return d.lastColumn() - column })
	to, _ := slices.BinarySearchFunc(s.documents, last+1, func(d *document, column int) int { return d.column - column })
	return s.documents[from:max(from, to)]
}

func (d *document) lastColumn() int { return d.column + max(len(d.pieces)-1, 0) }

// spansIn returns the pieces that lie in the columns, with neighbours joined.
func (d *document) spansIn(columns columnSet) []Span {
	if len(d.pieces) == 1 && columns.has(d.column) {
		return d.pieces
	}
	var spans []Span
	for i, piece := range d.pieces {
		switch {
		case !columns.has(d.column + i):
		case i > 0 && columns.has(d.column+i-1):
			spans[len(spans)-1].Length += piece.Length
		default:
			spans = append(spans, piece)
		}
	}
	return spans
}

// weights returns the total of the live documents and of all.
func (s *segment) weights() (live, all int64) {
	for _, d := range s.documents {
		if all += d.weight(); d.live {
			live += d.weight()
		}
	}
	return live, all
}
