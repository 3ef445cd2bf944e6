package daemon

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

// Conn carries a client's LSP to the server and back.
type Conn struct {
	socket socket
	at     place
	exited <-chan struct{} // set if this process started the server

	reading sync.Mutex // guards the fields below
	ended   bool
	problem error
	log     *os.File // the server's, if logTo wants it
	logTo   io.Writer
}

func newConn(s socket, at place, logTo io.Writer) *Conn {
	c := &Conn{socket: s, at: at, logTo: logTo}
	if logTo == nil {
		return c
	}
	if log, err := os.Open(at.logFile()); err == nil {
		_, _ = log.Seek(0, io.SeekEnd) // or the client sees older lines too
		c.log = log
	}
	return c
}

func (c *Conn) Write(data []byte) (int, error) { return c.socket.Write(data) }

// Read returns io.EOF however the connection has ended. Close says how.
func (c *Conn) Read(buffer []byte) (int, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	if c.ended {
		return 0, io.EOF
	}
	defer c.copyLog()
	in := c.socket.in
	if next, err := in.Peek(1); err != nil || next[0] == 0 {
		c.ended, c.problem = true, c.readFarewell()
		return 0, io.EOF
	}
	waiting, _ := in.Peek(min(in.Buffered(), len(buffer)))
	waiting, _, _ = bytes.Cut(waiting, []byte{0})
	return in.Read(buffer[:len(waiting)])
}

func (c *Conn) readFarewell() error {
	var goodbye farewell
	if _, err := c.socket.in.Discard(1); err != nil || c.socket.readJSON(&goodbye) != nil {
		return fmt.Errorf("the project's server has died; staged work is kept, and %s may say why", c.at.logFile())
	}
	if goodbye.Last {
		_, _ = io.Copy(io.Discard, c.socket.in) // until the process has gone
		if c.exited != nil {
			<-c.exited
		}
	}
	if goodbye.Problem != "" {
		return errors.New(goodbye.Problem)
	}
	return nil
}

func (c *Conn) copyLog() {
	if c.log == nil {
		return
	}
	var lines [512]byte
	for n := len(lines); n == len(lines); {
		if n, _ = c.log.Read(lines[:]); n > 0 {
			_, _ = c.logTo.Write(lines[:n]) // there is nowhere to report a log that can't be written
		}
	}
}

// CloseWrite tells the server that the client is leaving.
func (c *Conn) CloseWrite() {
	_ = c.socket.CloseWrite() // fails only once the connection has ended
}

// Close leaves, and waits until the client's tasks and processes have ended. The last client also waits for the
// server to release the project and exit.
func (c *Conn) Close() error {
	c.CloseWrite()
	_, _ = io.Copy(io.Discard, c) // Read has no errors
	c.reading.Lock()
	defer c.reading.Unlock()
	c.socket.Close()
	if c.log != nil {
		c.log.Close()
		c.log = nil
	}
	return c.problem
}
