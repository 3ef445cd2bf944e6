package index

import (
	"encoding/binary"
	"math/bits"
	"runtime"
	"slices"

	"tenon/internal/index/match"
	"tenon/internal/system"
)

// The text of a segment is cut into columns. Each has a Bloom filter, with one hash, of the three- and
// five-byte sequences of its folded text: the short ones serve short words, and the long ones tell apart
// identifiers made of common parts. The filters cost a sixth of the text.
const (
	columnBytes = 24 << 10
	filterLog   = 15
	filterBits  = 1 << filterLog
	maxGrams    = 48 // looked up for one literal
)

type filter [filterBits / 64]uint64

func shortGram(window uint64) uint64 {
	return (window & (1<<24 - 1)) * 0xd6e8feb86659fd93 >> (64 - filterLog)
}
func longGram(window uint64) uint64 {
	return (window & (1<<40 - 1)) * 0x9e3779b97f4a7c15 >> (64 - filterLog)
}

func (f *filter) add(folded []byte) {
	var window uint64
	for _, b := range folded {
		window = window<<8 | uint64(b)
		short, long := shortGram(window), longGram(window)
		f[short/64] |= 1 << (short % 64)
		f[long/64] |= 1 << (long % 64)
	}
}

// A query is the filter bits that a matching line sets: for each clause, all the bits of one of its literals.
type query [][][]uint64

// newQuery drops the clauses that have a literal too short to look up. An empty query rules nothing out.
func newQuery(required [][]string) query {
	var q query
	for _, literals := range required {
		var clause [][]uint64
		for _, literal := range literals {
			clause = append(clause, gramsOf(match.Fold(nil, []byte(literal))))
		}
		if !slices.ContainsFunc(clause, func(grams []uint64) bool { return len(grams) == 0 }) {
			q = append(q, clause)
		}
	}
	return q
}

func gramsOf(folded []byte) []uint64 {
	var short, long []uint64
	var window uint64
	for i, b := range folded {
		if window = window<<8 | uint64(b); i >= 2 {
			short = append(short, shortGram(window))
		}
		if i >= 4 {
			long = append(long, longGram(window))
		}
	}
	grams := append(long, short...)
	return grams[:min(len(grams), maxGrams)]
}

// A matrix holds the filters of a segment sideways. A row has one bit of every column's filter, so a query reads
// a few dozen short rows and no more. The rows lie outside the Go heap, which would count them twice: the
// collector lets garbage grow to the size of what is live.
type matrix struct {
	columns int
	rows    []byte
}

func (m *matrix) rowBytes() int { return (m.columns + 7) / 8 }

func newMatrix(columns int) (*matrix, error) {
	m := &matrix{columns: columns}
	size := filterBits * m.rowBytes()
	// The spare bytes let the last row be read as whole words.
	memory, err := system.Allocate(size + 8)
	if err != nil {
		return nil, err
	}
	m.rows = memory[:size]
	runtime.AddCleanup(m, system.Free, memory)
	return m, nil
}

func transpose(filters []*filter) (*matrix, error) {
	m, err := newMatrix(len(filters))
	if err != nil {
		return nil, err
	}
	width := m.rowBytes()
	for word := range filterBits / 64 {
		rows := m.rows[word*64*width:]
		for column, f := range filters {
			for set := f[word]; set != 0; set &= set - 1 {
				rows[bits.TrailingZeros64(set)*width+column/8] |= 1 << (column % 8)
			}
		}
	}
	return m, nil
}

// A columnSet has a bit for each column.
type columnSet []uint64

func (s columnSet) has(column int) bool { return s[column/64]&(1<<(column%64)) != 0 }

// admits returns the columns whose text may satisfy the query.
func (m *matrix) admits(q query) columnSet {
	defer runtime.KeepAlive(m)
	admitted, width, rows := make(columnSet, (m.columns+63)/64), m.rowBytes(), m.rows[:cap(m.rows)]
	for word := range admitted {
		all := ^uint64(0) >> max(0, 64*(word+1)-m.columns)
		for _, clause := range q {
			var either uint64
			for _, grams := range clause {
				both := all
				for i := 0; i < len(grams) && both != 0; i++ {
					both &= binary.LittleEndian.Uint64(rows[int(grams[i])*width+8*word:])
				}
				either |= both
			}
			all = either
		}
		admitted[word] = all
	}
	return admitted
}

// bounds returns the first and last column of the set. If it is empty, last is less than first.
func (s columnSet) bounds() (first, last int) {
	first, last = 64*len(s), -1
	for word, set := range s {
		if set != 0 {
			first, last = min(first, 64*word+bits.TrailingZeros64(set)), 64*word+bits.Len64(set)-1
		}
	}
	return first, last
}
