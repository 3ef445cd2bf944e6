package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// Style is an SGR parameter.
type Style string

// The styles in use.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Stream is standard output or standard error.
type Stream struct {
	out        io.Writer
	isTerminal bool
	colour     bool

	mu      sync.Mutex // guards midLine and the order of writes
	midLine bool
}

// newStream colours its output if file is a terminal, unless NO_COLOR or TERM=dumb says not to.
func newStream(file *os.File) *Stream {
	isTerminal := term.IsTerminal(int(file.Fd()))
	return &Stream{out: file, isTerminal: isTerminal, colour: isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Print writes text. A terminal is shown control characters; a file or pipe gets the exact bytes.
func (s *Stream) Print(style Style, text string) {
	if text == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.midLine = !strings.HasSuffix(text, "\n")
	if s.isTerminal {
		text = strings.Map(visible, strings.ReplaceAll(text, "\r\n", "\n"))
	}
	if s.colour && style != Plain {
		body := strings.TrimSuffix(text, "\n")
		text = "\x1b[" + string(style) + "m" + body + "\x1b[0m" + text[len(body):]
	}
	fmt.Fprint(s.out, text)
}

// Write lets an encoder or a table print to the stream.
func (s *Stream) Write(p []byte) (int, error) {
	s.Print(Plain, string(p))
	return len(p), nil
}

// Linef prints on a line of its own.
func (s *Stream) Linef(style Style, format string, args ...any) {
	s.EndLine()
	s.Print(style, strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")+"\n")
}

// EndLine ends the line that streamed text left open, if it did.
func (s *Stream) EndLine() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.midLine {
		fmt.Fprintln(s.out)
		s.midLine = false
	}
}

// Diff prints a unified diff.
func (s *Stream) Diff(diff string) {
	if !s.colour {
		s.Print(Plain, diff)
		return
	}
	inHeader := false
	for line := range strings.Lines(diff) {
		inHeader = strings.HasPrefix(line, "diff ") || inHeader && !strings.HasPrefix(line, "@@")
		style := lineStyles[line[0]]
		if inHeader {
			style = Bold
		}
		s.Print(style, line)
	}
}

var lineStyles = map[byte]Style{'+': Green, '-': Red, '@': Cyan, '\\': Dim}

func visible(r rune) rune {
	const controlPictures = 0x2400
	switch {
	case r == '\n' || r == '\t':
		return r
	case r < ' ':
		return controlPictures + r
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	}
	return r
}
