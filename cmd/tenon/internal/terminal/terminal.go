// Package terminal prints for a person and asks them questions. Text from a model, a file or a command
// passes through it, so that none of it can move the cursor or pose as a prompt.
package terminal

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Terminal is the process's three streams.
type Terminal struct {
	// In is where answers come from.
	In       *os.File
	Out, Err *Stream
	// Interactive says that a person can see a question and answer it.
	Interactive bool

	asking sync.Mutex // one question at a time
}

// New wraps the standard streams.
func New() *Terminal {
	t := &Terminal{In: os.Stdin, Out: newStream(os.Stdout), Err: newStream(os.Stderr)}
	t.Interactive = t.Err.isTerminal && term.IsTerminal(int(os.Stdin.Fd()))
	return t
}

// CanDraw reports whether a program can take the keyboard and move the cursor about standard output.
func (t *Terminal) CanDraw() bool {
	return t.Interactive && t.Out.isTerminal && os.Getenv("TERM") != "dumb"
}

// UseKeyboard takes answers from the controlling terminal, if there is one, once piped input has been used up.
func (t *Terminal) UseKeyboard() {
	if t.Interactive || !t.Err.isTerminal {
		return
	}
	if keyboard, err := os.Open("/dev/tty"); err == nil {
		t.In, t.Interactive = keyboard, true
	}
}

// Ask reads one line. Keys that were typed before the question don't count.
// It returns false at the end of input, or when ctx ends.
func (t *Terminal) Ask(ctx context.Context, question string) (answer string, ok bool) {
	t.asking.Lock()
	defer t.asking.Unlock()
	t.Err.EndLine()
	t.DiscardTyping()
	t.Err.Print(Bold, question+" ")
	answer, ok = readLine(ctx, t.In)
	if ok && t.Interactive { // the echo of Enter ended the line
		t.Err.mu.Lock()
		t.Err.midLine = false
		t.Err.mu.Unlock()
	}
	t.Err.EndLine()
	return strings.TrimSpace(answer), ok
}

// Choice is one answer to a question, picked by its key or its whole label.
type Choice struct {
	Key, Label string
}

// Choose asks until it gets one of the choices, and returns its key. With no answer it returns "".
func (t *Terminal) Choose(ctx context.Context, question string, choices ...Choice) string {
	for {
		if key, text := t.ChooseOrType(ctx, question, choices...); text == "" {
			return key
		}
	}
}

// ChooseOrType is Choose that takes free text too. A single character is a mistyped key, not text.
func (t *Terminal) ChooseOrType(ctx context.Context, question string, choices ...Choice) (key, text string) {
	var labels []string
	for _, choice := range choices {
		labels = append(labels, choice.Key+" "+choice.Label)
	}
	for {
		answer, ok := t.Ask(ctx, fmt.Sprintf("%s [%s]", question, strings.Join(labels, ", ")))
		if !ok {
			return "", ""
		}
		for _, choice := range choices {
			if strings.EqualFold(answer, choice.Key) || strings.EqualFold(answer, choice.Label) {
				return choice.Key, ""
			}
		}
		if len([]rune(answer)) > 1 {
			return "", answer
		}
	}
}
