package nearmiss

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"tenon/internal/words"
)

// maxNames is the most names that are offered.
const maxNames = 5

// Paths picks the candidates that wanted may have been meant for, likeliest first.
func Paths(wanted string, candidates iter.Seq[string]) []string {
	return closest(wanted, candidates, path.Split)
}

// Symbols is Paths for names that are qualified with dots.
func Symbols(wanted string, candidates iter.Seq[string]) []string {
	return closest(wanted, candidates, func(name string) (string, string) {
		i := strings.LastIndexByte(name, '.') + 1
		return name[:i], name[i:]
	})
}

// Fold gives one spelling to names that look the same: composed or decomposed, with ordinary or no-break spaces.
func Fold(name string) string {
	return norm.NFKC.String(name)
}

func closest(wanted string, candidates iter.Seq[string], split func(string) (outer, last string)) []string {
	type scored struct {
		name string
		cost int
	}
	var found []scored
	outer, last := split(strings.ToLower(Fold(wanted)))
	for candidate := range candidates {
		itsOuter, itsLast := split(strings.ToLower(Fold(candidate)))
		if cost, ok := nameCost(last, itsLast); ok {
			found = append(found, scored{candidate, 2*cost + words.Distance(outer, itsOuter, 4)})
		}
	}
	slices.SortFunc(found, func(a, b scored) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.name, b.name))
	})
	found = slices.Compact(found)
	var names []string
	for _, s := range found[:min(len(found), maxNames)] {
		names = append(names, s.name)
	}
	return names
}

// nameCost accepts a slip of the keys, another extension, and a name that is part of the other.
func nameCost(wanted, name string) (cost int, ok bool) {
	allowed := min(3, max(1, len(wanted)/4))
	if cost = words.Distance(wanted, name, allowed+1); cost <= allowed {
		return cost, true
	}
	a, b := strings.TrimSuffix(wanted, path.Ext(wanted)), strings.TrimSuffix(name, path.Ext(name))
	if a == b && a != "" {
		return 2, true
	}
	return 4, min(len(a), len(b)) >= 4 && (strings.Contains(a, b) || strings.Contains(b, a))
}
