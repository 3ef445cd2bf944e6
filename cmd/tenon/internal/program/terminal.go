//go:build unix

package program

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Stdio gives a program this process's standard files. In place of the person's terminal it gets a new one, so that
// it can't read from theirs, or type into it, once it has ended. Call restore when it has.
func Stdio() (stdio [3]*os.File, restore func(), _ error) {
	stdio = [3]*os.File{os.Stdin, os.Stdout, os.Stderr}
	var screen *os.File
	for _, file := range slices.Backward(stdio[:]) {
		if screen == nil && isTerminal(file) {
			screen = file
		}
	}
	if screen == nil {
		return stdio, func() {}, nil
	}
	ours, theirs, err := pty.Open()
	if err != nil {
		return stdio, nil, err
	}
	for i, file := range stdio {
		if isTerminal(file) {
			stdio[i] = theirs
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	var relays sync.WaitGroup
	_ = pty.InheritSize(screen, ours) // a program copes with no size
	relays.Go(func() { followSize(ctx, screen, ours) })
	relays.Go(func() { relay(ctx, screen, ours) })
	if stdio[0] == theirs {
		relays.Go(func() { relayKeys(ctx, ours) })
	}
	return stdio, func() {
		stop()
		relays.Wait()
		theirs.Close()
		ours.Close()
	}, nil
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func followSize(ctx context.Context, screen, program *os.File) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	for {
		select {
		case <-resized:
			_ = pty.InheritSize(screen, program)
		case <-ctx.Done():
			return
		}
	}
}

// relayKeys passes on every key as it is typed, Ctrl-C included.
func relayKeys(ctx context.Context, program *os.File) {
	if before, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
		defer term.Restore(int(os.Stdin.Fd()), before) //nolint:errcheck // the terminal has gone
	}
	relay(ctx, program, os.Stdin)
}

// relay copies until ctx has ended and nothing is waiting. It never blocks in a read, which would take the answer
// to the next question.
func relay(ctx context.Context, to io.Writer, from *os.File) {
	const pollMilliseconds, mostLeftOver = 50, 64
	buffer := make([]byte, 32<<10)
	for leftOver := 0; leftOver < mostLeftOver; {
		hasEnded := ctx.Err() != nil
		if hasEnded {
			leftOver++
		}
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(from.Fd()), Events: unix.POLLIN}}, pollMilliseconds)
		if errors.Is(err, syscall.EINTR) || ready == 0 && !hasEnded {
			continue
		}
		if ready <= 0 {
			return
		}
		n, err := from.Read(buffer)
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
}
