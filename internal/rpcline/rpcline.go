// Package rpcline guards JSON-RPC that has one message on a line, as MCP and ACP do. Their SDKs end the connection at
// a line that is too long or no message, or ignore it and leave its sender waiting. Here it costs only itself.
package rpcline

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// mostSkipped is how many times the limit a server may print between two responses.
	mostSkipped = 4
	// mostRequests is how many requests and notifications a server may send in a second. The SDK queues them all.
	mostRequests = 20
)

// Serve wraps a server's streams. The reader gives only messages shorter than limit, and any other line is answered
// with an error. Each write must be whole messages.
func Serve(in io.Reader, out io.Writer, limit int) (io.Reader, io.Writer) {
	shared := &lockedWriter{out: out}
	return &reader{in: bufio.NewReaderSize(in, 64<<10), limit: limit, client: shared}, shared
}

// FromServer gives the messages, shorter than limit, in a server's output. It drops any log lines.
func FromServer(in io.Reader, limit int) io.Reader {
	return &reader{in: bufio.NewReaderSize(in, 64<<10), limit: limit}
}

type lockedWriter struct {
	mu  sync.Mutex // keeps messages whole
	out io.Writer
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(data)
}

type reader struct {
	in    *bufio.Reader
	limit int
	// client gets the errors. It is nil where the other end is a server.
	client io.Writer

	ready   []byte
	midLine bool // the rest of a line that was too long is still to skip

	sinceResponse int // bytes read
	second        int64
	requests      int // in that second
}

func (r *reader) Read(buffer []byte) (n int, err error) {
	for len(r.ready) == 0 {
		if r.ready, err = r.next(); err != nil {
			return 0, err
		}
	}
	n = copy(buffer, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

// next reads a line, and returns what to pass on for it, which may be nothing.
func (r *reader) next() (line []byte, _ error) {
	if _, err := r.skipRest(nil); err != nil {
		return nil, err
	}
	for more := true; more; more = r.midLine {
		piece, err := r.piece()
		if err != nil && len(line) == 0 {
			return nil, err
		}
		if line = append(line, piece...); len(line) >= r.limit {
			return r.tooLong(line)
		}
	}
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 || r.client == nil && line[0] != '{' {
		return nil, nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	switch {
	case err == nil && r.admits(message):
		return append(line, '\n'), nil
	case err == nil:
		return nil, nil
	case json.Valid(line):
		return r.refuse(line, FindID(line, line), jsonrpc.CodeInvalidRequest,
			`The message is not a JSON-RPC 2.0 object. Send one with "jsonrpc" and "method", and no batches`), nil
	}
	return r.refuse(line, FindID(line, line), jsonrpc.CodeParseError,
		"The message is not valid JSON. Send each one whole, on a line of its own"), nil
}

// piece reads to the end of a line, or as much of it as the buffer holds.
func (r *reader) piece() ([]byte, error) {
	piece, err := r.in.ReadSlice('\n')
	r.midLine = errors.Is(err, bufio.ErrBufferFull)
	if r.sinceResponse += len(piece); r.client == nil && r.sinceResponse > mostSkipped*r.limit {
		r.midLine = false
		return nil, fmt.Errorf("it printed over %d MiB without answering", mostSkipped*r.limit>>20)
	}
	if len(piece) > 0 {
		return piece, nil // an error comes again
	}
	return nil, err
}

// skipRest discards what is left of a line, and returns the line's last bytes.
func (r *reader) skipRest(tail []byte) ([]byte, error) {
	for r.midLine {
		piece, err := r.piece()
		if err != nil {
			return nil, err
		}
		tail = slices.Concat(tail[max(0, len(tail)-Edge):], piece[max(0, len(piece)-Edge):])
	}
	return tail, nil
}

// tooLong refuses a line as soon as its id is known.
func (r *reader) tooLong(start []byte) ([]byte, error) {
	id := FindID(start, nil)
	if id == nil {
		tail, err := r.skipRest(start)
		if err != nil {
			return nil, err
		}
		id = FindID(nil, tail)
	}
	advice := "Send less at a time"
	if isResponse(start) {
		advice = "Ask for less at a time"
	}
	return r.refuse(start, id, jsonrpc.CodeInvalidRequest,
		fmt.Sprintf("The message is over %d MiB, and was ignored. %s", r.limit>>20, advice)), nil
}

func (r *reader) admits(message jsonrpc.Message) bool {
	if _, isRequest := message.(*jsonrpc.Request); !isRequest || r.client != nil {
		r.sinceResponse = 0
		return true
	}
	if now := time.Now().Unix(); now != r.second {
		r.second, r.requests = now, 0
	}
	r.requests++
	return r.requests <= mostRequests
}

// refuse answers a client's request. For a response it returns an error to pass on, since a call waits for it.
func (r *reader) refuse(start, id []byte, code int64, why string) []byte {
	if !json.Valid(id) {
		id = nil
	}
	answer, _ := json.Marshal(map[string]any{ // it always marshals
		"jsonrpc": "2.0", "id": json.RawMessage(id), "error": jsonrpc.Error{Code: code, Message: why},
	})
	_, undecodable := jsonrpc.DecodeMessage(answer)
	switch {
	case isResponse(start) && undecodable == nil:
		return append(answer, '\n')
	case !isResponse(start) && r.client != nil:
		_, _ = r.client.Write(append(answer, '\n')) // a client that has gone ends the input too
	}
	return nil
}
