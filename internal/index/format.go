package index

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"

	"tenon/symbols"
	"tenon/workspace"
)

// A segment's file is:
//
//	magic      "tenonidx"
//	header     five little-endian uint32s: formatVersion, symbols.Version, the number of columns,
//	           the length of the documents, and the CRC-32C of all that follows
//	documents  files.encoding, their number, then for each: path, size, modification time, change time,
//	           inode, form, outline, first column, the number of pieces, and each piece's length and first line
//	rows       the matrix of filters
//
// Among the documents, numbers are signed varints and a string is its length and its bytes.
const (
	magic = "tenonidx"
	// formatVersion must rise with any change to this layout, to the grams, or to how bytes become text.
	formatVersion = 2
)

type header struct {
	Magic                    [len(magic)]byte
	Format, Symbols          uint32
	Columns, DocumentsLength uint32
	Checksum                 uint32
}

var (
	errDamaged = errors.New("it is damaged")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(documents []byte, m *matrix) uint32 {
	defer runtime.KeepAlive(m)
	return crc32.Update(crc32.Checksum(documents, castagnoli), castagnoli, m.rows)
}

func writeSegment(w io.Writer, s *segment) error {
	defer runtime.KeepAlive(s.filters)
	documents := appendInts(appendString(nil, s.encoding), len(s.documents))
	for _, d := range s.documents {
		documents = appendInts(appendString(documents, d.path), d.stamp.Size, d.stamp.ModTime, d.stamp.ChangeTime, int64(d.stamp.Inode), int64(d.form))
		documents = appendInts(appendString(documents, string(d.outline)), d.column, len(d.pieces))
		for _, piece := range d.pieces {
			documents = appendInts(documents, piece.Length, piece.Line)
		}
	}
	h := header{[len(magic)]byte([]byte(magic)), formatVersion, symbols.Version,
		uint32(s.filters.columns), uint32(len(documents)), checksum(documents, s.filters)}
	if err := binary.Write(w, binary.LittleEndian, h); err != nil {
		return err
	}
	if _, err := w.Write(documents); err != nil {
		return err
	}
	_, err := w.Write(s.filters.rows)
	return err
}

// readSegment copies the file into memory. A mapping would let later damage to the file change results.
func readSegment(r io.Reader, size int64) (*segment, error) {
	var h header
	switch {
	case binary.Read(r, binary.LittleEndian, &h) != nil || string(h.Magic[:]) != magic:
		return nil, errDamaged
	case h.Format != formatVersion || h.Symbols != symbols.Version:
		return nil, fmt.Errorf("another version of Tenon wrote it (format %d, symbols %d)", h.Format, h.Symbols)
	case size != int64(binary.Size(h))+int64(h.DocumentsLength)+(int64(h.Columns)+7)/8*filterBits:
		return nil, errDamaged
	}
	filters, err := newMatrix(int(h.Columns))
	if err != nil {
		return nil, err
	}
	documents := make([]byte, h.DocumentsLength)
	if _, err := io.ReadFull(r, documents); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(r, filters.rows); err != nil {
		return nil, err
	}
	if checksum(documents, filters) != h.Checksum {
		return nil, errDamaged
	}
	return parseDocuments(string(documents), filters)
}

func parseDocuments(encoded string, filters *matrix) (*segment, error) {
	r := reader{rest: encoded}
	s := &segment{encoding: r.string(), filters: filters, outlined: true}
	for range r.count() {
		d := &document{path: r.string(), segment: s}
		d.stamp = workspace.Stamp{Size: r.int64(), ModTime: r.int64(), ChangeTime: r.int64(), Inode: uint64(r.int64())}
		d.form, d.outline, d.column = form(r.int()), Outline(r.string()), r.int()
		d.pieces = make([]Span, r.count())
		for i, offset := 0, 0; i < len(d.pieces); i++ {
			d.pieces[i] = Span{Offset: offset, Length: r.within(r.int(), workspace.MaxTextBytes), Line: r.int()}
			offset += d.pieces[i].Length
		}
		if r.failed || d.form >= forms || d.column < 0 || d.column > filters.columns-len(d.pieces) {
			return nil, errDamaged
		}
		s.documents, s.outlined = append(s.documents, d), s.outlined && !d.lacksOutline()
	}
	if r.failed || r.rest != "" || len(s.documents) == 0 {
		return nil, errDamaged
	}
	return s, nil
}

func appendInts[T int | int64](buffer []byte, numbers ...T) []byte {
	for _, n := range numbers {
		buffer = binary.AppendVarint(buffer, int64(n))
	}
	return buffer
}

func appendString(buffer []byte, s string) []byte {
	return append(appendInts(buffer, len(s)), s...)
}

// A reader takes values off the front of a string. Once it has failed it returns zeros.
type reader struct {
	rest   string
	failed bool
}

func (r *reader) int64() int64 {
	if r.rest != "" && r.rest[0] < 0x80 { // most take one byte, and unpacking outlines is most of a fuzzy search
		zigzag := int64(r.rest[0])
		r.rest = r.rest[1:]
		return zigzag>>1 ^ -(zigzag & 1)
	}
	n, size := binary.Varint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		*r = reader{failed: true}
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) int() int { return int(r.int64()) }

// count reads a number of things that follow, each of at least a byte.
func (r *reader) count() int {
	n := r.int()
	return r.within(n, len(r.rest))
}

func (r *reader) within(n, limit int) int {
	if n < 0 || n > limit {
		*r = reader{failed: true}
		return 0
	}
	return n
}

func (r *reader) string() string {
	n := r.count()
	s := r.rest[:n]
	r.rest = r.rest[n:]
	return s
}
