package nearmiss

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// slips are the ways in which text gets changed on its way into an argument.
var slips = []struct {
	undo   func(string) string
	advice string
}{
	{
		withoutLineNumbers,
		`old_str has line number prefixes such as "12: ". They are not in the file: leave them out of old_str and new_str.`,
	},
	{func(s string) string { return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`).Replace(s) },
		`old_str has backslash escapes such as \n where the file has the characters themselves. It was escaped twice.`},
	{html.UnescapeString, "old_str has HTML entities such as &lt; where the file has the characters themselves."},
}

func withoutLineNumbers(s string) string {
	var b strings.Builder
	for line := range strings.Lines(s) {
		number := strings.TrimLeft(line, " ")
		if rest := strings.TrimLeft(number, "0123456789"); rest != number && strings.IndexAny(rest, ":|\t") == 0 {
			line = strings.TrimPrefix(rest[1:], " ")
		}
		b.WriteString(line)
	}
	return b.String()
}

// plain gives the ASCII look-alike of a rune, -1 for an invisible one, or else the rune itself.
func plain(r rune) rune {
	switch {
	case r < 0x80:
		return r
	case strings.ContainsRune("‘’‚′", r):
		return '\''
	case strings.ContainsRune("“”„″", r):
		return '"'
	case strings.ContainsRune("‐‑‒–—−", r):
		return '-'
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// respects are the ways in which two texts can differ and still look alike, each with what erases it.
var respects = []struct {
	name  string
	erase func(string) string
}{
	{"trailing space", func(s string) string {
		return mapLines(s, func(l string) string { return strings.TrimRight(l, " \t") })
	}},
	{"indentation", func(s string) string {
		return mapLines(s, func(l string) string { return strings.TrimLeft(l, " \t") })
	}},
	{"blank lines", func(s string) string {
		return strings.Join(slices.DeleteFunc(strings.Split(s, "\n"),
			func(l string) bool { return strings.TrimSpace(l) == "" }), "\n")
	}},
	{"curly and straight quotes", func(s string) string { return plainOnly(s, `'"`) }},
	{"the kind of dash", func(s string) string { return plainOnly(s, "-") }},
	{"invisible characters, such as a non-breaking space", func(s string) string { return plainOnly(s, " ") }},
	{"how accents are composed in Unicode", norm.NFC.String},
	{"upper and lower case", strings.ToLower},
	{"spaces, tabs or line breaks", func(s string) string { return strings.Join(strings.Fields(s), "") }},
}

func mapLines(s string, change func(string) string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = change(line)
	}
	return strings.Join(lines, "\n")
}

// plainOnly replaces the look-alikes of the given characters. Invisible ones go along with those of a space.
func plainOnly(s, characters string) string {
	return strings.Map(func(r rune) rune {
		if p := plain(r); p < 0 && characters == " " || p >= 0 && strings.ContainsRune(characters, p) {
			return p
		}
		return r
	}, s)
}

// difference names what sets wanted apart from the lines found, and shows the first line that differs.
func difference(found []string, wanted string) string {
	actual := strings.Join(found, "\n")
	if strings.Contains(actual, strings.Trim(wanted, "\n")) {
		return "old_str starts or ends with a line break that the file doesn't have there."
	}
	summary := "The text differs."
	if names := differingRespects(actual+"\n", wanted); len(names) > 0 {
		summary = "The difference is in " + strings.Join(names, " and ") + "."
	}
	for i, line := range strings.Split(strings.Trim(wanted, "\n"), "\n") {
		if i < len(found) && !fits(found[i], line, i, wanted) {
			return summary + tabsNote(found[i], line) +
				fmt.Sprintf("\n  old_str has:  %s\n  the file has: %s", quote(line, found[i]), quote(found[i], line))
		}
	}
	return summary
}

// fits allows for wanted starting and ending in the middle of a line.
func fits(actual, line string, index int, wanted string) bool {
	opens := index == 0
	closes := index == strings.Count(strings.TrimLeft(wanted, "\n"), "\n")
	return actual == line || opens && closes && strings.Contains(actual, line) ||
		opens && strings.HasSuffix(actual, line) || closes && strings.HasPrefix(actual, line)
}

// differingRespects lists respects that together explain the whole difference, and none that isn't needed.
func differingRespects(actual, wanted string) []string {
	ignored := slices.Repeat([]bool{true}, len(respects))
	matches := func() bool {
		a, w := actual, wanted
		for i, respect := range respects {
			if ignored[i] {
				a, w = respect.erase(a), respect.erase(w)
			}
		}
		return strings.Contains(a, w)
	}
	if !matches() {
		return nil
	}
	var names []string
	for i, respect := range slices.Backward(respects) { // the vaguest is tried without first
		ignored[i] = false
		if ignored[i] = !matches(); ignored[i] {
			names = slices.Insert(names, 0, respect.name)
		}
	}
	return names
}

func tabsNote(actual, wanted string) string {
	switch inFile, inWanted := strings.Contains(actual, "\t"), strings.Contains(wanted, "\t"); {
	case inFile && !inWanted:
		return " The file has tabs there, and old_str doesn't."
	case inWanted && !inFile:
		return " old_str has tabs, and the file has spaces."
	}
	return ""
}

// quote shows a line with what is invisible spelled out, from a little before where it departs from other.
func quote(line, other string) string {
	const lead, width = 60, 160
	same := 0
	for same < min(len(line), len(other)) && line[same] == other[same] {
		same++
	}
	if same > lead {
		line = "…" + strings.ToValidUTF8(line[same-lead:], "")
	}
	return fmt.Sprintf("%.*q", width, line)
}
