package output

import (
	"strings"
	"unicode/utf8"
)

// lineSlack is how much of an excerpt is given up to cut it between lines.
const lineSlack = 512

// Head is at most size bytes from the start of text, cut between lines if it can be, else between characters.
func Head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	if end := strings.LastIndexByte(text[:size], '\n') + 1; end > max(size-lineSlack, 0) {
		return text[:end]
	}
	return text[:wholeRunes(text[:size])]
}

// Tail is Head for the end of text.
func Tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	tail := text[len(text)-size:]
	if end := strings.IndexByte(tail, '\n') + 1; end > 0 && end < min(lineSlack, size) {
		return tail[end:]
	}
	for i := 0; i < utf8.UTFMax-1 && tail != "" && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	return tail
}
