package index

import (
	"bytes"
	"crypto/rand"
	"time"
	"unicode/utf8"

	"tenon/internal/index/match"
	"tenon/symbols"
	"tenon/workspace"
)

// minPieceBytes is the least room that a piece takes. A hit opens every file of its column, so they must be few.
const minPieceBytes = 1 << 10

// A packer fills the columns of a new segment. Small files share a column, and a large one takes several.
type packer struct {
	filters []*filter
	filled  int // bytes in the last column
	folded  []byte
}

// add cuts text at line ends, so that whatever matches lies in one piece.
func (p *packer) add(d *document, text []byte) {
	for offset, line := 0, 1; offset < len(text); {
		if len(p.filters) == 0 || p.filled >= columnBytes {
			p.filters, p.filled = append(p.filters, new(filter)), 0
		}
		if offset == 0 {
			d.column = len(p.filters) - 1
		}
		piece := text[offset:]
		if room := columnBytes - p.filled; room < len(piece) {
			if end := bytes.IndexByte(piece[room:], '\n'); end >= 0 {
				piece = piece[:room+end+1]
			}
		}
		p.folded = match.Fold(p.folded[:0], piece)
		p.filters[len(p.filters)-1].add(p.folded)
		d.pieces = append(d.pieces, Span{offset, len(piece), line})
		p.filled, offset, line = p.filled+max(len(piece), minPieceBytes), offset+len(piece), line+bytes.Count(piece, []byte{'\n'})
	}
}

// build indexes the text of files. It leaves out those that can't be read, and those written so
// lately that another write might keep the same stamp: they stay uncovered for the next pass.
func (x *Index) build(files *workspace.Files, paths []string) (*segment, error) {
	s := &segment{name: rand.Text() + segmentSuffix, encoding: x.workspace.Encoding()}
	var p packer
	var buffer []byte
	for _, path := range paths {
		if x.searches.waitForSearches(); x.ctx.Err() != nil {
			return nil, x.ctx.Err()
		}
		began := time.Now()
		data, stamp, err := files.ReadFile(path, buffer, workspace.MaxTextBytes)
		if err != nil && stamp.Size <= workspace.MaxTextBytes || !stamp.Settled(began) {
			continue
		}
		d := &document{path: path, stamp: stamp, form: tooLarge, column: max(len(p.filters)-1, 0), segment: s}
		if err == nil {
			var text []byte
			text, d.form = x.decode(data)
			p.add(d, text)
			buffer = data
		}
		s.documents = append(s.documents, d)
	}
	var err error
	s.filters, err = transpose(p.filters)
	return s, err
}

func (x *Index) decode(data []byte) ([]byte, form) {
	switch text, isText := x.workspace.Decode(data); {
	case !isText:
		return nil, notText
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return text, decoded
	case len(text) != len(data):
		return text, stripped
	default:
		return text, plain
	}
}

func (d *document) lacksOutline() bool {
	return d.outline == "" && len(d.pieces) > 0 && symbols.Supported(d.path)
}

// outline parses the segment's files and stores it again. Parsing takes many times as long as indexing text, so it comes second.
func (x *Index) outline(files *workspace.Files, s *segment, parsed *parses) error {
	var buffer []byte
	for _, d := range s.documents {
		if x.searches.waitForSearches(); x.ctx.Err() != nil {
			return x.ctx.Err()
		}
		x.mu.Lock()
		wanted := d.live && d.lacksOutline()
		x.mu.Unlock()
		if !wanted {
			continue
		}
		data, stamp, err := files.ReadFile(d.path, buffer, workspace.MaxTextBytes)
		if buffer = data; err != nil || stamp != d.stamp {
			continue
		}
		text, _ := x.workspace.Decode(data)
		outline := parsed.outline(d.path, text)
		x.mu.Lock()
		d.outline = outline
		x.mu.Unlock()
	}
	x.mu.Lock()
	s.outlined = true
	x.mu.Unlock()
	x.store.save(s)
	return nil
}
