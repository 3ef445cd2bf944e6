package terminal

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// cell is one character as a reader sees it, which may be several runes or two columns.
type cell struct {
	span
	width int
}

// Wrap breaks the line to a width, at spaces where it can.
func (l Line) Wrap(width int) []Line {
	return l.split(width, true)
}

// Fold breaks the line at exactly a width, and keeps every space.
func (l Line) Fold(width int) []Line {
	return l.split(width, false)
}

func (l Line) split(width int, atSpaces bool) []Line {
	if l.Width() <= width {
		return []Line{l}
	}
	var rows []Line
	for cells := l.cells(); len(cells) > 0; {
		end := fitting(cells, width)
		next := end
		for i := end; atSpaces && end < len(cells) && i > 0; i-- {
			if cells[i].text == " " && cells[i-1].text != " " {
				end, next = i, i+1
				break
			}
		}
		rows, cells = append(rows, lineOf(cells[:end])), cells[next:]
	}
	return rows
}

// fitting counts the cells that fit in a width, and at least one.
func fitting(cells []cell, width int) int {
	for i, c := range cells {
		if width -= c.width; width < 0 {
			return max(i, 1)
		}
	}
	return len(cells)
}

func (l Line) cells() []cell {
	var cells []cell
	for _, s := range l {
		for text := s.text; text != ""; {
			cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
			cells, text = append(cells, cell{span{s.style, cluster}, width}), text[len(cluster):]
		}
	}
	return cells
}

func lineOf(cells []cell) Line {
	var line Line
	var text strings.Builder
	for i, c := range cells {
		text.WriteString(c.text)
		if i+1 == len(cells) || cells[i+1].style != c.style {
			line = append(line, span{c.style, text.String()})
			text.Reset()
		}
	}
	return line
}

// Contrast gives a style to the part of each line that lies between their common start and their common end.
// Lines that have too little in common for that to help come back as they are.
func Contrast(a, b Line, styleA, styleB Style) (Line, Line) {
	left, right := a.cells(), b.cells()
	start, end, shorter := 0, 0, min(len(left), len(right))
	for start < shorter && left[start].text == right[start].text {
		start++
	}
	for end < shorter-start && left[len(left)-1-end].text == right[len(right)-1-end].text {
		end++
	}
	if 2*(start+end) < shorter {
		return a, b
	}
	mark := func(cells []cell, style Style) Line {
		for i := start; i < len(cells)-end; i++ {
			cells[i].style = cells[i].style.With(style)
		}
		return lineOf(cells)
	}
	return mark(left, styleA), mark(right, styleB)
}
