package terminal

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Style is a list of SGR parameters.
type Style string

// The styles that look right on any background.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Dim       Style = "2"
	Italic    Style = "3"
	Underline Style = "4"
	Struck    Style = "9"
	Red       Style = "31"
	Green     Style = "32"
	Yellow    Style = "33"
	Blue      Style = "34"
	Magenta   Style = "35"
	Cyan      Style = "36"
)

// With lays another style over this one.
func (s Style) With(other Style) Style {
	if s == Plain || other == Plain {
		return s + other
	}
	return s + ";" + other
}

func (s Style) apply(text string) string {
	if s == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Visible turns control characters, other than line ends and tabs, into symbols.
func Visible(text string) string {
	const controlPictures = 0x2400
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return controlPictures + r
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Line is one row of styled text. Only a Style makes one, so it never holds a control character.
type Line []span

type span struct {
	style Style
	text  string
}

var rowSpacing = strings.NewReplacer("\t", "    ", "\n", "␊")

// Line is text in this style, on one row.
func (s Style) Line(text string) Line {
	return Line{{s, rowSpacing.Replace(Visible(text))}}
}

// Lines is text in this style, wrapped to a width.
func (s Style) Lines(text string, width int) []Line {
	var lines []Line
	for line := range strings.Lines(text) {
		lines = append(lines, s.Line(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")).Wrap(width)...)
	}
	return lines
}

// Spaces is a blank line of the given width.
func Spaces(width int) Line {
	return Line{{Plain, strings.Repeat(" ", max(0, width))}}
}

// Join puts lines end to end.
func Join(lines ...Line) Line {
	return slices.Concat(lines...)
}

// Add returns the line with more text at its end.
func (l Line) Add(style Style, text string) Line {
	return Join(l, style.Line(text))
}

// Width counts the columns that the line takes.
func (l Line) Width() (width int) {
	for _, s := range l {
		width += ansi.StringWidth(s.text)
	}
	return width
}

// Pad fills the line with spaces up to a width.
func (l Line) Pad(width int) Line {
	return Join(l, Spaces(width-l.Width()))
}

// On gives the line a style beneath its own, such as a background.
func (l Line) On(base Style) Line {
	styled := make(Line, len(l))
	for i, s := range l {
		styled[i] = span{base.With(s.style), s.text}
	}
	return styled
}

// Cut shortens the line to a width, and ends it with an ellipsis if that drops anything.
func (l Line) Cut(width int) Line {
	if l.Width() <= width {
		return l
	}
	var kept Line
	for _, s := range l {
		if width <= ansi.StringWidth(s.text) {
			return append(kept, span{s.style, ansi.Truncate(s.text+"  ", max(0, width), "…")})
		}
		kept, width = append(kept, s), width-ansi.StringWidth(s.text)
	}
	return kept
}

// Spread puts left and right at the two ends of a width. Left is cut if they don't both fit.
func Spread(left, right Line, width int) Line {
	right = right.Cut(width)
	return Join(left.Cut(width-right.Width()-2).Pad(width-right.Width()), right)
}

// Hang puts a mark before the first of the lines, and as many spaces before the others.
func Hang(mark Line, lines []Line) []Line {
	hung := make([]Line, len(lines))
	for i, line := range lines {
		switch {
		case i == 0:
			hung[i] = Join(mark, line)
		case len(line) > 0:
			hung[i] = Join(Spaces(mark.Width()), line)
		}
	}
	return hung
}

// Indent moves lines to the right.
func Indent(columns int, lines []Line) []Line {
	return Hang(Spaces(columns), lines)
}

// Render is the text to send to a terminal, with no line end after the last line.
func Render(lines []Line, colour bool) string {
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteByte('\n')
		}
		for _, s := range line {
			if !colour {
				s.style = Plain
			}
			text.WriteString(s.style.apply(s.text))
		}
	}
	return text.String()
}
