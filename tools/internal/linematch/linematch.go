// Package linematch says which lines of one text survive in another.
package linematch

import (
	"hash/maphash"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

var seed = maphash.MakeSeed()

// Hash stands for a line, without its end, for the life of the process.
func Hash(line string) uint64 {
	return maphash.String(seed, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
}

// Hashes has the Hash of each line of text.
func Hashes(text string) []uint64 {
	hashes := make([]uint64, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		hashes = append(hashes, Hash(line))
	}
	return hashes
}

// Gap is a place where two texts differ: the old lines from OldStart up to OldEnd became the new
// ones from NewStart up to NewEnd, counted from 0.
type Gap struct {
	OldStart, OldEnd, NewStart, NewEnd int
}

// Gaps lists the differences in order. Where finding the fewest would take too long, they are wider.
func Gaps(before, after []uint64) []Gap {
	whole := Gap{0, len(before), 0, len(after)}
	for whole.replaces() && before[whole.OldStart] == after[whole.NewStart] {
		whole.OldStart, whole.NewStart = whole.OldStart+1, whole.NewStart+1
	}
	for whole.replaces() && before[whole.OldEnd-1] == after[whole.NewEnd-1] {
		whole.OldEnd, whole.NewEnd = whole.OldEnd-1, whole.NewEnd-1
	}
	if !whole.replaces() {
		return appendGap(nil, whole)
	}
	letters := alphabet{}
	old, oldFits := letters.spell(before[whole.OldStart:whole.OldEnd])
	changed, newFits := letters.spell(after[whole.NewStart:whole.NewEnd])
	if !oldFits || !newFits {
		return []Gap{whole}
	}
	var gaps []Gap
	gap := Gap{whole.OldStart, whole.OldStart, whole.NewStart, whole.NewStart}
	for _, diff := range diffmatchpatch.New().DiffMainRunes(old, changed, false) {
		switch lines := utf8.RuneCountInString(diff.Text); diff.Type {
		case diffmatchpatch.DiffDelete:
			gap.OldEnd += lines
		case diffmatchpatch.DiffInsert:
			gap.NewEnd += lines
		case diffmatchpatch.DiffEqual:
			gaps = appendGap(gaps, gap)
			gap = Gap{gap.OldEnd + lines, gap.OldEnd + lines, gap.NewEnd + lines, gap.NewEnd + lines}
		}
	}
	return appendGap(gaps, gap)
}

func (g Gap) replaces() bool {
	return g.OldStart < g.OldEnd && g.NewStart < g.NewEnd
}

func appendGap(gaps []Gap, g Gap) []Gap {
	if g.OldStart == g.OldEnd && g.NewStart == g.NewEnd {
		return gaps
	}
	return append(gaps, g)
}

// alphabet gives each distinct line a rune, since the diff compares runes.
type alphabet map[uint64]rune

// firstLetter lies past the surrogates and U+FFFD, which wouldn't survive in a string.
const firstLetter = 0x10000

func (a alphabet) spell(lines []uint64) (word []rune, fits bool) {
	for _, line := range lines {
		if a[line] == 0 {
			a[line] = firstLetter + rune(len(a))
		}
		if a[line] > utf8.MaxRune {
			return nil, false
		}
		word = append(word, a[line])
	}
	return word, true
}
