package match

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// Past these limits the DFA alone is faster: each literal takes a pass, and each hit a restart.
	maxNeedles    = 8
	maxCommonness = 0.01
)

// A prefilter holds literals of which every match contains one. Empty, it rules nothing out.
type prefilter []needle

func newPrefilter(clause []string, foldCase bool) prefilter {
	if len(clause) > maxNeedles || commonness(clause) > maxCommonness {
		return nil
	}
	var p prefilter
	for _, literal := range clause {
		p = append(p, newNeedle([]byte(literal), foldCase))
	}
	return p
}

// A cursor remembers where each needle next occurs in one text.
type cursor struct {
	needles prefilter
	text    []byte
	ahead   [maxNeedles]int // the offset plus one, so that zero means "not looked for"
}

// start returns nil if the prefilter can't be trusted on this text.
func (p prefilter) start(text []byte) *cursor {
	if len(p) == 0 || p[0].foldCase && hasForeignCase(text) {
		return nil
	}
	return &cursor{needles: p, text: text}
}

// next returns the first offset at or after from where a needle starts, or the length of the text.
func (c *cursor) next(from int) int {
	for i := range c.needles {
		if c.ahead[i] <= from {
			c.ahead[i] = c.needles[i].find(c.text, from) + 1
		}
	}
	return slices.Min(c.ahead[:len(c.needles)]) - 1
}

// A needle is a literal, found by way of its two rarest bytes.
type needle struct {
	literal        []byte
	foldCase       bool
	rarest, second int // offsets in literal
}

func newNeedle(literal []byte, foldCase bool) needle {
	n := needle{literal: literal, foldCase: foldCase}
	if foldCase {
		n.literal = Fold(nil, literal)
	}
	share := func(i int) float64 { return frequency[n.literal[i]] }
	for i := range n.literal {
		if share(i) < share(n.rarest) {
			n.rarest, n.second = i, n.rarest
		} else if n.second == n.rarest || share(i) < share(n.second) {
			n.second = i
		}
	}
	return n
}

// find returns the first offset at or after from where the needle starts, or the length of the text.
func (n *needle) find(text []byte, from int) int {
	last := len(text) - len(n.literal)
	if n.caseBit(n.rarest) == 0 {
		// The vectorised search for one byte is fastest for as long as that byte really is rare.
		for start, misses := from, 0; misses < 4+(from-start)/128; misses++ {
			if from > last {
				return len(text)
			}
			skip := bytes.IndexByte(text[from+n.rarest:last+n.rarest+1], n.literal[n.rarest])
			if skip < 0 {
				return len(text)
			}
			if from += skip; n.startsAt(text, from) {
				return from
			}
			from++
		}
	}
	for ; from <= last; from++ {
		if from = n.skipToPair(text, from, last); from <= last && n.startsAt(text, from) {
			return from
		}
	}
	return len(text)
}

// skipToPair passes over starts, eight at a time, at which the two rare bytes aren't both in place.
func (n *needle) skipToPair(text []byte, from, last int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	a, b := text[from+n.rarest:last+n.rarest+1], text[from+n.second:last+n.second+1]
	wantA, wantB := ones*uint64(n.literal[n.rarest]), ones*uint64(n.literal[n.second])
	caseA, caseB := ones*n.caseBit(n.rarest), ones*n.caseBit(n.second)
	b = b[:len(a)]
	i := 0
	for ; i+8 <= len(a); i += 8 {
		differ := (binary.LittleEndian.Uint64(a[i:i+8:i+8]) | caseA ^ wantA) | (binary.LittleEndian.Uint64(b[i:i+8:i+8]) | caseB ^ wantB)
		if zeros := (differ - ones) &^ differ & highBits; zeros != 0 {
			return from + i + bits.TrailingZeros64(zeros)/8
		}
	}
	return from + i
}

// caseBit is the bit that may differ in the text at an offset of the literal.
func (n *needle) caseBit(offset int) uint64 {
	if b := n.literal[offset]; n.foldCase && 'a' <= b && b <= 'z' {
		return 'a' - 'A'
	}
	return 0
}

func (n *needle) startsAt(text []byte, at int) bool {
	text = text[at : at+len(n.literal)]
	if !n.foldCase {
		return bytes.Equal(text, n.literal)
	}
	for i, b := range text {
		if lower[b] != n.literal[i] {
			return false
		}
	}
	return true
}
