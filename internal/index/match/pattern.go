// Package match finds the lines of a text that a regular expression matches.
//
// The syntax and the meaning are those of package regexp applied to each line. The speed comes from looking
// first for literals that every match must contain, and from a lazy DFA in place of regexp's NFA.
package match

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"sync"
	"unicode/utf8"
)

// maxPattern is the length of the longest pattern, in bytes.
const maxPattern = 64 << 10

// A Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	program   *syntax.Prog
	required  [][]string
	prefilter prefilter
	// firstHit is the expression itself. nextHit has any one character before it, which gives ^ and \b their context.
	firstHit, nextHit func() *regexp.Regexp
}

// Compile takes RE2 syntax or, if literal, plain text.
func Compile(expression string, literal, ignoreCase bool) (*Pattern, error) {
	if len(expression) > maxPattern {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d", len(expression), maxPattern)
	}
	if literal {
		expression = regexp.QuoteMeta(expression)
	}
	flags := syntax.Perl
	if ignoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(expression, flags)
	if err != nil {
		return nil, err
	}
	parsed := tree
	tree = tree.Simplify()
	program, err := syntax.Compile(tree)
	if err != nil {
		return nil, err
	}
	var a analysis
	required := a.literals(tree).clauses()
	return &Pattern{
		program: program, required: required, prefilter: newPrefilter(best(required), a.folded),
		firstHit: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(parsed.String()) }),
		nextHit:  sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s:.)(?:" + parsed.String() + ")") }),
	}, nil
}

// Required returns lists of strings. A matching line contains a string of each list, once both have been through Fold.
func (p *Pattern) Required() [][]string { return p.required }

// Hits yields the start and end of each match in one line. It finds one at a time, since a line can hold millions.
func (p *Pattern) Hits(line []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for hit := p.firstHit().FindIndex(line); hit != nil && yield(hit[0], hit[1]); {
			from := hit[1] // after an empty hit, the next character is the context
			if hit[0] < hit[1] {
				_, size := utf8.DecodeLastRune(line[:from])
				from -= size
			}
			if hit = p.nextHit().FindIndex(line[from:]); hit != nil {
				_, size := utf8.DecodeRune(line[from+hit[0]:])
				hit[0], hit[1] = from+hit[0]+size, from+hit[1]
			}
		}
	}
}

// A Line is a matching line, as offsets in the text. End is before the line feed.
type Line struct {
	Start, End int
	HitEnd     int // the first place where a match ends
}

// A Scanner applies a pattern to one text after another, and gets faster as it goes. It is for one goroutine.
type Scanner struct {
	prefilter prefilter
	dfa       *dfa
}

// NewScanner returns a scanner that may give up, and miss lines, once ctx is done.
func (p *Pattern) NewScanner(ctx context.Context) *Scanner {
	return &Scanner{p.prefilter, newDFA(ctx, p.program)}
}

// Lines yields the matching lines of text in order.
func (s *Scanner) Lines(text []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		literals := s.prefilter.start(text)
		for from := 0; from < len(text); {
			to := len(text)
			if literals != nil {
				at := literals.next(from)
				if at == len(text) {
					return
				}
				from, to = lineAround(text, from, at)
				to = min(to+1, len(text))
			}
			hitEnd := s.dfa.find(text[from:to])
			if hitEnd < 0 {
				from = to
				continue
			}
			start, end := lineAround(text, from, from+hitEnd)
			if !yield(Line{start, end, from + hitEnd}) {
				return
			}
			from = end + 1
		}
	}
}

// lineAround returns the bounds of the line that holds at, and starts no earlier than from.
func lineAround(text []byte, from, at int) (start, end int) {
	start = from + bytes.LastIndexByte(text[from:at], '\n') + 1
	if n := bytes.IndexByte(text[at:], '\n'); n >= 0 {
		return start, at + n
	}
	return start, len(text)
}
