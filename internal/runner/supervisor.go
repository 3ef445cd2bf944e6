//go:build unix

package runner

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// pollInterval is how often a command's use is compared with its limits.
	pollInterval = 150 * time.Millisecond
	// lingerTime lets a process substitution, such as >(tee log), finish after its shell.
	lingerTime = 250 * time.Millisecond
	// graceTime is how long a process has between SIGTERM and SIGKILL.
	graceTime = 500 * time.Millisecond
	// killInterval is how often SIGKILL is repeated, for processes that fork as they are killed.
	killInterval = 10 * time.Millisecond
)

// order is a message to a supervisor: start a command, or with no Start, stop the one that is running.
type order struct {
	Start *launchOrder

	output []*os.File
}

type launchOrder struct {
	Program     string
	Args, Env   []string
	Dir         string
	Limits      *Limits // nil for none
	Confinement Confinement
}

// report follows a supervisor's answer to a launchOrder, once the command has ended.
type report struct {
	Exit    Exit
	Stopped bool
}

// supervisor is the helper that runs commands one at a time, and leaves no process behind after each.
type supervisor struct {
	Setup Confinement
}

func init() { gob.Register(supervisor{}) }

func (s supervisor) Prepare() error {
	// Its parent's death reaches a supervisor through the link. Signals must not take it before its command.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	if s.Setup != nil {
		if err := OnOwnThread(s.Setup.Enter); err != nil {
			return err
		}
	}
	return adoptOrphans()
}

func (supervisor) Serve(server *Link) {
	orders := make(chan order)
	go func() {
		defer close(orders)
		for {
			var next order
			var err error
			if next.output, err = server.Receive(&next); err != nil {
				return
			}
			orders <- next
		}
	}()
	for next := range orders {
		if next.Start == nil {
			continue
		}
		// If the server has gone, orders closes, which stops the command and ends this loop.
		leader, err := next.Start.fork(next.output)
		if _ = server.Answer(err); err == nil {
			_ = server.Send(supervise(leader, next.Start.Limits, orders))
		}
	}
}

// supervise follows a command until it exits, exceeds a limit or anything comes from stop, and then ends what is left.
func supervise(leader int, limits *Limits, stop <-chan order) report {
	tree := watchTree(leader)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	if limits == nil {
		poll.Stop()
	}
	var result report
	for running := true; running; {
		select {
		case <-tree.leaderEnded:
			running = false
		case <-stop:
			result.Stopped, running = true, false
		case <-poll.C:
			result.Exit.Limit = limits.ExceededBy(tree.usage())
			running = result.Exit.Limit == ""
		}
	}
	if result.Stopped || result.Exit.Limit != "" {
		tree.end(0)
	} else {
		result.Exit.Orphans = tree.end(lingerTime)
	}
	if !result.Stopped && result.Exit.Limit == "" && limits != nil {
		result.Exit.Limit = limits.ExceededBy(Usage{Written: tree.reaped().Written}) // a disk can fill between two polls
	}
	result.Exit.Code = tree.exitCode
	return result
}

func (l *launchOrder) fork(output []*os.File) (pid int, err error) {
	defer closeAll(output)
	if len(output) < 2 {
		return 0, errors.New("its output did not reach the supervisor")
	}
	err = OnOwnThread(func() error {
		if l.Confinement != nil {
			if err := l.Confinement.Enter(); err != nil {
				return err
			}
		}
		attributes := &syscall.ProcAttr{Dir: l.Dir, Env: l.Env, Sys: &syscall.SysProcAttr{Setsid: true}}
		if len(output) == 2 {
			attributes.Files = []uintptr{os.Stdin.Fd()} // a helper's input is /dev/null
		}
		for _, file := range output {
			if _, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ); err == nil && !attributes.Sys.Setctty {
				attributes.Sys.Setctty, attributes.Sys.Ctty = true, len(attributes.Files)
			}
			attributes.Files = append(attributes.Files, file.Fd())
		}
		if pid, err = syscall.ForkExec(l.Program, l.Args, attributes); err != nil {
			return fmt.Errorf("%s in %s: %w", l.Program, l.Dir, err)
		}
		return nil
	})
	return pid, err
}
