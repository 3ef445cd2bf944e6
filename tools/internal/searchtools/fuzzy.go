package searchtools

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// fuzzy matches the names that have its letters in order, in either case.
type fuzzy struct {
	typed   string
	letters []rune
}

func newFuzzy(typed string) *fuzzy {
	return &fuzzy{typed, []rune(strings.ToLower(strings.ReplaceAll(typed, " ", "")))}
}

// The ways in which a name can match, best first.
const (
	sameName = iota
	sameLetters
	startsName
	insideName
	startsWords
	scattered
)

// rank orders names by how they match, and then by length.
func (f *fuzzy) rank(qualified string) (int, bool) {
	if !f.inOrder(qualified) {
		return 0, false
	}
	name := qualified
	if !strings.Contains(f.typed, ".") {
		name = qualified[strings.LastIndexByte(qualified, '.')+1:]
	}
	way := scattered
	switch at := indexFold(name, f.typed); {
	case name == f.typed:
		way = sameName
	case at == 0 && len(name) == len(f.typed):
		way = sameLetters
	case at == 0:
		way = startsName
	case at > 0:
		way = insideName
	case f.byWords(qualified):
		way = startsWords
	}
	return way<<20 + len(qualified), true
}

// inOrder reports whether name has the letters in order. Every symbol of the project passes through it.
func (f *fuzzy) inOrder(name string) bool {
	next := 0
	for _, r := range name {
		if lower(r) == f.letters[next] {
			if next++; next == len(f.letters) {
				return true
			}
		}
	}
	return false
}

// byWords is inOrder with each letter starting a word, or next to the one before.
func (f *fuzzy) byWords(name string) bool {
	rest, previous, adjacent := f.letters, ' ', false
	for _, r := range name {
		if adjacent = len(rest) > 0 && lower(r) == rest[0] && (adjacent || startsWord(previous, r)); adjacent {
			rest = rest[1:]
		}
		previous = r
	}
	return len(rest) == 0
}

// indexFold is strings.Index that ignores case.
func indexFold(name, part string) int {
	for at := 0; at+len(part) <= len(name); at++ {
		if strings.EqualFold(name[at:at+len(part)], part) {
			return at
		}
	}
	return -1
}

func lower(r rune) rune {
	switch {
	case r >= utf8.RuneSelf:
		return unicode.ToLower(r)
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A'
	}
	return r
}

func startsWord(previous, r rune) bool {
	return !isWordRune(previous) || previous == '_' || !isWordRune(r) || unicode.IsUpper(r)
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
