//go:build unix

package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// cancelInterval is how often a wait for input looks at its context.
const cancelInterval = 50 * time.Millisecond

// readLine reads no further than the end of one line, and leaves no reader behind to take later keys.
func readLine(ctx context.Context, file *os.File) (string, bool) {
	var line []byte
	for ctx.Err() == nil {
		if !readable(file, cancelInterval) {
			continue
		}
		var next [1]byte
		if _, err := file.Read(next[:]); err != nil {
			return string(line), len(line) > 0 && !term.IsTerminal(int(file.Fd()))
		}
		if next[0] == '\n' {
			return string(line), true
		}
		line = append(line, next[0])
	}
	return "", false
}

// readable reports whether a read would return at once. It uses select because macOS can't poll a terminal.
func readable(file *os.File, patience time.Duration) bool {
	var set unix.FdSet
	set.Set(int(file.Fd()))
	timeout := unix.NsecToTimeval(patience.Nanoseconds())
	ready, err := unix.Select(int(file.Fd())+1, &set, nil, nil, &timeout)
	return ready > 0 || err != nil && !errors.Is(err, unix.EINTR)
}

// DiscardTyping drops the keys that nothing has read yet. Piped answers stay.
func (t *Terminal) DiscardTyping() {
	// Raw mode makes a line with no Enter readable too. It fails on anything but a terminal.
	before, err := term.MakeRaw(int(t.In.Fd()))
	if err != nil {
		return
	}
	defer func() { _ = term.Restore(int(t.In.Fd()), before) }()
	for typed := make([]byte, 4096); readable(t.In, 0); {
		if _, err := t.In.Read(typed); err != nil {
			return
		}
	}
}

// HasPipedInput reports whether unread data waits in a pipe or a file on standard input. It reads none.
func HasPipedInput() bool {
	info, err := os.Stdin.Stat()
	switch {
	case err != nil:
		return false
	case info.Mode().IsRegular():
		offset, err := os.Stdin.Seek(0, io.SeekCurrent)
		return err == nil && offset < info.Size()
	case info.Mode()&os.ModeNamedPipe == 0:
		return false
	case runtime.GOOS != "linux": // elsewhere, a pipe's size is what waits in it
		return info.Size() > 0
	}
	pipe := []unix.PollFd{{Fd: int32(os.Stdin.Fd()), Events: unix.POLLIN}}
	_, err = unix.Poll(pipe, 0)
	return err == nil && pipe[0].Revents&unix.POLLIN != 0
}
