// Package nearmiss explains why something wasn't found: it looks for the likeliest text or name and
// says how that differs. What it finds is only ever shown, never acted on.
package nearmiss

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// probes is how many of the wanted lines are compared with every line of the text.
	probes = 6
	// minLikeness is the share of letter pairs, from 0 to 1, below which a place isn't worth showing.
	minLikeness = 0.5
)

// Miss is the part of a text that is most like what was wanted.
type Miss struct {
	Line  int      // 1-based
	Lines []string // the whole lines from there
	// Difference says how they differ from what was wanted, as a sentence.
	Difference string
}

// Nearest finds where text comes closest to holding wanted.
func Nearest(text, wanted string) (Miss, bool) {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	loose := newLooseText(lines)
	for _, slip := range slips {
		if meant := slip.undo(wanted); meant != wanted {
			if first, last, ok := loose.find(meant); ok {
				return Miss{first + 1, lines[first : last+1], slip.advice}, true
			}
		}
	}
	first, last, ok := loose.find(wanted)
	if !ok {
		first, last, ok = likeliest(lines, strings.Split(strings.Trim(wanted, "\n"), "\n"))
	}
	if !ok {
		return Miss{}, false
	}
	return Miss{first + 1, lines[first : last+1], difference(lines[first:last+1], wanted)}, true
}

// looseText is a text without the things that are easily mistyped: spacing, case and typography.
type looseText struct {
	text string
	ends []int // of each line, in text
}

func newLooseText(lines []string) looseText {
	var b strings.Builder
	ends := make([]int, len(lines))
	for i, line := range lines {
		b.WriteString(loosen(line))
		ends[i] = b.Len()
	}
	return looseText{b.String(), ends}
}

func loosen(s string) string {
	return strings.Map(func(r rune) rune {
		if r = plain(r); r < 0 || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(s))
}

// find gives the 0-based lines that hold wanted, loosely.
func (t looseText) find(wanted string) (first, last int, ok bool) {
	wanted = loosen(wanted)
	at := strings.Index(t.text, wanted)
	if at < 0 || wanted == "" {
		return 0, 0, false
	}
	return sort.SearchInts(t.ends, at+1), sort.SearchInts(t.ends, at+len(wanted)), true
}

// likeliest slides wanted's longest lines over the text, and gives the 0-based lines where they fit best.
func likeliest(lines, wanted []string) (first, last int, ok bool) {
	order := make([]int, len(wanted))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(wanted[b]), len(wanted[a])) })
	order = order[:min(probes, len(order))]
	// A window may start above the text, so scores are indexed by its last line.
	scores, bestSingle := make([]float64, len(lines)+len(wanted)), 0.0
	for _, offset := range order {
		probe := newPairs(strings.TrimSpace(wanted[offset]))
		for i, line := range lines {
			likeness := probe.likeness(strings.TrimSpace(line))
			scores[i-offset+len(wanted)-1] += likeness * likeness
			bestSingle = max(bestSingle, likeness)
		}
	}
	last = slices.Index(scores, slices.Max(scores))
	return max(0, last-len(wanted)+1), min(last, len(lines)-1), bestSingle >= minLikeness
}

// pairs counts the pairs of neighbouring bytes in a string.
type pairs struct {
	counts *[1 << 16]int32
	total  int
}

func newPairs(s string) pairs {
	p := pairs{new([1 << 16]int32), max(0, len(s)-1)}
	for i := range p.total {
		p.counts[pairAt(s, i)]++
	}
	return p
}

func pairAt(s string, i int) int {
	return int(s[i])<<8 | int(s[i+1])
}

// likeness is 1 for the same string and 0 for one with no pair in common. What a line has in
// excess counts for little, since a piece of a line may have been wanted.
func (p pairs) likeness(line string) float64 {
	if p.total == 0 || len(line) < 2 {
		return 0
	}
	shared := 0
	for i := range len(line) - 1 {
		if p.counts[pairAt(line, i)]--; p.counts[pairAt(line, i)] >= 0 {
			shared++
		}
	}
	for i := range len(line) - 1 {
		p.counts[pairAt(line, i)]++
	}
	return float64(shared) / (float64(p.total) + 0.2*float64(len(line)-1-shared))
}
