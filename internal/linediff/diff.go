package linediff

import (
	"slices"
	"sort"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// splitAbove is the number of lines past which a diff is first cut at unique lines, since Myers is quadratic.
	splitAbove = 2000
	// diffBudget bounds one Diff. What is left when it runs out is reported as replaced whole.
	diffBudget = 2 * time.Second
	// firstRune keeps line numbers clear of the surrogates, which don't survive in a string.
	firstRune = 0xE000
)

// Diff returns the runs of whole lines to replace in before to get after. No two of them touch.
func Diff(before, after string) []Splice {
	if before == after {
		return nil
	}
	start := LineStart(before, CommonPrefix(before, after))
	tail := commonSuffix(before[start:], after[start:])
	if !atLineStart(before, len(before)-tail) || !atLineStart(after, len(after)-tail) {
		tail = len(before) - LineEnd(before, len(before)-tail)
	}
	numbers := map[string]int32{}
	same := func(line string) string { return line }
	a := split(before, start, len(before)-tail, numbers, same)
	b := split(after, start, len(after)-tail, numbers, same)

	var splices []Splice
	for _, g := range gaps(a.ids, b.ids, len(numbers)) {
		text := after[b.starts[g.NewStart]:b.starts[g.NewEnd]]
		splices = append(splices, Splice{a.starts[g.OldStart], a.starts[g.OldEnd], text})
	}
	return splices
}

// lines is part of a text. Equal lines have equal ids.
type lines struct {
	ids    []int32
	starts []int // one more than ids: the last is where the part ends
}

func split(text string, start, end int, numbers map[string]int32, key func(string) string) lines {
	count := strings.Count(text[start:end], "\n") + 1
	l := lines{make([]int32, 0, count), make([]int, 0, count+1)}
	for line := range strings.Lines(text[start:end]) {
		l.ids, l.starts = append(l.ids, number(numbers, key(line))), append(l.starts, start)
		start += len(line)
	}
	l.starts = append(l.starts, end)
	return l
}

// number gives equal keys equal ids, counting from 0.
func number[Key comparable](numbers map[Key]int32, key Key) int32 {
	id, known := numbers[key]
	if !known {
		id = int32(len(numbers))
		numbers[key] = id
	}
	return id
}

// pair is a line of each text.
type pair struct{ a, b int }

func commonLines(a, b []int32, distinct int) []pair {
	var anchors, common []pair
	if len(a)+len(b) > splitAbove {
		anchors = uniqueLines(a, b, distinct)
	}
	deadline := time.Now().Add(diffBudget)
	from := pair{}
	for _, to := range append(anchors, pair{len(a), len(b)}) {
		for _, p := range myers(a[from.a:to.a], b[from.b:to.b], deadline) {
			common = append(common, pair{from.a + p.a, from.b + p.b})
		}
		common = append(common, to)
		from = pair{to.a + 1, to.b + 1}
	}
	return common[:len(common)-1]
}

func myers(a, b []int32, deadline time.Time) []pair {
	if len(a) == 0 || len(b) == 0 || max(slices.Max(a), slices.Max(b)) > unicode.MaxRune-firstRune {
		return nil
	}
	engine := diffmatchpatch.New()
	if engine.DiffTimeout = time.Until(deadline); engine.DiffTimeout <= 0 {
		return nil
	}
	var common []pair
	at := pair{}
	for _, d := range engine.DiffMainRunes(runes(a), runes(b), false) {
		switch n := utf8.RuneCountInString(d.Text); d.Type {
		case diffmatchpatch.DiffDelete:
			at.a += n
		case diffmatchpatch.DiffInsert:
			at.b += n
		case diffmatchpatch.DiffEqual:
			for range n {
				common = append(common, at)
				at = pair{at.a + 1, at.b + 1}
			}
		}
	}
	return common
}

func runes(ids []int32) []rune {
	out := make([]rune, len(ids))
	for i, id := range ids {
		out[i] = firstRune + id
	}
	return out
}

// uniqueLines pairs the lines that occur once in each text, and keeps the most pairs that are in order.
func uniqueLines(a, b []int32, distinct int) []pair {
	type tally struct{ inA, inB, at int }
	tallies := make([]tally, distinct)
	for _, id := range a {
		tallies[id].inA++
	}
	for j, id := range b {
		tallies[id].inB++
		tallies[id].at = j
	}
	var pairs []pair
	var previous, tails []int // patience sorting: tails[n] ends the best run of n+1 pairs
	for i, id := range a {
		t := tallies[id]
		if t.inA != 1 || t.inB != 1 {
			continue
		}
		n := sort.Search(len(tails), func(n int) bool { return pairs[tails[n]].b > t.at })
		if n == len(tails) {
			tails = append(tails, 0)
		}
		tails[n] = len(pairs)
		pairs, previous = append(pairs, pair{i, t.at}), append(previous, tails[max(n-1, 0)])
	}
	ordered := make([]pair, len(tails))
	if len(tails) > 0 {
		for n, p := len(tails)-1, tails[len(tails)-1]; n >= 0; n, p = n-1, previous[p] {
			ordered[n] = pairs[p]
		}
	}
	return ordered
}
