package symbols

import (
	"slices"
	"sort"
	"strings"
)

// Enclosing is the innermost symbol of an outline whose range holds the 1-based line.
// Of several on one line it is the first outermost, which says most about the line as a whole.
func Enclosing(outline []Symbol, line int) (Symbol, bool) {
	var best Symbol
	found := false
	started := sort.Search(len(outline), func(i int) bool { return outline[i].StartLine > line })
	for _, s := range slices.Backward(outline[:started]) {
		if found && (s.StartLine != best.StartLine || s.EndLine > best.EndLine) {
			break
		}
		if s.EndLine >= line && (!found || s.EndLine == best.EndLine) {
			best, found = s, true
		}
	}
	return best, found
}

// Find lists the symbols that name stands for. A whole qualified name wins over those that only end with it.
func Find(outline []Symbol, name string) []Symbol {
	var whole, partial []Symbol
	dotted := Normalize(name)
	for _, s := range outline {
		switch {
		case s.Name == name || s.Name == dotted:
			whole = append(whole, s)
		case len(partial) > 0 && s.Name == partial[len(partial)-1].Name+"."+dotted:
			// A constructor, named after the class that has just been found.
		case Matches(s.Name, name) || Matches(s.Name, dotted):
			partial = append(partial, s)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return partial
}

// Matches reports whether name is the qualified name or its last parts: "total" for "Cart.total".
func Matches(qualified, name string) bool {
	outer, ok := strings.CutSuffix(qualified, name)
	return ok && name != "" && (outer == "" || strings.HasSuffix(outer, "."))
}

// Normalize turns a name as its language writes it, such as "Pool::take" or "(*Set).Add", into an outline's form.
func Normalize(name string) string {
	name = strings.TrimSuffix(strings.TrimSpace(name), "()")
	if receiver, method, ok := strings.Cut(name, ")."); ok && strings.HasPrefix(receiver, "(") {
		name = strings.TrimLeft(receiver, "(*") + "." + method
	}
	for _, separator := range []string{"::", "->", ":", "#", `\`} {
		name = strings.ReplaceAll(name, separator, ".")
	}
	return name
}
