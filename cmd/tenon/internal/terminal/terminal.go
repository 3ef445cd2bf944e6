// Package terminal prints for a person and asks them questions. Text from a model, a file or a command
// passes through it, so that none of it can move the cursor or pose as a prompt.
package terminal

import (
	"bufio"
	"context"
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

// NewStream colours its output if file is a terminal, unless NO_COLOR or TERM=dumb says not to.
func NewStream(file *os.File) *Stream {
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

// Terminal is the process's three streams.
type Terminal struct {
	Out, Err *Stream
	// Interactive says that a person can see a question and answer it.
	Interactive bool

	asking sync.Mutex // one question at a time
	lines  func() <-chan string
}

// New wraps the standard streams.
func New() *Terminal {
	t := &Terminal{Out: NewStream(os.Stdout), Err: NewStream(os.Stderr), lines: sync.OnceValue(readLines)}
	t.Interactive = t.Err.isTerminal && term.IsTerminal(int(os.Stdin.Fd()))
	return t
}

func readLines() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	return lines
}

// Ask reads one line of standard input. It returns false at the end of input, or when ctx ends.
func (t *Terminal) Ask(ctx context.Context, question string) (answer string, ok bool) {
	t.asking.Lock()
	defer t.asking.Unlock()
	t.Err.EndLine()
	t.Err.Print(Bold, question+" ")
	select {
	case answer, ok = <-t.lines():
	case <-ctx.Done():
	}
	if ok && t.Interactive { // the echo of Enter ended the line
		t.Err.mu.Lock()
		t.Err.midLine = false
		t.Err.mu.Unlock()
	}
	t.Err.EndLine()
	return answer, ok
}

// Choice is one answer to a question, picked by its key or its whole label.
type Choice struct {
	Key, Label string
}

// Choose asks until it gets one of the choices, and returns its key. With no answer it returns "".
func (t *Terminal) Choose(ctx context.Context, question string, choices ...Choice) string {
	var labels []string
	for _, choice := range choices {
		labels = append(labels, choice.Key+" "+choice.Label)
	}
	for {
		answer, ok := t.Ask(ctx, fmt.Sprintf("%s [%s]", question, strings.Join(labels, ", ")))
		if !ok {
			return ""
		}
		for _, choice := range choices {
			if strings.EqualFold(answer, choice.Key) || strings.EqualFold(answer, choice.Label) {
				return choice.Key
			}
		}
	}
}
