package testcode

import (
	"strings"

	"tenon/internal/lazy"
)

var (
	rustTestItem = lazy.Regexp(`(#\[[^\]]*\]\s*)*#\[(cfg\((all\()?test\b|(\w+::)*(rs)?test\b)`)
	rustExample  = lazy.Regexp("(?m)^\\s*//[/!] *```.*\\n(\\s*//[/!].*\\n)*?\\s*//[/!] *```\\s*$")
)

// onlyRustTestsDiffer reports whether two texts differ in their tests, and in nothing else but spacing and comments.
func onlyRustTestsDiffer(path, before, after string) bool {
	oldCode, oldTests := splitRust(newSource(path, before))
	newCode, newTests := splitRust(newSource(path, after))
	return oldCode == newCode && oldTests != newTests
}

// splitRust parts the items that are only built for tests, and the examples in comments, from the rest.
func splitRust(s *source) (code, tests string) {
	var rest, items strings.Builder
	done := 0
	for _, at := range rustTestItem().FindAllStringIndex(s.code, -1) {
		if at[0] < done {
			continue
		}
		end := len(s.code)
		if i := strings.IndexAny(s.code[at[1]:], "{;"); i >= 0 && s.code[at[1]+i] == ';' {
			end = at[1] + i + 1
		} else if i >= 0 {
			end = s.closing(at[1] + i)
		}
		rest.WriteString(s.text[done:at[0]])
		items.WriteString(s.text[at[0]:end])
		done = end
	}
	rest.WriteString(s.text[done:])
	var words []string
	for line := range strings.Lines(rest.String()) {
		if !strings.HasPrefix(strings.TrimSpace(line), "//") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " "), items.String() + strings.Join(rustExample().FindAllString(s.text, -1), "")
}
