package filetools

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/nearmiss"
	"tenon/internal/words"
	"tenon/symbols"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// How much of a failed replacement's surroundings is shown.
const maxPlaces, maxNearestLines, maxNearestBytes = 20, 40, 8 << 10

type ambiguousData struct {
	Lines []int `json:"lines"`
}

type missData struct {
	Nearest *nearest `json:"nearest,omitempty"`
}

type nearest struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

func (s scope) explainAmbiguity(old string) tool.Result {
	offsets := s.occurrences(old, 1, maxOccurrences)
	times := strconv.Itoa(len(offsets))
	if len(offsets) == maxOccurrences {
		times = "at least " + times
	}
	lines := s.linesOf(offsets)
	result := tool.Failf(workspace.Ambiguous, "old_str occurs %s times in %s, so nothing was staged: %s.\n"+
		"Add neighbouring text to old_str until it is unique, name a symbol in within, or set replace_all.", times,
		s.name, s.places(lines))
	result.Data = ambiguousData{lines}
	return result
}

func (s scope) explainMiss(args strReplaceArgs) tool.Result {
	result := tool.Failf(workspace.NoMatch, "old_str is not in %s, so nothing was staged.", s.name)
	whole := scope{Document: s.Document, end: len(s.Text)}
	if elsewhere := whole.occurrences(args.OldStr, 1, maxPlaces); len(elsewhere) > 0 {
		result.Text += fmt.Sprintf("\nIt does occur outside within: %s. Change within or leave it out.",
			s.places(s.linesOf(elsewhere)))
	}
	const telling = 8 // a shorter new_str may well be there by chance
	if done := s.occurrences(args.NewStr, 1, 2); len(strings.TrimSpace(args.NewStr)) >= telling && len(done) == 1 &&
		!strings.Contains(args.OldStr, args.NewStr) {
		result.Text += fmt.Sprintf("\nnew_str is already at %s, so this edit may have been made before.",
			s.places(s.linesOf(done)))
	}
	if s.Encoding == "unknown" {
		result.Text += "\n" + unknownEncoding
	}
	miss, ok := nearmiss.Nearest(s.Text[s.start:s.end], args.OldStr)
	if !ok {
		result.Text += "\nNothing there is like it. View the file and copy the text from it, or grep " +
			"for the right file."
		result.Data = missData{}
		return result
	}
	line := miss.Line + strings.Count(s.Text[:s.start], "\n")
	shown := newPage(s.Text, region{first: line, last: line + min(len(miss.Lines), maxNearestLines) - 1})
	result.Text += fmt.Sprintf("\n%s\nCopy old_str exactly from the nearest text:\n%s",
		miss.Difference, strings.TrimSuffix(clip(shown.text, maxNearestBytes), "\n"))
	if len(shown.text) > maxNearestBytes || len(miss.Lines) > maxNearestLines {
		result.Text += "\n[Cut here. View the file for the rest.]"
	}
	result.Data = missData{&nearest{
		line, strings.ToValidUTF8(clip(strings.Join(miss.Lines, "\n"), maxNearestBytes), "\uFFFD"),
	}}
	return result
}

// linesOf gives the distinct lines of sorted offsets.
func (s scope) linesOf(offsets []int) []int {
	var lines []int
	line, counted := 1, 0
	for _, offset := range offsets {
		line, counted = line+strings.Count(s.Text[counted:offset], "\n"), offset
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}

// places names lines along with the symbols that they are in, which within can take.
func (s scope) places(lines []int) string {
	outline := symbols.Outline(s.Path, s.Text)
	names := make([]string, len(lines))
	for i, line := range lines[:min(len(lines), maxPlaces)] {
		names[i] = "line " + strconv.Itoa(line)
		if symbol, ok := symbols.Enclosing(outline, line); ok {
			names[i] += " (in " + symbol.Name + ")"
		}
	}
	return words.Some(names, maxPlaces)
}
