package linediff

import (
	"slices"
	"strings"
)

const (
	// Rewriting a line is cheaper than dropping one and adding another, so typing in one of
	// several equal lines leaves no doubt about the rest.
	dropCost, rewriteCost = 2, 3
	// maxCells bounds the table for one stretch without unique lines. Past it, no line there is certain.
	maxCells    = 16 << 20
	firstMargin = 8
	unsure      = -1
)

// Alignment says where the lines of one text went in another, but only where that is beyond doubt:
// where every cheapest way to turn the one into the other agrees. How lines end is ignored.
// Its methods take offsets of line boundaries in the first text.
type Alignment struct {
	before, after lines // a window that holds every difference
	partner       []int // for each line of before, the line of after that it became, or unsure
}

// Align compares two texts. The work beyond one comparison of bytes depends only on the part that differs.
func Align(before, after string) *Alignment { return align(before, after, Bare) }

// AlignLoosely is Align for texts between which a formatter may have run: it compares the lines' Gist.
func AlignLoosely(before, after string) *Alignment { return align(before, after, Gist) }

func align(before, after string, key func(line string) string) *Alignment {
	prefix, suffix := CommonPrefix(before, after), commonSuffix(before, after)
	shorter := min(len(before), len(after))
	// Where the common prefix and suffix overlap, the change could be anywhere in the overlap.
	start := LineStart(before, min(prefix, shorter-suffix))
	end := LineEnd(before, len(before)-min(suffix, shorter-prefix))
	for margin := firstMargin; ; margin *= 8 {
		for range margin {
			start, end = LineStart(before, max(start-1, 0)), LineEnd(before, end)
		}
		a := alignWindow(before, after, start, end, key)
		// Doubt that reaches the window's edge may go on beyond it.
		last := len(a.partner) - 1
		if (start == 0 || a.partner[0] == 0) && (end == len(before) || a.partner[last] == len(a.after.ids)-1) {
			return a
		}
	}
}

func alignWindow(before, after string, start, end int, key func(string) string) *Alignment {
	numbers := map[string]int32{}
	a := &Alignment{
		before: split(before, start, end, numbers, key),
		after:  split(after, start, end+len(after)-len(before), numbers, key),
	}
	x, y := a.before.ids, a.after.ids
	a.partner = slices.Repeat([]int{unsure}, len(x)+1)
	from := pair{}
	for _, to := range append(uniqueLines(x, y, len(numbers)), pair{len(x), len(y)}) {
		for _, p := range certainPairs(x[from.a:to.a], y[from.b:to.b]) {
			a.partner[from.a+p.a] = from.b + p.b
		}
		a.partner[to.a] = to.b
		from = pair{to.a + 1, to.b + 1}
	}
	a.partner = a.partner[:len(x)]
	return a
}

// Differing returns the two aligned texts without the whole lines that both start with and end with.
func (a *Alignment) Differing(before, after string) (string, string) {
	before = before[a.before.starts[0]:a.before.starts[len(a.before.ids)]]
	after = after[a.after.starts[0]:a.after.starts[len(a.after.ids)]]
	start := LineStart(before, CommonPrefix(before, after))
	before, after = before[start:], after[start:]
	_, tail, _ := strings.Cut(before[len(before)-commonSuffix(before, after):], "\n")
	return before[:len(before)-len(tail)], after[:len(after)-len(tail)]
}

// line returns the index of the window's line that starts at offset, or else where the offset went.
func (a *Alignment) line(offset int) (index, moved int, inside bool) {
	n, m := len(a.before.ids), len(a.after.ids)
	switch {
	case offset < a.before.starts[0]:
		return 0, offset, false
	case offset > a.before.starts[n]:
		return 0, offset + a.after.starts[m] - a.before.starts[n], false
	}
	index, _ = slices.BinarySearch(a.before.starts, offset)
	return index, 0, true
}

// Above finds the nearest certain line above a boundary, and returns where it ends in each text.
func (a *Alignment) Above(offset int) (was, is int) {
	i, moved, inside := a.line(offset)
	if !inside {
		return offset, moved
	}
	for ; i > 0; i-- {
		if j := a.partner[i-1]; j != unsure {
			return a.before.starts[i], a.after.starts[j+1]
		}
	}
	return a.before.starts[0], a.after.starts[0]
}

// Below finds the nearest certain line below a boundary, and returns where it starts in each text.
func (a *Alignment) Below(offset int) (was, is int) {
	i, moved, inside := a.line(offset)
	if !inside {
		return offset, moved
	}
	for ; i < len(a.partner); i++ {
		if j := a.partner[i]; j != unsure {
			return a.before.starts[i], a.after.starts[j]
		}
	}
	return a.before.starts[i], a.after.starts[len(a.after.ids)]
}

// Stretch is some lines of one text, from WasStart up to WasEnd, and what stands in their place in another.
type Stretch struct{ WasStart, WasEnd, Start, End int }

// Between widens a span of the first text up to the nearest unchanged lines on either side that are telling.
// telling is given the start and end of a line of the first text.
func (a *Alignment) Between(start, end int, telling func(start, end int) bool) Stretch {
	s := Stretch{WasStart: start, WasEnd: end}
	bounds := func(i int) bool {
		j := a.partner[i]
		return j != unsure && a.before.ids[i] == a.after.ids[j] && telling(a.before.starts[i], a.before.starts[i+1])
	}
	i, moved, inside := a.line(start)
	if s.Start = moved; inside {
		for i > 0 && !bounds(i-1) {
			i--
		}
		s.WasStart, s.Start = a.Above(a.before.starts[i])
	}
	i, moved, inside = a.line(end)
	if s.End = moved; inside {
		for i < len(a.partner) && !bounds(i) {
			i++
		}
		s.WasEnd, s.End = a.Below(a.before.starts[i])
	}
	return s
}

// Familiar reports whether an unchanged line, or an end of the text, is within two lines of a boundary.
func (a *Alignment) Familiar(offset int) bool {
	at, _, inside := a.line(offset)
	for i := at - 2; inside && i < at+2; i++ {
		if i < 0 || i >= len(a.partner) || a.partner[i] != unsure && a.before.ids[i] == a.after.ids[a.partner[i]] {
			return true
		}
	}
	return !inside
}

// certainPairs returns the lines that every cheapest alignment pairs up. All such alignments lie
// between the one that drops lines latest and the one that adds lines latest, so it compares those two.
func certainPairs(a, b []int32) []pair {
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	for slack := 2; ; slack *= 4 {
		t := fill(a, b, slack)
		if t == nil {
			return nil
		}
		if !t.exact(slack) {
			continue
		}
		var certain []pair
		early, late := t.trace(true), t.trace(false)
		for i, j := range early {
			if j != unsure && j == late[i] {
				certain = append(certain, pair{i, j})
			}
		}
		return certain
	}
}

// table holds the cost of turning a[:i] into b[:j], for a band of j around each i.
type table struct {
	a, b         []int32
	below, width int
	cells        []int32
}

func fill(a, b []int32, slack int) *table {
	t := &table{a: a, b: b, below: max(len(a)-len(b), 0) + slack}
	t.width = min(t.below+max(len(b)-len(a), 0)+slack, len(b)) + 1
	if (len(a)+1)*t.width > maxCells {
		return nil
	}
	t.cells = make([]int32, (len(a)+1)*t.width)
	for i := range len(a) + 1 {
		first := t.first(i)
		for j := first; j < first+t.width; j++ {
			if i+j > 0 {
				t.cells[i*t.width+j-first] = min(t.cost(i-1, j)+dropCost, t.cost(i, j-1)+dropCost, t.paired(i, j))
			}
		}
	}
	return t
}

func (t *table) first(i int) int { return min(max(i-t.below, 0), len(t.b)+1-t.width) }

const unreachable = 1 << 30

func (t *table) cost(i, j int) int32 {
	if column := j - t.first(i); i >= 0 && column >= 0 && column < t.width {
		return t.cells[i*t.width+column]
	}
	return unreachable
}

// paired is the cost of reaching (i, j) by pairing the last line of each side.
func (t *table) paired(i, j int) int32 {
	switch {
	case i == 0 || j == 0:
		return unreachable
	case t.a[i-1] == t.b[j-1]:
		return t.cost(i-1, j-1)
	}
	return t.cost(i-1, j-1) + rewriteCost
}

// exact reports whether no alignment that leaves the band could be as cheap as the best one in it.
func (t *table) exact(slack int) bool {
	difference := max(len(t.a)-len(t.b), len(t.b)-len(t.a))
	return t.width > len(t.b) || int(t.cost(len(t.a), len(t.b))) < dropCost*(difference+2*(slack+1))
}

// trace walks back along the cheapest alignment that drops lines, or else adds them, whenever it can.
func (t *table) trace(dropFirst bool) []int {
	partner := slices.Repeat([]int{unsure}, len(t.a))
	for i, j := len(t.a), len(t.b); i > 0 && j > 0; {
		here := t.cost(i, j)
		canDrop, canAdd := t.cost(i-1, j)+dropCost == here, t.cost(i, j-1)+dropCost == here
		switch {
		case canDrop && dropFirst:
			i--
		case canAdd && !dropFirst:
			j--
		case t.paired(i, j) == here:
			i, j = i-1, j-1
			partner[i] = j
		case canDrop:
			i--
		default:
			j--
		}
	}
	return partner
}
