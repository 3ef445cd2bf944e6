package review

import (
	"slices"
	"strings"

	"tenon/internal/words"
	"tenon/lsp/internal/editor"
)

func oneLine(text string) string {
	return strings.ReplaceAll(text, "\n", `\n`)
}

// wrap breaks long lines at spaces, and leaves indented and fenced ones alone.
func wrap(text string, width int) string {
	var wrapped strings.Builder
	fenced := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		for !fenced && len(line) > width+1 && !strings.ContainsAny(line[:1], " \t|") {
			at := strings.LastIndexByte(line[:width+1], ' ')
			if at < 0 {
				break
			}
			wrapped.WriteString(line[:at] + "\n")
			line = line[at+1:]
		}
		wrapped.WriteString(line)
	}
	return wrapped.String()
}

// fold breaks every line that is still too long, so that no part of a command lies off the screen.
func fold(text string) string {
	var folded []string
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "  "), "\n") {
		var pieces []string
		for piece := range slices.Chunk([]rune(line), pageWidth) {
			pieces = append(pieces, string(piece))
		}
		folded = append(folded, strings.Join(pieces, "\n"))
	}
	return strings.Join(folded, "\n")
}

// shorten fits the first line of a text into a menu or a status line.
func shorten(text string, width int) string {
	// Spelling out control characters lengthens the text, so it is cut again.
	return words.Shorten(editor.Visible(words.Shorten(text, width)), width)
}
