package hunks

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"tenon/internal/linediff"
)

// side says which of a hunk's sides a place holds.
type side int

const (
	neither side = iota
	heldSide
	otherSide
)

// place is where a hunk is in a new text.
type place struct {
	side       side
	start, end int

	respaced     string // if not empty, the other side with the white space that the new text calls for
	above, below string // as in Hunk
}

func placeOf(side side, start, end int) place { return place{side: side, start: start, end: end} }

func compareAnchors(a, b Hunk) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }

// locate finds sorted hunks of one base in text. It is exact when text is just the base with some of them
// flipped: the chosen ones, if that is known. A hunk is then on neither side only if it overlaps a flipped one.
func locate(group []Hunk, text string, chosen Choice) (places []place, exact bool) {
	if len(group) == 0 {
		return nil, false
	}
	flipped := make([]bool, len(group))
	if chosen != nil {
		for i, h := range group {
			flipped[i] = chosen(h.Status)
		}
	}
	base := group[0].Base.Data
	explains := func(undoing bool) bool {
		return (&subsetSearch{base: base, text: text, group: group, flipped: flipped, undoing: undoing}).from(0, 0, 0)
	}
	if chosen != nil || explains(false) ||
		slices.ContainsFunc(group, func(h Hunk) bool { return h.Applied }) && explains(true) {
		return shift(group, flipped), true
	}
	if blank(base) && blank(text) {
		return slices.Repeat([]place{placeOf(heldSide, 0, len(text))}, len(group)), false
	}
	alignment := linediff.Align(base, text)
	loose := sync.OnceValue(func() *linediff.Alignment { return linediff.AlignLoosely(base, text) })
	indentsMoved := reindented(alignment.Differing(base, text))
	for _, h := range group {
		p := follow(h, text, alignment)
		switch {
		case h.Applied: // an undo brings back the very bytes, or nothing
		case p.side == heldSide && indentsMoved:
			p = followIndent(h, text, p)
		case p.side == neither:
			var followed bool
			if p, followed = followSpacing(h, text, loose()); !followed {
				p = ownLines(h, text, loose())
			}
		}
		places = append(places, p)
	}
	return places, false
}

// blank is true of an empty file, which Neovim reports as one newline.
func blank(text string) bool { return text == "" || text == "\n" }

// subsetSearch looks for hunks to flip that turn base into text.
type subsetSearch struct {
	base, text string
	group      []Hunk
	flipped    []bool
	undoing    bool // applied hunks may be flipped too
	failed     map[[3]int]bool
}

// maxDeadEnds bounds the search, which repeated lines can make quadratic.
const maxDeadEnds = 1 << 16

// from reports whether flipping some of group[i:] turns base[was:] into text[is:].
func (s *subsetSearch) from(i, was, is int) bool {
	if i == len(s.group) {
		return s.base[was:] == s.text[is:]
	}
	h := s.group[i]
	if h.Start < was {
		return s.from(i+1, was, is)
	}
	state := [3]int{i, was, is}
	if s.failed[state] || len(s.failed) > maxDeadEnds || !strings.HasPrefix(s.text[is:], s.base[was:h.Start]) {
		return false
	}
	is += h.Start - was
	if s.from(i+1, h.Start, is) {
		return true
	}
	if (s.undoing || !h.Applied) && strings.HasPrefix(s.text[is:], h.Other) && s.from(i+1, h.End, is+len(h.Other)) {
		s.flipped[i] = true
		return true
	}
	if s.failed == nil {
		s.failed = map[[3]int]bool{}
	}
	s.failed[state] = true
	return false
}

func shift(group []Hunk, flipped []bool) []place {
	places := make([]place, len(group))
	growth, last := 0, -1
	for i, h := range group {
		start := h.Start + growth
		switch {
		case flipped[i]:
			places[i] = placeOf(otherSide, start, start+len(h.Other))
			growth, last = growth+h.Splice().Growth(), i
		case last >= 0 && h.Start < group[last].End:
			places[i] = placeOf(neither, places[last].start, places[last].end)
		default:
			places[i] = placeOf(heldSide, start, h.End+growth)
		}
	}
	for i, next := len(group)-1, -1; i >= 0; i-- {
		if flipped[i] {
			next = i
		} else if next >= 0 && group[next].Start < group[i].End {
			places[i] = placeOf(neither, places[next].start, places[next].end)
		}
	}
	return places
}

// surroundings is the stretch between the certain lines on either side of a hunk, in its base and in a new text.
type surroundings struct{ wasStart, wasEnd, start, end int }

// follow finds a hunk by the lines that certainly correspond. It never settles for a likeness.
func follow(h Hunk, text string, alignment *linediff.Alignment) place {
	var around surroundings
	around.wasStart, around.start = alignment.Above(h.Start)
	around.wasEnd, around.end = alignment.Below(h.End)
	own := placeOf(neither, around.start, around.end)
	if h.Start < h.End {
		first, start := alignment.Below(h.Start)
		last, end := alignment.Above(h.End)
		if first == h.Start {
			own.start = start
		}
		if last == h.End {
			own.end = end
		}
		if first == h.Start && last == h.End && linediff.SameLines(text[start:end], h.Held()) {
			return placeOf(heldSide, start, end)
		}
		if h.Other != "" && linediff.SameLines(text[own.start:own.end], h.Other) {
			return placeOf(otherSide, own.start, own.end)
		}
	}
	if p, ok := around.otherSide(h, text); ok {
		return p
	}
	if at, ok := around.gap(h); ok && alignment.Familiar(h.Start) {
		return placeOf(heldSide, at, at)
	}
	return own
}

// otherSide looks for the hunk's other side in its surroundings.
func (s surroundings) otherSide(h Hunk, text string) (place, bool) {
	base, now := h.Base.Data, text[s.start:s.end]
	above, below := base[s.wasStart:h.Start], base[h.End:s.wasEnd]
	if skip, ok := linediff.CutLines(now, above); ok {
		if n, ok := linediff.CutLines(now[skip:], h.Other); ok && linediff.SameLines(now[skip+n:], below) {
			return placeOf(otherSide, s.start+skip, s.start+skip+n), true
		}
	}
	// The person may have typed next to it. Lines that were there all along are no evidence.
	was := base[s.wasStart:s.wasEnd]
	switch {
	case h.Other == "":
		return placeOf(otherSide, s.start, s.start), now == ""
	case strings.Count(now, h.Other) <= strings.Count(was, h.Other):
		return place{}, false
	case above == "" && strings.HasPrefix(now, h.Other):
		return placeOf(otherSide, s.start, s.start+len(h.Other)), strings.HasSuffix(h.Other, "\n")
	case below == "" && strings.HasSuffix("\n"+now, "\n"+h.Other):
		return placeOf(otherSide, s.end-len(h.Other), s.end), true
	}
	return place{}, false
}

// gap finds where an insertion goes: beside a certain neighbour, unless the person has put lines in that
// very place or removed the code that it belonged to.
func (s surroundings) gap(h Hunk) (int, bool) {
	was := h.Base.Data[s.wasStart:s.wasEnd]
	switch {
	case h.Start < h.End:
		return 0, false
	case was == "":
		return s.start, s.start == s.end
	case s.start == s.end && linediff.LineEnd(was, 0) < len(was):
		return 0, false
	case s.wasStart == h.Start:
		return s.start, true
	}
	return s.end, s.wasEnd == h.End
}
