package draw

import (
	"fmt"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

const (
	contextLines = 3
	minDigits    = 3 // of a line number
)

// Row is one line of a diff.
type Row struct {
	sign   byte // '+', '-' or ' '
	number int  // in the old text for a removed line, else in the new
	code   Line
}

// OldText is the lines that a hunk would replace: for a conflict, the person's.
func OldText(hunk api.Hunk) string {
	if hunk.Conflicts() && hunk.CurrentText != nil {
		return *hunk.CurrentText
	}
	return hunk.OldText
}

// Hunks returns the rows of each of a file's hunks, with the lines around it.
// Current is the file's text without them, or "" if that is not known.
func (t Theme) Hunks(file api.ChangedFile, current string) [][]Row {
	// Both sides are coloured whole, since a hunk alone may start inside a string or a comment.
	type place struct{ oldStart, oldEnd, newStart, newEnd int }
	lines := splitLines(current)
	var oldSide, newSide []string
	var places []place
	next := 0
	for _, hunk := range file.Hunks {
		start := max(next, hunk.Range.Start.Line)
		between := lines[min(next, len(lines)):min(start, len(lines))]
		between = append(slices.Clip(between), make([]string, start-next-len(between))...)
		removed, added := splitLines(OldText(hunk)), splitLines(hunk.NewText)
		oldSide = append(append(oldSide, between...), removed...)
		newSide = append(append(newSide, between...), added...)
		places = append(places, place{start, len(oldSide), len(newSide) - len(added), len(newSide)})
		next = len(oldSide)
	}
	rest := lines[min(next, len(lines)):]
	oldCode := t.Code(file.Path, joinLines(append(oldSide, rest...)))
	newCode := t.Code(file.Path, joinLines(append(newSide, rest...)))

	all, shown := make([][]Row, len(places)), 0
	for i, p := range places {
		context := func(from, to int) {
			for shown = from; shown < to && current != ""; shown++ {
				all[i] = append(all[i], Row{' ', shown + 1, newCode[shown]})
			}
		}
		context(max(shown, p.newStart-contextLines), p.newStart)
		removed, added := oldCode[p.oldStart:p.oldEnd], newCode[p.newStart:p.newEnd]
		t.markDifferences(file.Hunks[i], removed, added)
		for n, code := range removed {
			all[i] = append(all[i], Row{'-', p.oldStart + n + 1, code})
		}
		for n, code := range added {
			all[i] = append(all[i], Row{'+', p.newStart + n + 1, code})
		}
		limit := len(newCode)
		if i+1 < len(places) {
			limit = places[i+1].newStart
		}
		context(p.newEnd, min(limit, p.newEnd+contextLines))
	}
	return all
}

// markDifferences points out the words that changed, and the line ends, which would otherwise not show.
func (t Theme) markDifferences(hunk api.Hunk, removed, added []Line) {
	if len(removed) == len(added) && t.addedWord != plain {
		for i := range removed {
			removed[i], added[i] = terminal.Contrast(removed[i], added[i], t.removedWord, t.addedWord)
		}
	}
	oldText := OldText(hunk)
	if oldText == "" || hunk.NewText == "" {
		return
	}
	markEnds := func(lines []Line, text, other string) {
		for i, line := range splitLines(text) {
			switch {
			case strings.HasSuffix(line, "\r\n") && !strings.Contains(other, "\r\n"):
				lines[i] = lines[i].Add(t.Warning, "\r")
			case !strings.HasSuffix(line, "\n") && strings.HasSuffix(other, "\n"):
				lines[i] = lines[i].Add(t.Muted, "  (no line end)")
			}
		}
	}
	markEnds(removed, oldText, hunk.NewText)
	markEnds(added, hunk.NewText, oldText)
}

// RowsWidth is the width in which no row is folded.
func RowsWidth(rows []Row) (width int) {
	for _, row := range rows {
		width = max(width, max(minDigits, len(fmt.Sprint(row.number)))+len(" + ")+row.code.Width())
	}
	return width
}

// Rows lays out rows in a width. A long line is folded, never cut, since what is hidden can't be reviewed.
func (t Theme) Rows(rows []Row, width int) []Line {
	digits := minDigits
	for _, row := range rows {
		digits = max(digits, len(fmt.Sprint(row.number)))
	}
	var lines []Line
	for _, row := range rows {
		colour, background := plain, plain
		switch row.sign {
		case '+':
			colour, background = t.Good, t.added
		case '-':
			colour, background = t.Bad, t.removed
		}
		code := row.code
		if background == plain && colour != plain { // then only the text's colour can tell the sides apart
			code = colour.Line(terminal.Render([]Line{code}, false))
		}
		gutter := colour.Line(string(row.sign) + " ")
		if row.number > 0 {
			gutter = terminal.Join(t.Muted.Line(fmt.Sprintf("%*d ", digits, row.number)), gutter)
		}
		for _, line := range terminal.Hang(gutter, code.Fold(max(minWidth, width-gutter.Width()))) {
			if background != plain {
				line = line.Pad(width)
			}
			lines = append(lines, line.On(background))
		}
	}
	return lines
}

func splitLines(text string) []string {
	return slices.Collect(strings.Lines(text))
}

// joinLines keeps one line for each that it is given, even for those with no end.
func joinLines(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimSuffix(line, "\n"))
		text.WriteByte('\n')
	}
	return text.String()
}
