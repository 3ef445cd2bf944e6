package searchtools

import (
	"fmt"
	"regexp"
	"strings"

	"tenon/internal/words"
)

// describeMatches prints a file's path once, and under it each symbol's name once:
//
//	cart.py
//	  in Cart.total
//	9- a line of context
//	10: a match
func describeMatches(data grepData, args grepArgs) string {
	var p page
	for i := range data.Matches {
		if !p.add(describeMatch(data.Matches, i)) {
			break
		}
	}
	total := words.Count(data.Total, "matching line")
	if !data.TotalIsExact {
		total = "more than " + total
	}
	switch {
	case data.Total == 0:
		p.note("No matches.%s", hintForNoMatches(args))
	case p.full:
		p.note("\n[This text has room for %d of %s. Narrow the search with path, glob or role.]", p.entries, total)
	case data.Truncated:
		p.note("\n[The first %d of %s. Narrow the search with path, glob or role, or raise max_results.]",
			p.entries, total)
	default:
		p.note("\n[%s.]", total)
	}
	p.noteSkipped(data.Skipped)
	return p.String()
}

// describeMatch prints one match, without what its neighbours in the same file print.
func describeMatch(matches []lineMatch, i int) string {
	var text strings.Builder
	m, previous := matches[i], lineMatch{}
	switch {
	case i == 0:
		fmt.Fprintf(&text, "%s\n", m.Path)
	case matches[i-1].Path != m.Path:
		fmt.Fprintf(&text, "\n%s\n", m.Path)
	default:
		previous = matches[i-1]
	}
	if m.Symbol != previous.Symbol && m.Symbol != "" {
		fmt.Fprintf(&text, "  in %s\n", m.Symbol)
	} else if m.Symbol != previous.Symbol {
		text.WriteString("  at top level\n")
	}
	for n, line := range m.Before {
		if number := m.Line - len(m.Before) + n; number > previous.Line+len(previous.After) {
			fmt.Fprintf(&text, "%d- %s\n", number, line)
		}
	}
	fmt.Fprintf(&text, "%d: %s\n", m.Line, m.Text)
	for n, line := range m.After {
		number := m.Line + 1 + n
		if i+1 < len(matches) && matches[i+1].Path == m.Path && matches[i+1].Line <= number {
			break
		}
		fmt.Fprintf(&text, "%d- %s\n", number, line)
	}
	return text.String()
}

func hintForNoMatches(args grepArgs) string {
	switch {
	case strings.Contains(args.Pattern, "\n") || !args.Literal && strings.Contains(args.Pattern, `\n`):
		return " A match can't span lines: look for one of them, with context."
	case !args.Literal && strings.Contains(args.Pattern, `\|`):
		return ` In RE2, \| is a plain bar: write | for "or".`
	case !args.Literal && regexp.QuoteMeta(args.Pattern) != args.Pattern:
		return " The pattern was read as a regular expression: set literal to true for plain text."
	case args.Path == "":
		return " Binaries aren't searched, and ignored files only when path names them."
	}
	return " Binaries aren't searched."
}
