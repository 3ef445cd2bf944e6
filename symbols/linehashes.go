package symbols

import "strings"

// Hashes are cut short, as a model has to copy the anchor that holds them. They are never zero.
const (
	contentBits, clueBits = 42, 28
	multiplier            = 0x9e3779b97f4a7c15
	// A line's context is its nearest contextLines lines that aren't blank, within contextReach lines.
	contextLines, contextReach = 2, 12
)

// lineHashes has a hash of each line of a text.
type lineHashes struct {
	whole []uint64
	blank []bool
}

func hashLines(text string) lineHashes {
	count := strings.Count(text, "\n") + 1
	h := lineHashes{make([]uint64, 0, count), make([]bool, 0, count)}
	for line := range strings.Lines(text) {
		h.whole = append(h.whole, stableHash(strings.TrimSuffix(line, "\n")))
		h.blank = append(h.blank, strings.TrimSpace(line) == "")
	}
	return h
}

func (h lineHashes) count() int {
	return len(h.whole)
}

// window hashes the 1-based, inclusive lines.
func (h lineHashes) window(first, last int) uint64 {
	var sum uint64
	for _, line := range h.whole[first-1 : last] {
		sum = sum*multiplier + line
	}
	return cut(sum, contentBits)
}

// find lists the first line of every window with the anchor's content, in one rolling pass.
func (h lineHashes) find(a anchor) []int {
	if a.count == 0 || a.count > uint64(h.count()) {
		return nil
	}
	var places []int
	count, sum, power := int(a.count), uint64(0), uint64(1)
	for i, line := range h.whole {
		sum = sum*multiplier + line
		if i < count {
			power *= multiplier
		} else {
			sum -= power * h.whole[i-count]
		}
		if i+1 >= count && cut(sum, contentBits) == a.content {
			places = append(places, i+2-count)
		}
	}
	return places
}

// context hashes what lies beyond line in the direction of step.
func (h lineHashes) context(line, step int) uint64 {
	sum, taken := uint64(0), 0
	for range contextReach {
		if line += step; line < 1 || line > h.count() || taken == contextLines {
			break
		}
		if !h.blank[line-1] {
			sum, taken = sum*multiplier+h.whole[line-1], taken+1
		}
	}
	return cut(sum, clueBits)
}

func shortHash(text string) uint64 {
	return cut(stableHash(text), clueBits)
}

// stableHash is FNV-1a, which unlike maphash gives the same value in every process.
func stableHash(text string) uint64 {
	sum := uint64(14695981039346656037)
	for i := range len(text) {
		sum = (sum ^ uint64(text[i])) * 1099511628211
	}
	return sum
}

func cut(sum uint64, bits int) uint64 {
	return max(1, sum*multiplier>>(64-bits))
}
