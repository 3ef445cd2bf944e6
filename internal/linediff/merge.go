package linediff

import (
	"cmp"
	"slices"
)

// Merge joins two edited versions of base. It is false if they change the same lines in different ways.
func Merge(base, one, other string) (string, bool) {
	splices := append(Diff(base, one), Diff(base, other)...)
	slices.SortFunc(splices, func(a, b Splice) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	splices = slices.Compact(splices)
	for i := 1; i < len(splices); i++ {
		before, after := splices[i-1], splices[i]
		// Nothing orders two insertions at one place, and no line can follow one that has lost its end.
		samePlace := before.Start == after.End
		joinsLines := before.End == after.Start && !atLineStart(before.Text, len(before.Text))
		if before.End > after.Start || samePlace || joinsLines {
			return "", false
		}
	}
	return Apply(base, splices), true
}
