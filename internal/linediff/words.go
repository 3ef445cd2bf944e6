package linediff

import (
	"slices"
	"strings"
)

// Gist is a line without what formatters change within one: white space, quotes and commas.
func Gist(line string) string {
	gist := make([]byte, 0, len(line))
	for i := range len(line) {
		if c := line[i]; !isSpace(c) && !isStyle(c) {
			gist = append(gist, c)
		}
	}
	return string(gist)
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isStyle(c byte) bool { return c == '"' || c == '\'' || c == ',' }

// isWordByte is true of every byte of a character beyond ASCII, so that no such character is split.
func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// HasWord reports whether a text holds more than white space and punctuation.
func HasWord(text string) bool { return slices.ContainsFunc([]byte(text), isWordByte) }

// Token is a word or one mark of punctuation, at an offset of some text.
type Token struct {
	Text string
	At   int
}

// End is the offset after the token.
func (t Token) End() int { return t.At + len(t.Text) }

// Tokens returns all of a text but its white space.
func Tokens(text string) []Token {
	var tokens []Token
	for start, end := 0, 0; start < len(text); start = end {
		for end = start + 1; isWordByte(text[start]) && end < len(text) && isWordByte(text[end]); {
			end++
		}
		if !isSpace(text[start]) {
			tokens = append(tokens, Token{text[start:end], start})
		}
	}
	return tokens
}

// SameTokens reports whether two texts differ at most in the white space between their tokens.
func SameTokens(a, b string) bool {
	return slices.EqualFunc(Tokens(a), Tokens(b), func(x, y Token) bool { return x.Text == y.Text })
}

// Trace says which lines of a later text, from First to Last, hold the tokens of a line.
type Trace struct {
	Found       bool // at least half of the line is there
	First, Last int
}

// TraceLines follows each line of before into after by its tokens, so through lines being wrapped and joined.
// The work can grow with the square of the texts' length.
func TraceLines(before, after []string) []Trace {
	numbers := map[string]int32{}
	type placed struct{ line, size int }
	list := func(lines []string) (ids []int32, places []placed) {
		for i, line := range lines {
			for _, token := range Tokens(line) {
				if !isStyle(token.Text[0]) {
					ids, places = append(ids, number(numbers, token.Text)), append(places, placed{i, len(token.Text)})
				}
			}
		}
		return ids, places
	}
	a, was := list(before)
	b, is := list(after)
	traces, matched := make([]Trace, len(before)), make([]int, len(before))
	for _, p := range commonLines(a, b, len(numbers)) {
		i := was[p.a].line
		if matched[i] == 0 {
			traces[i].First = is[p.b].line
		}
		matched[i] += was[p.a].size
		traces[i].Last = is[p.b].line
	}
	for i, line := range before {
		traces[i].Found = matched[i] > 0 && 2*matched[i] >= len(Gist(line))
	}
	return traces
}

// Indent returns the spaces and tabs that a line starts with.
func Indent(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
