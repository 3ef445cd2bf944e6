// Package position converts between LSP positions and byte offsets. Lines and
// characters count from 0, and a character is a code unit of the encoding that
// was negotiated.
package position

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"tenon/internal/api"

	"go.lsp.dev/protocol"
)

// Rules say how one editor counts.
type Rules struct {
	Encoding protocol.PositionEncodingKind
	// LineFeedOnly is set for an editor in which, against the specification,
	// a stray carriage return is an ordinary character.
	LineFeedOnly bool
}

// Negotiate takes the first encoding offered that Tenon knows, or LSP's default.
func Negotiate(offered []protocol.PositionEncodingKind) protocol.PositionEncodingKind {
	known := []protocol.PositionEncodingKind{protocol.PositionEncodingKindUTF8, protocol.PositionEncodingKindUTF16,
		protocol.PositionEncodingKindUTF32}
	for _, encoding := range offered {
		if slices.Contains(known, encoding) {
			return encoding
		}
	}
	return protocol.PositionEncodingKindUTF16
}

// Mapper converts positions in one text. It remembers its place, so a run of
// conversions in rising order reads the text once. It is not safe for concurrent use.
type Mapper struct {
	text     string
	encoding protocol.PositionEncodingKind
	returns  bool // a carriage return ends a line

	line, start int // a line's number and the offset of its first byte
	feed        int // the first line feed at or after start, len(text) if none, or -1 if unknown
}

// Map returns a mapper for text.
func (r Rules) Map(text string) *Mapper {
	returns := strings.Contains(text, "\r") && (!r.LineFeedOnly || !strings.Contains(text, "\n"))
	return &Mapper{text: text, encoding: r.Encoding, returns: returns, feed: -1}
}

// Span returns the offsets of a range, in order and within the text. A negative
// number means the beginning in its start, and the end in its end.
func (m *Mapper) Span(r api.InputRange) (start, end int) {
	start = m.offset(clamp(r.Start.Line, 0), clamp(r.Start.Character, 0))
	end = m.offset(clamp(r.End.Line, math.MaxInt32), clamp(r.End.Character, math.MaxInt32))
	return min(start, end), max(start, end)
}

func clamp(n float64, ifNegative int) int {
	if n < 0 {
		return ifNegative
	}
	return int(min(n, math.MaxInt32))
}

// offset stops at the end of the line or the text, and never inside a character.
func (m *Mapper) offset(line, character int) int {
	if line < m.line {
		m.rewind()
	}
	end, next := m.lineEnd()
	for m.line < line {
		if next < 0 {
			return len(m.text)
		}
		m.line, m.start = m.line+1, next
		end, next = m.lineEnd()
	}
	offset := m.start
	for offset < end {
		r, size := utf8.DecodeRuneInString(m.text[offset:end])
		if character -= m.width(r, size); character < 0 {
			break
		}
		offset += size
	}
	return offset
}

// Range returns the range between two offsets.
func (m *Mapper) Range(start, end int) protocol.Range {
	return protocol.Range{Start: m.Position(start), End: m.Position(end)}
}

// Position returns the position of an offset.
func (m *Mapper) Position(offset int) protocol.Position {
	offset = max(0, min(offset, len(m.text)))
	if offset < m.start {
		m.rewind()
	}
	end, next := m.lineEnd()
	for next >= 0 && next <= offset {
		m.line, m.start = m.line+1, next
		end, next = m.lineEnd()
	}
	character := 0
	for rest := m.text[m.start:min(offset, end)]; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		character, rest = character+m.width(r, size), rest[size:]
	}
	return protocol.Position{Line: uint32(m.line), Character: uint32(character)}
}

func (m *Mapper) rewind() {
	m.line, m.start, m.feed = 0, 0, -1
}

// lineEnd returns where the current line's text ends, and where the next line starts, or -1.
func (m *Mapper) lineEnd() (end, next int) {
	if m.feed < m.start {
		m.feed = len(m.text)
		if at := strings.IndexByte(m.text[m.start:], '\n'); at >= 0 {
			m.feed = m.start + at
		}
	}
	end, next = m.feed, m.feed+1
	if m.returns {
		if at := strings.IndexByte(m.text[m.start:m.feed], '\r'); at >= 0 {
			end = m.start + at
			if end+1 < m.feed || m.feed == len(m.text) {
				return end, end + 1
			}
		}
	}
	if m.feed == len(m.text) {
		return end, -1
	}
	return end, next
}

func (m *Mapper) width(r rune, size int) int {
	switch m.encoding {
	case protocol.PositionEncodingKindUTF8:
		return size
	case protocol.PositionEncodingKindUTF32:
		return 1
	}
	return utf16.RuneLen(r)
}
