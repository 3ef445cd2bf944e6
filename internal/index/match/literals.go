package match

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	maxSpellings = 32  // of one stretch of a pattern
	maxClassSize = 4   // runes in a class that is spelled out
	maxLength    = 128 // of a literal; more would rule out nothing more
)

// literals is what is known of the strings that an expression matches.
type literals struct {
	exact    []string   // all of them, or nil if there are too many
	required [][]string // otherwise: each contains a string of each list
}

func (l literals) clauses() [][]string {
	if l.exact == nil {
		return l.required
	}
	if slices.Contains(l.exact, "") {
		return nil
	}
	return [][]string{l.exact}
}

type analysis struct {
	folded bool // some ASCII letter stands for both of its cases
}

func (a *analysis) literals(tree *syntax.Regexp) literals {
	switch tree.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return literals{exact: []string{""}}
	case syntax.OpLiteral:
		return concatenate(each(tree.Rune, func(r rune) literals { return a.letter(r, tree.Flags&syntax.FoldCase != 0) }))
	case syntax.OpCharClass:
		return class(tree.Rune)
	case syntax.OpCapture:
		return a.literals(tree.Sub[0])
	case syntax.OpConcat:
		return concatenate(each(tree.Sub, a.literals))
	case syntax.OpAlternate:
		return alternate(each(tree.Sub, a.literals))
	case syntax.OpQuest:
		return alternate([]literals{a.literals(tree.Sub[0]), {exact: []string{""}}})
	case syntax.OpPlus:
		return literals{required: a.literals(tree.Sub[0]).clauses()}
	}
	return literals{}
}

func each[T any](parts []T, analyse func(T) literals) []literals {
	all := make([]literals, len(parts))
	for i, part := range parts {
		all[i] = analyse(part)
	}
	return all
}

func (a *analysis) letter(r rune, foldCase bool) literals {
	cases := []rune{r}
	for other := unicode.SimpleFold(r); foldCase && other != r; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	if first := slices.Min(cases); len(cases) > 1 && first < utf8.RuneSelf {
		a.folded = true
		return literals{exact: []string{string(unicode.ToLower(first))}}
	}
	return spell(cases)
}

func class(ranges []rune) literals {
	var runes []rune
	for ; len(ranges) > 0; ranges = ranges[2:] {
		for r := ranges[0]; r <= ranges[1]; r++ {
			if runes = append(runes, r); len(runes) > maxClassSize {
				return literals{}
			}
		}
	}
	return spell(runes)
}

func spell(runes []rune) (l literals) {
	for _, r := range runes {
		if r == utf8.RuneError || !utf8.ValidRune(r) { // the first also matches any invalid byte
			return literals{}
		}
		l.exact = append(l.exact, string(r))
	}
	return l
}

func concatenate(parts []literals) literals {
	var required [][]string
	stretch, whole := []string{""}, true
	for _, part := range parts {
		if part.exact != nil && len(stretch)*len(part.exact) <= maxSpellings && len(stretch[0]) < maxLength {
			stretch = product(stretch, part.exact)
			continue
		}
		required, whole = append(required, literals{exact: stretch}.clauses()...), false
		if stretch = part.exact; stretch == nil {
			required, stretch = append(required, part.required...), []string{""}
		}
	}
	if whole {
		return literals{exact: stretch}
	}
	return literals{required: append(required, literals{exact: stretch}.clauses()...)}
}

func product(heads, tails []string) []string {
	joined := make([]string, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, head+tail)
		}
	}
	return joined
}

func alternate(branches []literals) literals {
	var either []string
	if !slices.ContainsFunc(branches, func(branch literals) bool { return branch.exact == nil }) {
		for _, branch := range branches {
			either = append(either, branch.exact...)
		}
		return literals{exact: either}
	}
	for _, branch := range branches {
		clause := best(branch.clauses())
		if clause == nil {
			return literals{}
		}
		either = append(either, clause...)
	}
	return literals{required: [][]string{either}}
}

// best returns the clause that is likely to rule out the most text, or nil if there is none.
func best(clauses [][]string) []string {
	if len(clauses) == 0 {
		return nil
	}
	return slices.MinFunc(clauses, func(a, b []string) int { return cmp.Compare(commonness(a), commonness(b)) })
}

// commonness guesses at what share of the positions in source text one of the strings starts.
func commonness(clause []string) float64 {
	total := 0.0
	for _, literal := range clause {
		share := 1.0
		for i := range min(len(literal), 8) {
			share *= frequency[literal[i]]
		}
		total += share
	}
	return total
}

// frequency is the rough share of each byte in source text.
var frequency = func() (shares [256]float64) {
	const mostCommonFirst = " et\tran0isoc,lu)(dp.fmx1g=\"/hv_b2y:A{}SRT6CEI4k3w8DMP5LN-OF[]V*B97U;GzqW<>X&H'!j+\\KYZQ|%`#$J@?^~"
	for i := range shares {
		shares[i] = 0.001
	}
	for rank := range len(mostCommonFirst) {
		shares[mostCommonFirst[rank]] = 0.25/float64(rank+3) - 0.002
	}
	return shares
}()
