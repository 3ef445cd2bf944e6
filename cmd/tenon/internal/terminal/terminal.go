// Package terminal prints for a person and asks them questions. Text from a model, a file or a command
// passes through it, so that none of it can move the cursor or pose as a prompt.
package terminal

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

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
	t := &Terminal{Out: newStream(os.Stdout), Err: newStream(os.Stderr), lines: sync.OnceValue(readLines)}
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
