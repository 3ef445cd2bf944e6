package terminal

import (
	"fmt"
	"iter"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Stream is standard output or standard error.
type Stream struct {
	out        *os.File
	isTerminal bool
	colour     bool

	mu      sync.Mutex // guards midLine and the order of writes
	midLine bool
}

// newStream colours its output if file is a terminal, unless NO_COLOR or TERM=dumb says not to.
func newStream(file *os.File) *Stream {
	isTerminal := term.IsTerminal(int(file.Fd()))
	colour := isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &Stream{out: file, isTerminal: isTerminal, colour: colour}
}

// IsTerminal reports whether a person reads the stream as it is written.
func (s *Stream) IsTerminal() bool { return s.isTerminal }

// HasColour reports whether the stream shows styles.
func (s *Stream) HasColour() bool { return s.colour }

// Size is the stream's columns and rows. Anything but a terminal has room for any line.
func (s *Stream) Size() (width, height int) {
	const unlimited = 1 << 20
	width, height, err := term.GetSize(int(s.out.Fd()))
	switch {
	case err != nil:
		return unlimited, unlimited
	case width == 0 || height == 0: // a terminal that doesn't say
		return 80, 24
	}
	return width, height
}

// Show prints lines.
func (s *Stream) Show(lines ...Line) {
	if len(lines) == 0 {
		return
	}
	s.EndLine()
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintln(s.out, Render(lines, s.colour))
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
		text = Visible(text)
	}
	if s.colour {
		body := strings.TrimSuffix(text, "\n")
		text = style.apply(body) + text[len(body):]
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
	for style, line := range DiffLines(diff) {
		s.Print(style, line)
	}
}

// DiffLines yields each line of a unified diff, with its end, and its style.
func DiffLines(diff string) iter.Seq2[Style, string] {
	return func(yield func(Style, string) bool) {
		inHeader := false
		for line := range strings.Lines(diff) {
			inHeader = strings.HasPrefix(line, "diff ") || inHeader && !strings.HasPrefix(line, "@@")
			style := lineStyles[line[0]]
			if inHeader {
				style = Bold
			}
			if !yield(style, line) {
				return
			}
		}
	}
}

var lineStyles = map[byte]Style{'+': Green, '-': Red, '@': Cyan, '\\': Dim}
