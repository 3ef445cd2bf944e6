package draw

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extra "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"tenon/cmd/tenon/internal/terminal"
)

// minWidth is left for text however deeply it is nested.
const minWidth = 12

var markdownParser = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
})

// Markdown renders a model's words. Code is left unwrapped, so that it can be copied whole.
func (t Theme) Markdown(source string, width int) []Line {
	m := markdown{t, []byte(source)}
	return m.blocks(markdownParser().Parse(text.NewReader(m.source)), width, true)
}

// FinishedMarkdown is how many bytes at the start of a growing text are blocks that more text can't change.
func FinishedMarkdown(source string) int {
	source = source[:strings.LastIndexByte(source, '\n')+1]
	document := markdownParser().Parse(text.NewReader([]byte(source)))
	// Only a block after a blank line is safe to cut before: a table, for one, takes over the line above it.
	for block := document.LastChild(); block != document.FirstChild(); block = block.PreviousSibling() {
		if block.Pos() > 0 && block.HasBlankPreviousLines() {
			return strings.LastIndexByte(source[:block.Pos()], '\n') + 1
		}
	}
	return 0
}

type markdown struct {
	Theme
	source []byte
}

func (m markdown) blocks(parent ast.Node, width int, spaced bool) []Line {
	var lines []Line
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		block := m.block(node, max(width, minWidth))
		if spaced && len(lines) > 0 && len(block) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, block...)
	}
	return lines
}

func (m markdown) block(node ast.Node, width int) []Line {
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		return wrapAll(m.inline(node, plain), width)
	case *ast.Heading:
		return wrapAll(m.inline(node, bold.With(m.Accent)), width)
	case *ast.ThematicBreak:
		return []Line{m.Muted.Line(strings.Repeat("─", min(width, 40)))}
	case *ast.FencedCodeBlock:
		return terminal.Indent(2, m.codeBlock(string(node.Language(m.source)), string(node.Lines().Value(m.source))))
	case *ast.Blockquote:
		lines := m.blocks(node, width-2, true)
		for i, line := range lines {
			lines[i] = terminal.Join(m.Muted.Line("│ "), line)
		}
		return lines
	case *ast.List:
		return m.list(node, width)
	case *extra.Table:
		return m.table(node, width)
	case *ast.HTMLBlock:
		source := string(node.Lines().Value(m.source))
		if node.HasClosure() {
			source += string(node.ClosureLine.Value(m.source))
		}
		return plain.Lines(source, width)
	}
	return terminal.Indent(2, m.codeBlock("", string(node.Lines().Value(m.source))))
}

func (m markdown) list(list *ast.List, width int) []Line {
	var lines []Line
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		mark := m.Muted.Line("• ")
		if list.IsOrdered() {
			mark = m.Muted.Line(fmt.Sprintf("%d. ", number))
		}
		if !list.IsTight && len(lines) > 0 {
			lines = append(lines, nil)
		}
		body := m.blocks(item, width-mark.Width(), !list.IsTight)
		if len(body) == 0 {
			body = []Line{nil}
		}
		lines = append(lines, terminal.Hang(mark, body)...)
	}
	return lines
}

func (m markdown) table(table *extra.Table, width int) []Line {
	const gap, narrowest = 2, 6
	var rows [][]Line
	widths := make([]int, len(table.Alignments))
	for row, style := table.FirstChild(), bold; row != nil; row, style = row.NextSibling(), plain {
		cells := make([]Line, len(widths))
		for cell, i := row.FirstChild(), 0; cell != nil && i < len(cells); cell, i = cell.NextSibling(), i+1 {
			cells[i] = terminal.Join(m.inline(cell, style)...)
			widths[i] = min(max(widths[i], cells[i].Width()), width)
		}
		rows = append(rows, cells)
	}
	total := gap * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	for ; total > width && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	var lines []Line
	for i, cells := range rows {
		top, column := len(lines), 0
		for c, cell := range cells {
			for down, piece := range cell.Wrap(widths[c]) {
				if top+down == len(lines) {
					lines = append(lines, nil)
				}
				lines[top+down] = terminal.Join(lines[top+down].Pad(column), piece)
			}
			column += widths[c] + gap
		}
		if i == 0 {
			lines = append(lines, m.Muted.Line(strings.Repeat("─", min(total, width))))
		}
	}
	return lines
}

// inline renders a node's children, with a new line wherever the source has one.
func (m markdown) inline(parent ast.Node, style terminal.Style) []Line {
	lines := []Line{nil}
	add := func(more ...Line) {
		lines[len(lines)-1] = append(lines[len(lines)-1], more[0]...)
		lines = append(lines, more[1:]...)
	}
	link := func(node ast.Node, address []byte) {
		add(m.inline(node, style.With(terminal.Underline))...)
		add(m.Muted.Line(" (" + string(address) + ")"))
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			value := node.Value(m.source)
			if !node.IsRaw() {
				value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
			}
			add(style.Line(strings.ReplaceAll(string(value), "\n", " ")))
			if node.SoftLineBreak() || node.HardLineBreak() {
				add(nil, nil)
			}
		case *ast.CodeSpan:
			add(m.inline(node, style.With(m.Accent))...)
		case *ast.Emphasis:
			add(m.inline(node, style.With([]terminal.Style{terminal.Italic, bold}[min(node.Level, 2)-1]))...)
		case *extra.Strikethrough:
			add(m.inline(node, style.With(terminal.Struck))...)
		case *ast.Link:
			link(node, node.Destination)
		case *ast.Image:
			link(node, node.Destination)
		case *ast.AutoLink:
			add(style.With(terminal.Underline).Line(string(node.Label(m.source))))
		case *ast.RawHTML:
			add(style.Line(strings.ReplaceAll(string(node.Segments.Value(m.source)), "\n", " ")))
		default:
			add(m.inline(node, style)...)
		}
	}
	return lines
}

func wrapAll(lines []Line, width int) []Line {
	var wrapped []Line
	for _, line := range lines {
		wrapped = append(wrapped, line.Wrap(width)...)
	}
	return wrapped
}
