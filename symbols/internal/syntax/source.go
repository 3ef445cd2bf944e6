package syntax

import (
	"sort"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

const whitespace = " \t\r\n\f"

// source is a text and where its lines start.
type source struct {
	text   string
	starts []int
}

func newSource(text string) source {
	starts := make([]int, 0, strings.Count(text, "\n")+1)
	offset := 0
	for line := range strings.Lines(text) {
		starts = append(starts, offset)
		offset += len(line)
	}
	return source{text, starts}
}

// line is the 1-based line of an offset. The end of the text is on its last line.
func (s source) line(offset int) int {
	return max(1, sort.SearchInts(s.starts, offset+1))
}

// indentEnd is where the text of offset's line begins.
func (s source) indentEnd(offset int) int {
	start := s.starts[s.line(offset)-1]
	return offset - len(strings.TrimLeft(s.text[start:offset], whitespace))
}

// skipSpaceBack is the end of the last text before offset.
func (s source) skipSpaceBack(offset int) int {
	return len(strings.TrimRight(s.text[:offset], whitespace))
}

// extent is a node's range without the white space that some grammars put at its ends.
func (s source) extent(node *sitter.Node) (start, end int) {
	end = min(int(node.EndByte()), len(s.text))
	start = end - len(strings.TrimLeft(s.text[min(int(node.StartByte()), end):end], whitespace))
	return start, start + len(strings.TrimRight(s.text[start:end], whitespace))
}

func (s source) textOf(node *sitter.Node) string {
	start, end := s.extent(node)
	return s.text[start:end]
}
