//go:build unix

package runner

import (
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// drainTime is how long output may stay open after its command has ended.
const drainTime = 2 * time.Second

var errTimedOut = errors.New("the command ran out of time")

// Run runs a program that Tenon itself chose, with no supervisor, and then ends its process group.
// The error is for a program that couldn't start: how one ended is in the Exit.
func Run(ctx context.Context, command Command) (Exit, error) {
	program, err := command.resolve()
	if err != nil {
		return Exit{}, err
	}
	ctx, cancel := withTimeout(ctx, command.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, command.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = command.Dir, command.Env, command.Stdout, command.Stderr
	cmd.Stdin, cmd.SysProcAttr = command.Stdin, dyingWithParent()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = drainTime
	if err := cmd.Run(); cmd.ProcessState == nil {
		return interrupted(ctx, Exit{Code: -1}), err
	}
	_ = cmd.Cancel() // the group is usually empty by now
	status := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return interrupted(ctx, Exit{Code: exitCode(status)}), nil
	}
	return Exit{Code: exitCode(status)}, nil
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, timeout, errTimedOut)
}

// interrupted adds to exit why ctx ended, if it did.
func interrupted(ctx context.Context, exit Exit) Exit {
	exit.TimedOut = errors.Is(context.Cause(ctx), errTimedOut)
	exit.Cancelled = ctx.Err() != nil && !exit.TimedOut
	return exit
}
