// Package draw lays out what the terminal shows: Markdown, code, hunks, evidence and a task's events.
// It turns values into lines, and neither reads nor writes anything.
package draw

import "tenon/cmd/tenon/internal/terminal"

// Line is one row of styled text.
type Line = terminal.Line

const (
	plain = terminal.Plain
	bold  = terminal.Bold
)

// Theme is the style of each kind of text.
type Theme struct {
	Accent, Muted, Good, Bad, Warning terminal.Style

	keyword, literal, number, definition terminal.Style
	// The backgrounds are plain unless the terminal's own is known.
	added, removed, addedWord, removedWord terminal.Style
	// Band is the background of the person's prompts, and of a list's chosen row.
	Band terminal.Style
}

// Basic is the theme for a terminal whose background is unknown. It uses only the person's own palette.
var Basic = Theme{
	Accent: terminal.Cyan, Muted: terminal.Dim, Good: terminal.Green, Bad: terminal.Red, Warning: terminal.Yellow,
	keyword: terminal.Magenta, literal: terminal.Green, number: terminal.Cyan, definition: terminal.Blue,
}

// Tinted is the theme for a terminal that has 256 colours, or with trueColour any, and a known background.
func Tinted(dark, trueColour bool) Theme {
	background := func(rgb, index terminal.Style) terminal.Style {
		if trueColour {
			return "48;2;" + rgb
		}
		return "48;5;" + index
	}
	t := Basic
	if dark {
		t.keyword, t.literal, t.number, t.definition = "38;5;176", "38;5;150", "38;5;180", "38;5;111"
		if trueColour { // the darkest of the 256 greens and reds are still too bright to read code on
			t.added, t.addedWord = "48;2;24;54;35", "48;2;34;92;54"
			t.removed, t.removedWord = "48;2;66;29;33", "48;2;116;42;48"
		}
		t.Band = background("48;50;56", "236")
		return t
	}
	// Most palettes' cyan, green and yellow are too pale for a light background.
	t.Accent, t.Good, t.Warning = "38;5;25", "38;5;28", "38;5;130"
	t.keyword, t.literal, t.number, t.definition = "38;5;90", "38;5;22", "38;5;130", "38;5;25"
	t.added, t.addedWord = background("222;248;228", "194"), background("166;232;184", "157")
	t.removed, t.removedWord = background("255;232;230", "224"), background("255;190;188", "217")
	t.Band = background("236;237;240", "254")
	return t
}

// Keys lists keys and what they do, from pairs of the two, on as many lines as a width needs.
func (t Theme) Keys(width int, pairs ...string) []Line {
	lines := []Line{nil}
	for i := 0; i+1 < len(pairs); i += 2 {
		hint, last := plain.Line(pairs[i]).Add(t.Muted, " "+pairs[i+1]), &lines[len(lines)-1]
		switch {
		case len(*last) == 0:
			*last = hint
		case last.Width()+2+hint.Width() <= width:
			*last = terminal.Join(*last, terminal.Spaces(2), hint)
		default:
			lines = append(lines, hint)
		}
	}
	return lines
}

// Table lists keys or commands, each beside what it does. A row with no key is a heading.
func (t Theme) Table(rows [][2]string, width int) []Line {
	column := 0
	for _, row := range rows {
		column = max(column, plain.Line(row[0]).Width())
	}
	var lines []Line
	for _, row := range rows {
		if row[0] == "" {
			lines = append(lines, nil, bold.Line("  "+row[1]))
			continue
		}
		key := t.Accent.Line("  " + row[0]).Pad(column + 4)
		lines = append(lines, terminal.Hang(key, plain.Lines(row[1], max(minWidth, width-key.Width())))...)
	}
	return lines
}
