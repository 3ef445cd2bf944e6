//go:build unix

package daemon

import (
	"bufio"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// greetingPatience is how long either end may take to give its secret.
const greetingPatience = 5 * time.Second

var errStranger = errors.New("the other end is not this person's Tenon")

// socket is one end of a connection.
type socket struct {
	*net.UnixConn
	in *bufio.Reader
}

func newSocket(conn *net.UnixConn) socket { return socket{conn, bufio.NewReaderSize(conn, 64<<10)} }

func (s socket) Read(buffer []byte) (int, error) { return s.in.Read(buffer) }

func (s socket) writeLine(line string) error {
	_, err := s.Write([]byte(line + "\n"))
	return err
}

func (s socket) writeJSON(prefix string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.writeLine(prefix + string(encoded))
}

func (s socket) readJSON(value any) error {
	line, err := s.in.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, value)
}

// expect reads a line that must be the secret. It holds no more of it than the buffer does.
func (s socket) expect(secret string) error {
	line, err := s.in.ReadSlice('\n')
	if err == nil && subtle.ConstantTimeCompare(line, []byte(secret+"\n")) != 1 {
		return errStranger
	}
	return err
}

// checkUser fails unless the other end runs as the given user.
func (s socket) checkUser(user int) error {
	return s.control(func(fd int) error {
		peer, err := peerUser(fd)
		if err == nil && peer != user {
			return errStranger
		}
		return err
	})
}

// hungUp reports whether the other end has closed, even if what it wrote before is still unread.
func (s socket) hungUp() bool {
	events := []unix.PollFd{{Events: unix.POLLIN}}
	err := s.control(func(fd int) error {
		events[0].Fd = int32(fd)
		for {
			if _, err := unix.Poll(events, 0); !errors.Is(err, unix.EINTR) {
				return os.NewSyscallError("poll", err)
			}
		}
	})
	return err != nil || events[0].Revents&unix.POLLHUP != 0
}

func (s socket) control(use func(fd int) error) error {
	raw, err := s.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	if err := raw.Control(func(fd uintptr) { useErr = use(int(fd)) }); err != nil {
		return err
	}
	return useErr
}
