//go:build unix

package runner

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Piped is a program that Tenon talks to on its standard input and output, such as an MCP server.
type Piped struct {
	io.Reader
	io.Writer
	// Close closes the program's input, and ends its process group if that doesn't.
	Close func() error
}

// StartPiped starts a program with no supervisor and no limits. The command's Stdout is not used.
func StartPiped(command Command) (*Piped, error) {
	program, err := command.resolve()
	if err != nil {
		return nil, err
	}
	// Not StdoutPipe, which Wait would close under a reader that has not finished.
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := exec.Command(program, command.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = command.Dir, command.Env, theirs, command.Stderr
	cmd.SysProcAttr, cmd.WaitDelay = dyingWithParent(), drainTime
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		output.Close()
		return nil, err
	}
	stopWatching := endGroupWithThisProcess(cmd.Process.Pid)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // its output ending is how the caller hears of it
	}()
	return &Piped{output, input, sync.OnceValue(func() error {
		input.Close()
		select {
		case <-ended:
		case <-time.After(graceTime):
		}
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group is usually empty by now
		stopWatching()
		<-ended
		return output.Close()
	})}, nil
}

// endGroupWithThisProcess has a process group killed even if this process is, until stop is called. A launcher such as
// npx dies with its parent, but what it started would not.
func endGroupWithThisProcess(group int) (stop func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r line || kill -9 "-$0"`, strconv.Itoa(group))
	watcher.Dir, watcher.Env, watcher.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	alive, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {} // the program works without it
	}
	return func() {
		_, _ = io.WriteString(alive, "\n") // a watcher that has gone needs no stopping
		_ = watcher.Wait()
	}
}
