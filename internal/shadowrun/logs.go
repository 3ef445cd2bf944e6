package shadowrun

import (
	"strings"
	"sync"

	"tenon/internal/runner/output"
)

// Logs are a command's two streams.
type Logs struct {
	Stdout, Stderr *output.Log
}

// NewLogs sends both streams to onText, if that isn't nil, one call at a time.
func (r *Runner) NewLogs(onText func(string)) Logs {
	if receiver := onText; receiver != nil {
		var oneAtATime sync.Mutex
		onText = func(text string) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			receiver(text)
		}
	}
	newLog := func() *output.Log { return output.NewLog(r.Secrets, onText).Decoding(r.Workspace.DecodeOutput) }
	return Logs{newLog(), newLog()}
}

// Close ends the streaming and returns all that was kept.
func (l Logs) Close() (stdout, stderr string) {
	l.Stdout.Close()
	l.Stderr.Close()
	return l.Stdout.Text(true), l.Stderr.Text(true)
}

// Both joins a command's streams, with the second on a line of its own.
func Both(stdout, stderr string) string {
	if stdout == "" || stderr == "" || strings.HasSuffix(stdout, "\n") {
		return stdout + stderr
	}
	return stdout + "\n" + stderr
}
