//go:build unix

package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

// idleTime is how long a supervisor waits for another command.
const idleTime = time.Minute

// Runner starts supervised commands. A supervisor runs one at a time, and the last one to finish is kept for the
// next, which spares that command the start-up of a Go program. The zero value is ready, and safe for concurrent use.
type Runner struct {
	// Launch starts a supervisor. Nil makes it a plain child of the server.
	Launch Launch
	// Setup, if set, is entered once by each new supervisor.
	Setup Confinement

	mu     sync.Mutex // guards the fields below
	idle   *Link
	expiry *time.Timer
	closed bool
}

// Process is a running command.
type Process struct {
	stop context.CancelFunc
	done chan struct{}
	exit Exit
	err  error
}

// Start starts a command, which runs until it ends, its time is up or ctx ends.
func (r *Runner) Start(ctx context.Context, command Command) (*Process, error) {
	program, err := command.resolve()
	if err != nil {
		return nil, err
	}
	output, err := newPipes(command.Stdout, command.Stderr)
	if err != nil {
		return nil, err
	}
	start := &launchOrder{program, command.Args, command.Env, command.Dir, new(command.Limits.orDefaults()),
		command.Confinement}
	if command.Unlimited {
		start.Limits = nil
	}
	files := output.writers
	if command.Stdio != nil {
		files = command.Stdio
	}
	supervisor, err := r.hand(start, files)
	closeAll(output.writers)
	if err != nil {
		output.drain()
		return nil, fmt.Errorf("the command could not start: %w", err)
	}
	return Follow(ctx, command.Timeout, func(ctx context.Context) (Exit, bool, error) {
		defer output.drain()
		return r.await(ctx, supervisor)
	}), nil
}

// Follow makes a Process of a command that has been started. await waits for it, and stops it if its context ends
// first, which the timeout and Process.Stop also bring about.
func Follow(ctx context.Context, timeout time.Duration,
	await func(context.Context) (exit Exit, stopped bool, err error)) *Process {
	ctx, stop := withTimeout(ctx, timeout)
	process := &Process{stop: stop, done: make(chan struct{})}
	go func() {
		defer close(process.done)
		defer stop()
		var stopped bool
		if process.exit, stopped, process.err = await(ctx); stopped {
			process.exit = interrupted(ctx, process.exit)
		}
	}()
	return process
}

// hand gives a command to the idle supervisor or, if there is none or it has died, to a new one.
func (r *Runner) hand(start *launchOrder, output []*os.File) (supervisor *Link, err error) {
	if supervisor = r.swapIdle(nil); supervisor != nil {
		if err = supervisor.Send(order{Start: start}, output...); err != nil {
			supervisor.Close()
		}
	}
	if supervisor == nil || err != nil {
		if supervisor, err = r.startSupervisor(); err != nil {
			return nil, err
		}
		err = supervisor.Send(order{Start: start}, output...)
	}
	if err == nil {
		err = supervisor.awaitAnswer()
	}
	if err != nil {
		supervisor.Close()
		return nil, err
	}
	return supervisor, nil
}

func (r *Runner) startSupervisor() (*Link, error) {
	launch := r.Launch
	if launch == nil {
		launch = Spawn(syscall.SysProcAttr{})
	}
	return StartHelper(supervisor{r.Setup}, launch)
}

// await waits for the supervisor's report, asking it to stop the command if ctx ends first.
func (r *Runner) await(ctx context.Context, supervisor *Link) (exit Exit, stopped bool, err error) {
	disarm := context.AfterFunc(ctx, func() { _ = supervisor.Send(order{}) }) // a dead supervisor shows in Receive
	var result report
	_, err = supervisor.Receive(&result)
	if reusable := disarm(); reusable && err == nil {
		supervisor = r.swapIdle(supervisor)
	}
	if supervisor != nil {
		supervisor.Close()
	}
	if err != nil {
		return Exit{Code: -1}, false, fmt.Errorf("the command's supervisor ended before it did: %w", err)
	}
	return result.Exit, result.Stopped, nil
}

// swapIdle makes next the idle supervisor and returns the one that is no longer kept, if any.
func (r *Runner) swapIdle(next *Link) *Link {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed && next != nil {
		return next
	}
	if r.expiry != nil {
		r.expiry.Stop()
	}
	previous := r.idle
	if r.idle = next; next != nil {
		r.expiry = time.AfterFunc(idleTime, r.dismiss)
	}
	return previous
}

func (r *Runner) dismiss() {
	if idle := r.swapIdle(nil); idle != nil {
		idle.Close()
	}
}

// Close ends the idle supervisor. Commands that are still running go on, and theirs end with them.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.dismiss()
}

// Wait returns once every process of the command has ended and all its output is written.
// The error is for a command whose supervisor was killed.
func (p *Process) Wait() (Exit, error) {
	<-p.done
	return p.exit, p.err
}

// Stop asks for the command to be ended. Wait says when it has been.
func (p *Process) Stop() {
	p.stop()
}

// pipes carry a command's output to its writers.
type pipes struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
}

func newPipes(destinations ...io.Writer) (*pipes, error) {
	p := &pipes{}
	for _, destination := range destinations {
		reader, writer, err := os.Pipe()
		if err != nil {
			closeAll(p.writers)
			p.drain()
			return nil, err
		}
		p.readers, p.writers = append(p.readers, reader), append(p.writers, writer)
		if destination == nil {
			destination = io.Discard
		}
		p.copying.Go(func() { _, _ = io.Copy(destination, reader) }) // ends with the pipe or at drain's deadline
	}
	return p, nil
}

// drain waits for the rest of the output, but not for ever: a process that the command didn't start, such as an
// SSH master, may have been handed the pipe.
func (p *pipes) drain() {
	for _, reader := range p.readers {
		_ = reader.SetReadDeadline(time.Now().Add(drainTime))
	}
	p.copying.Wait()
	closeAll(p.readers)
}
