package searchtools

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"tenon/internal/index"
	"tenon/internal/index/match"
	"tenon/symbols"
)

// A line longer than maxLine bytes is cut to a window of that size, which ends afterHit bytes past the hit if it can.
const maxLine, afterHit = 500, 200

// A lineSearcher runs a lineQuery on one file after another.
type lineSearcher struct {
	ctx context.Context
	*lineQuery
	scanner *match.Scanner
	reader
}

// A tally gathers one file's matches, and stops at what the files before it leave room for.
type tally struct {
	finding[lineMatch]
	path        string
	keep, limit int
}

func (s *lineSearcher) search(candidate *index.Candidate, earlier int) finding[lineMatch] {
	fresh := tally{path: candidate.Path, keep: s.keep - earlier, limit: s.count - earlier}
	if t := fresh; candidate.Spans != nil && s.searchSpans(candidate, &t) {
		return t.finding
	}
	text, stamp, err := s.text(candidate.Path)
	if err != nil {
		return finding[lineMatch]{err: err}
	}
	t := fresh
	if s.scan(text, 1, &t); len(t.items) == 0 {
		return t.finding
	}
	if candidate.Outline != "" && stamp == candidate.Stamp {
		nameSymbols(t.items, storedOutline(candidate.Outline, t.items))
	} else if symbols.Supported(t.path) {
		nameSymbols(t.items, symbols.Outline(candidate.Path, string(text)))
	}
	return t.finding
}

// searchSpans reads only the nominated parts of a file. It returns false if it takes the
// whole: the file has changed since, or it has a hit that needs more than its own line.
func (s *lineSearcher) searchSpans(candidate *index.Candidate, t *tally) bool {
	for _, span := range candidate.Spans {
		text, stamp, err := s.read(candidate.Path, span.Offset, span.Length)
		if err != nil || stamp != candidate.Stamp {
			return false
		}
		if s.role == "" && (t.keep <= 0 || s.context == 0 && (candidate.Outline != "" || !symbols.Supported(t.path))) {
			s.scan(text, span.Line, t)
			continue
		}
		for range s.scanner.Lines(text) {
			return false
		}
	}
	nameSymbols(t.items, storedOutline(candidate.Outline, t.items))
	return true
}

// scan tallies the matching lines of a text whose first line has the given number.
func (s *lineSearcher) scan(text []byte, number int, t *tally) {
	var roles *symbols.RoleMap
	counted := 0
	for line := range s.scanner.Lines(text) {
		if t.count > t.limit {
			return
		}
		if s.role != "" {
			if roles == nil {
				roles = new(symbols.Roles(t.path, string(text)))
			}
			if line.HitEnd = s.hitWithRole(text, line, roles); line.HitEnd < 0 {
				continue
			}
		}
		if t.count++; len(t.items) >= t.keep {
			continue
		}
		number, counted = number+bytes.Count(text[counted:line.Start], []byte{'\n'}), line.Start
		t.items = append(t.items, lineMatch{
			Path: t.path, Line: number, Text: window(text[line.Start:line.End], line.HitEnd-line.Start), Role: s.role,
			Before: linesBefore(text[:line.Start], s.context),
			After:  linesAfter(text[min(line.End+1, len(text)):], s.context),
		})
	}
}

// hitWithRole returns the end of the line's first hit that has the wanted role, or -1.
func (s *lineSearcher) hitWithRole(text []byte, line match.Line, roles *symbols.RoleMap) int {
	for start, end := range s.pattern.Hits(text[line.Start:line.End]) {
		if roles.Of(line.Start+start, line.Start+end) == s.role {
			return line.Start + end
		}
		if s.ctx.Err() != nil {
			break
		}
	}
	return -1
}

// storedOutline unpacks only the symbols that reach into the lines from the first match to the last.
func storedOutline(outline index.Outline, matches []lineMatch) []symbols.Symbol {
	if len(matches) == 0 {
		return nil
	}
	var near []symbols.Symbol
	for symbol := range outline.Symbols() {
		if symbol.StartLine > matches[len(matches)-1].Line {
			break
		}
		if symbol.EndLine >= matches[0].Line {
			near = append(near, symbol)
		}
	}
	return near
}

func nameSymbols(matches []lineMatch, outline []symbols.Symbol) {
	for i := range matches {
		symbol, _ := symbols.Enclosing(outline, matches[i].Line)
		matches[i].Symbol = symbol.Name
	}
}

// window returns a line as valid UTF-8, and a long one cut to the part around an offset.
func window(line []byte, around int) string {
	if len(line) <= maxLine {
		return strings.ToValidUTF8(string(line), "\uFFFD")
	}
	end := min(max(around+afterHit, maxLine), len(line))
	start := runeStart(line, end-maxLine)
	text := strings.ToValidUTF8(string(line[start:runeStart(line, end)]), "\uFFFD")
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}

// runeStart moves an offset back out of the middle of a character.
func runeStart(text []byte, at int) int {
	for back := 1; back < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}

// linesBefore returns the last n lines of a text that is empty or ends in a line feed.
func linesBefore(text []byte, n int) []string {
	var lines []string
	for len(lines) < n && len(text) > 0 {
		start := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1
		lines, text = append(lines, window(text[start:len(text)-1], 0)), text[:start]
	}
	slices.Reverse(lines)
	return lines
}

// linesAfter returns the first n lines of a text.
func linesAfter(text []byte, n int) []string {
	var lines []string
	for len(lines) < n && len(text) > 0 {
		var line []byte
		line, text, _ = bytes.Cut(text, []byte{'\n'})
		lines = append(lines, window(line, 0))
	}
	return lines
}
