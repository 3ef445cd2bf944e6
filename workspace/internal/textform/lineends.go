package textform

import (
	"strings"

	"tenon/internal/linediff"
)

const lf, crlf = "\n", "\r\n"

// WithLF returns text as tools see it.
func WithLF(text string) string {
	if !strings.Contains(text, "\r") { // much faster than looking for two bytes
		return text
	}
	return strings.ReplaceAll(text, crlf, lf)
}

// Restore turns sorted splices of WithLF(text) into splices of text, whose lines end as those they replace do.
func Restore(text string, splices []linediff.Splice) []linediff.Splice {
	restored := make([]linediff.Splice, len(splices))
	at, seen := 0, 0 // one place, in text and in WithLF(text)
	advance := func(to int) int {
		for seen < to {
			n := strings.Index(text[at:min(at+to-seen+1, len(text))], crlf)
			if n < 0 {
				at, seen = at+to-seen, to
			} else {
				at, seen = at+n+len(crlf), seen+n+len(lf)
			}
		}
		return at
	}
	ending, endingHolds := "", -1
	for i, s := range splices {
		start, end := advance(s.Start), advance(s.End)
		if end >= endingHolds {
			ending, endingHolds = EndingAt(text, end), linediff.LineEnd(text, end)
		}
		restored[i] = linediff.Splice{Start: start, End: end, Text: Restyle(text[start:end], s.Text, ending)}
	}
	return restored
}

// EndingAt returns how the line at offset ends, else how the one before it does, else "".
func EndingAt(text string, offset int) string {
	if ending := endingOf(text[:linediff.LineEnd(text, offset)]); ending != "" {
		return ending
	}
	return endingOf(text[:linediff.LineStart(text, offset)])
}

func endingOf(line string) string { return line[len(linediff.Bare(line)):] }

// Restyle gives the lines of after the endings of the lines of before that they keep or replace.
// Where before has none they take fallback, and if that is empty too they stay as they are.
func Restyle(before, after, fallback string) string {
	if !strings.Contains(after, lf) {
		return after
	}
	all, windows := strings.Count(before, lf), strings.Count(before, crlf)
	switch {
	case strings.Contains(before, "\r"+crlf):
		// Tools see CRLF here, so in after it may be content.
	case all == 0 && fallback == "":
		return after
	case all == 0:
		return strings.ReplaceAll(WithLF(after), lf, fallback)
	case windows == 0:
		return WithLF(after)
	case windows == all:
		return strings.ReplaceAll(WithLF(after), lf, crlf)
	default:
		after = WithLF(after)
	}
	splices := linediff.Diff(WithLF(before), after)
	spans := make([]linediff.Splice, len(splices))
	for i, s := range splices {
		spans[i] = linediff.Splice{Start: s.Start, End: s.End}
	}
	spans = Restore(before, spans)
	for i, s := range spans {
		spans[i].Text = copyEndings(before[s.Start:s.End], splices[i].Text, EndingAt(before, max(s.End-1, 0)))
	}
	return linediff.Apply(before, spans)
}

// copyEndings ends the nth line of after, which has LF, like the nth of before, and any others with rest.
func copyEndings(before, after, rest string) string {
	var out strings.Builder
	for line := range strings.Lines(after) {
		end := linediff.LineEnd(before, 0)
		ending := endingOf(before[:end])
		if before = before[end:]; ending == "" {
			ending = rest
		}
		bare, ended := strings.CutSuffix(line, lf)
		if out.WriteString(bare); ended {
			out.WriteString(ending)
		}
	}
	return out.String()
}
