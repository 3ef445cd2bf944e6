// Package runner is the only place that starts processes. Each gets a clean environment, no input and no
// terminal, and ends with everything that it started.
//
// [Run] is for Tenon's own short calls, such as to git. A [Runner] is for anybody's command: it goes through a
// supervisor, a re-executed copy of this program that confines it, polls its limits and outlives a crash of the
// server just long enough to end it.
package runner

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Command is a program to run.
type Command struct {
	// Args holds the program and its arguments. A bare name is looked up in the PATH of Env.
	Args []string
	// Dir is the absolute working folder.
	Dir string
	// Env is the whole environment. Nil means Environment(nil, nil).
	Env []string
	// Stdin is the input of a program that Run runs. Nil gives it none.
	Stdin io.Reader
	// Stdout and Stderr get the raw output, each from a goroutine of its own. Nil discards it.
	Stdout, Stderr io.Writer
	// Stdio, if set, holds the input and the two outputs of a command that a Runner starts, in place of those above.
	// The first that is a terminal becomes its controlling one. They may be closed once Start has returned.
	Stdio []*os.File
	// Timeout ends the command after this long. Zero means never.
	Timeout time.Duration
	// Limits and Confinement bind commands that a Runner starts. Run ignores them.
	Limits      Limits
	Confinement Confinement
	// Unlimited turns the limits off, and with them the cost of polling.
	Unlimited bool
}

// Confinement narrows what a command can reach. It travels to the supervisor by gob, so its type needs exported
// fields and a call to gob.Register.
type Confinement interface {
	// Enter runs in the supervisor, on a locked thread that then forks the command and ends. It must change that
	// thread alone, as unshare, capset and a raw landlock_restrict_self do.
	Enter() error
}

// Exit is how a command ended.
type Exit struct {
	// Code is the exit status, or 128 plus the number of the signal that ended the command.
	Code int
	// TimedOut says that Command.Timeout passed, and Cancelled that the context ended or Stop was called.
	TimedOut, Cancelled bool
	// Limit names the setting that the command exceeded, such as "memoryMb = 512".
	Limit string
	// Orphans says that the command left processes running, which were ended.
	Orphans bool
}

// Finished reports whether the command came to its own end.
func (e Exit) Finished() bool {
	return !e.TimedOut && !e.Cancelled && e.Limit == ""
}

// Shell is the Args that run a line in a new bash that reads no start-up file.
func Shell(line string) []string {
	for _, bash := range []string{"/bin/bash", "/usr/bin/bash"} {
		if isProgram(bash) {
			return []string{bash, "--norc", "-c", "--", line}
		}
	}
	return []string{"bash", "--norc", "-c", "--", line}
}

// resolve fills in the default environment and finds the program.
func (c *Command) resolve() (program string, err error) {
	if c.Env == nil {
		c.Env = Environment(nil, nil)
	}
	return LookPath(c.Args[0], c.Env)
}

// LookPath finds a program in the PATH of env. It skips relative entries, through which a repository could supply
// its own git. The error wraps os.ErrNotExist.
func LookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(dir) && isProgram(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH: %w", name, os.ErrNotExist)
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
