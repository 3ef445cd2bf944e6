package linediff

import (
	"hash/maphash"
	"strings"
)

var seed = maphash.MakeSeed()

// Hash stands for a line, without its end, for the life of the process.
func Hash(line string) uint64 {
	return maphash.String(seed, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
}

// Hashes has the Hash of each line of text.
func Hashes(text string) []uint64 {
	hashes := make([]uint64, 0, CountLines(text))
	for line := range strings.Lines(text) {
		hashes = append(hashes, Hash(line))
	}
	return hashes
}

// CountLines counts a last line that has no end too.
func CountLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(text[:len(text)-1], "\n") + 1
}

// Gap is a place where two texts differ: the old lines from OldStart up to OldEnd became the new
// ones from NewStart up to NewEnd, counted from 0.
type Gap struct {
	OldStart, OldEnd, NewStart, NewEnd int
}

// Gaps is Diff for texts of which only the Hashes are kept.
func Gaps(before, after []uint64) []Gap {
	start := 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	before, after = before[start:], after[start:]
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	numbers := map[uint64]int32{}
	idsOf := func(hashes []uint64) []int32 {
		ids := make([]int32, len(hashes))
		for i, hash := range hashes {
			ids[i] = number(numbers, hash)
		}
		return ids
	}
	a, b := idsOf(before), idsOf(after)
	found := gaps(a, b, len(numbers))
	for i, g := range found {
		found[i] = Gap{start + g.OldStart, start + g.OldEnd, start + g.NewStart, start + g.NewEnd}
	}
	return found
}

// gaps compares lines by their ids, which are below distinct.
func gaps(a, b []int32, distinct int) (found []Gap) {
	from := pair{}
	for _, to := range append(commonLines(a, b, distinct), pair{len(a), len(b)}) {
		if to != from {
			found = append(found, Gap{from.a, to.a, from.b, to.b})
		}
		from = pair{to.a + 1, to.b + 1}
	}
	return found
}
