package harness

import (
	"bytes"
	"strings"
	"testing"
)

// Outcome is how a run of tenon ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int

	t testing.TB
}

// Tenon runs the binary in the root, with no terminal.
func (p *Project) Tenon(args ...string) Outcome {
	p.T.Helper()
	return p.TenonWithInput("", args...)
}

// TenonWithInput is Tenon with text on standard input.
func (p *Project) TenonWithInput(input string, args ...string) Outcome {
	p.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.Command(Binary, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.T.Fatal(err)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), p.T}
}

// Want fails the test unless the run had the given exit status and printed each phrase, on either stream.
func (o Outcome) Want(code int, phrases ...string) Outcome {
	o.t.Helper()
	output := o.Stdout + o.Stderr
	if o.Code != code {
		o.t.Fatalf("exit status %d, want %d:\n%s", o.Code, code, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			o.t.Fatalf("no %q in:\n%s", phrase, output)
		}
	}
	return o
}
