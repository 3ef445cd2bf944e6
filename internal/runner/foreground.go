package runner

import (
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// Foreground is a program of the person's own, such as their editor or pager. Unlike every other, it gets the
// terminal and their whole environment.
type Foreground struct {
	cmd *exec.Cmd
}

// NewForeground prepares a line of shell, as $EDITOR and $PAGER hold one, with more arguments after it.
func NewForeground(line string, args ...string) *Foreground {
	cmd := exec.Command("/bin/sh", append([]string{"-c", line + ` "$@"`, "sh"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return &Foreground{cmd}
}

// SetDefault sets a variable that the person has not.
func (f *Foreground) SetDefault(name, value string) {
	f.cmd.Env = append([]string{name + "=" + value}, f.cmd.Environ()...)
}

// SetStdin replaces standard input.
func (f *Foreground) SetStdin(r io.Reader) { f.cmd.Stdin = r }

// SetStdout replaces standard output.
func (f *Foreground) SetStdout(w io.Writer) { f.cmd.Stdout = w }

// SetStderr replaces standard error.
func (f *Foreground) SetStderr(w io.Writer) { f.cmd.Stderr = w }

// Run starts the program and waits for it to end.
func (f *Foreground) Run() error {
	inForeground.Add(1)
	// An interrupt that ends the program may reach Tenon's own handler only afterwards.
	defer time.AfterFunc(500*time.Millisecond, func() { inForeground.Add(-1) })
	return f.cmd.Run()
}

var inForeground atomic.Int32

// InForeground reports whether a Foreground program has the terminal, or just had. An interrupt is then meant for it.
func InForeground() bool { return inForeground.Load() > 0 }
