package linediff

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func checkDiff(t *testing.T, before, after string) []Splice {
	t.Helper()
	splices, end := Diff(before, after), -1
	for _, s := range splices {
		if s.Start <= end || !atLineStart(before, s.Start) || s.End < len(before) && !atLineStart(before, s.End) {
			t.Fatalf("%q to %q: %v has runs that touch or split a line", before, after, splices)
		}
		end = s.End
	}
	if got := Apply(before, splices); got != after {
		t.Fatalf("%.200q to %.200q gave %.200q", before, after, got)
	}
	return splices
}

func FuzzDiff(f *testing.F) {
	f.Add("a\nb\nc", "a\nc\n", uint8(1), uint8(2))
	f.Add("x\nx\n\xff\n", "x\n\xfe\r\n", uint8(2), uint8(0))
	f.Fuzz(func(t *testing.T, before, after string, start, length uint8) {
		checkDiff(t, before, after)
		first := Splice{Start: min(int(start), len(before)), Text: after}
		first.End = min(first.Start+int(length%4), len(before))
		next := min(first.End+int(length/4), len(before))
		splices := []Splice{first, {next, min(next+1, len(before)), ""}}
		if got, want := Apply(before, Narrow(before, splices)), Apply(before, splices); got != want {
			t.Fatalf("narrowing %v of %q gave %q, want %q", splices, before, got, want)
		}
		alignment := Align(before, after)
		if _, is := alignment.Above(LineStart(before, first.Start)); !atLineStart(after, is) && is != len(after) {
			t.Fatalf("aligning %q with %q splits a line at %d", before, after, is)
		}
	})
}

func TestDiffOfALongTextIsCutAtUniqueLines(t *testing.T) {
	var before, after strings.Builder
	for i := range 2 * splitAbove {
		fmt.Fprintf(&before, "%d\nold\n", i)
		fmt.Fprintf(&after, "%d\nnew\n", i)
	}
	if splices := checkDiff(t, before.String(), after.String()); len(splices) != 2*splitAbove {
		t.Fatalf("%d runs changed", len(splices))
	}
}

// certainByDefinition pairs two lines if forbidding just that pair makes every alignment dearer.
func certainByDefinition(a, b []int32) []pair {
	cheapest := func(without pair) int {
		cost := map[pair]int{}
		for i := range len(a) + 1 {
			for j := range len(b) + 1 {
				best := dropCost * (i + j)
				if i > 0 && j > 0 {
					best = min(cost[pair{i - 1, j}], cost[pair{i, j - 1}]) + dropCost
					if paired := cost[pair{i - 1, j - 1}]; without != (pair{i - 1, j - 1}) {
						if a[i-1] != b[j-1] {
							paired += rewriteCost
						}
						best = min(best, paired)
					}
				}
				cost[pair{i, j}] = best
			}
		}
		return cost[pair{len(a), len(b)}]
	}
	var certain []pair
	best := cheapest(pair{-1, -1})
	for i := range a {
		for j := range b {
			if cheapest(pair{i, j}) > best {
				certain = append(certain, pair{i, j})
			}
		}
	}
	return certain
}

func TestCertainPairsAreThoseOfEveryCheapestAlignment(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() []int32 {
		ids := make([]int32, random.IntN(11))
		for i := range ids {
			ids[i] = random.Int32N(4)
		}
		return ids
	}
	for range 200 {
		a, b := some(), some()
		if got, want := fmt.Sprint(certainPairs(a, b)), fmt.Sprint(certainByDefinition(a, b)); got != want {
			t.Fatalf("%v and %v: %s, want %s", a, b, got, want)
		}
	}
}
