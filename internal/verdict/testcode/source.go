package testcode

import (
	"sort"

	"tenon/symbols"
)

// source is a file's text, with a copy in which strings and comments are blank, so that patterns match only code.
type source struct {
	path, text, code string
	lineStarts       []int
}

func newSource(path, text string) *source {
	s := &source{path: path, text: text, lineStarts: []int{0}}
	roles, code := symbols.Roles(path, text), []byte(text)
	for i, b := range code {
		if b == '\n' {
			s.lineStarts = append(s.lineStarts, i+1)
		} else if role := roles.At(i); role == symbols.Comment || role == symbols.String {
			code[i] = ' '
		}
	}
	s.code = string(code)
	return s
}

// lineOf counts from 1.
func (s *source) lineOf(offset int) int {
	return sort.SearchInts(s.lineStarts, offset+1)
}

// lines is the code from one line to another, both included.
func (s *source) lines(first, last int) string {
	start := func(line int) int {
		if line > len(s.lineStarts) {
			return len(s.code)
		}
		return s.lineStarts[max(line, 1)-1]
	}
	return s.code[start(first):max(start(first), start(last+1))]
}

// closing is the offset after the bracket that closes the one at open.
func (s *source) closing(open int) int {
	depth := 0
	for i := open; i < len(s.code); i++ {
		switch s.code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth <= 0 {
				return i + 1
			}
		}
	}
	return len(s.code)
}
