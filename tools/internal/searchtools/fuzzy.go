package searchtools

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// fuzzy matches the names that have its letters in order, in either case.
type fuzzy struct {
	typed   string
	lowered string
	letters []rune
}

func newFuzzy(typed string) *fuzzy {
	lowered := strings.ToLower(typed)
	return &fuzzy{typed, lowered, []rune(strings.ReplaceAll(lowered, " ", ""))}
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
	if !f.follows(qualified, false) {
		return 0, false
	}
	name := qualified
	if !strings.Contains(f.typed, ".") {
		name = qualified[strings.LastIndexByte(qualified, '.')+1:]
	}
	way := scattered
	switch at := indexFold(name, f.lowered); {
	case name == f.typed:
		way = sameName
	case at == 0 && len(name) == len(f.typed):
		way = sameLetters
	case at == 0:
		way = startsName
	case at > 0:
		way = insideName
	case f.follows(qualified, true):
		way = startsWords
	}
	return way<<20 + len(qualified), true
}

// follows reports whether name has the letters in order: if byWords, with each starting a word or next to the one before.
func (f *fuzzy) follows(name string, byWords bool) bool {
	rest, previous, adjacent := f.letters, ' ', false
	for _, r := range name {
		if len(rest) == 0 {
			break
		}
		if adjacent = lower(r) == rest[0] && (!byWords || adjacent || startsWord(previous, r)); adjacent {
			rest = rest[1:]
		}
		previous = r
	}
	return len(rest) == 0
}

// indexFold is strings.Index for a name in any case.
func indexFold(name, lowered string) int {
	for at := 0; at+len(lowered) <= len(name); at++ {
		if strings.EqualFold(name[at:at+len(lowered)], lowered) {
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
