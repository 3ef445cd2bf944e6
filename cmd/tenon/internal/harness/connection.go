package harness

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"sync"
)

// RPCError is a JSON-RPC error that the server answered with.
type RPCError struct {
	Code    int
	Message string
}

func (e *RPCError) Error() string { return fmt.Sprintf("%s (%d)", e.Message, e.Code) }

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *RPCError
}

// connection is JSON-RPC with LSP framing. It shares no code with the server, so that it can disagree with it.
type connection struct {
	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex // guards the fields below
	lastID  int
	waiting map[string]chan message // nil once the server has gone
}

// SendRaw frames and sends any bytes, well formed or not.
func (c *connection) SendRaw(body []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(body), body))
	return err
}

func (c *connection) send(fields Object) error {
	fields["jsonrpc"] = "2.0"
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return c.SendRaw(body)
}

// Pending is a request that has been sent.
type Pending struct {
	ID     int
	answer chan message
}

// Begin sends a request without waiting for its answer.
func (c *connection) Begin(method string, params any) Pending {
	c.mu.Lock()
	c.lastID++
	pending := Pending{c.lastID, make(chan message, 1)}
	if c.waiting == nil {
		close(pending.answer)
	} else {
		c.waiting[strconv.Itoa(pending.ID)] = pending.answer
	}
	c.mu.Unlock()
	// A write fails only when the server has gone, and then the reader ends the wait.
	_ = c.send(Object{"id": pending.ID, "method": method, "params": params})
	return pending
}

// Wait decodes the answer into result, which may be nil.
func (p Pending) Wait(result any) error {
	answer, ok := <-p.answer
	switch {
	case !ok:
		return errors.New("the server closed its output")
	case answer.Error != nil:
		return answer.Error
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Result, result)
}

// read routes answers to their requests, and all else to handle, until the server's output ends.
func (c *connection) read(in io.Reader, handle func(message)) error {
	defer c.hangUp()
	reader := textproto.NewReader(bufio.NewReaderSize(in, 64<<10))
	for {
		m, err := readMessage(reader)
		if err != nil {
			return err
		}
		if m.Method != "" {
			handle(m)
			continue
		}
		c.mu.Lock()
		if answer := c.waiting[string(m.ID)]; answer != nil {
			answer <- m
			delete(c.waiting, string(m.ID))
		}
		c.mu.Unlock()
	}
}

func (c *connection) hangUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, answer := range c.waiting {
		close(answer)
	}
	c.waiting = nil
}

func readMessage(reader *textproto.Reader) (m message, err error) {
	header, err := reader.ReadMIMEHeader()
	if err != nil {
		return m, err
	}
	length, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil {
		return m, err
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(reader.R, body); err != nil {
		return m, err
	}
	return m, json.Unmarshal(body, &m)
}
