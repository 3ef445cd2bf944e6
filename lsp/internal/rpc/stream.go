package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"tenon/internal/rpcline"
)

// maxMessage is the most bytes that one incoming message may hold.
const maxMessage = 256 << 20

// stream is LSP framing that outlives bad input: it answers what it can't
// read with an error, and goes on to the next Content-Length.
type stream struct {
	in    *bufio.Reader
	limit int64
	ended func(error)     // called when either direction fails
	gone  <-chan struct{} // closed once the connection has ended

	writing sync.Mutex // keeps frames whole
	out     io.Writer
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for ctx.Err() == nil {
		body, err := s.frame()
		if err != nil {
			s.ended(err)
			return nil, 0, err
		}
		if message, err := jsonrpc2.DecodeMessage(body); err == nil {
			return message, int64(len(body)), nil
		}
		if json.Valid(body) {
			s.refuse(findID(body, body), jsonrpc2.NewError(jsonrpc2.InvalidRequest,
				`The message is not a JSON-RPC 2.0 object. Send one with "jsonrpc" and "method", and no batches.`))
		} else {
			s.refuse(jsonrpc2.ID{}, jsonrpc2.NewError(jsonrpc2.ParseError,
				"The message is not valid JSON. Check that Content-Length counts its bytes."))
		}
	}
	return nil, 0, ctx.Err()
}

// frame returns the next body that is within the limit.
func (s *stream) frame() ([]byte, error) {
	for {
		length, err := s.header()
		switch {
		case err != nil:
			return nil, err
		case length < 0:
			s.refuse(jsonrpc2.ID{}, jsonrpc2.NewError(jsonrpc2.ParseError,
				"A message has no valid Content-Length header."))
		case length > s.limit:
			if err := s.skip(length); err != nil {
				return nil, err
			}
		default:
			body := make([]byte, length)
			_, err := io.ReadFull(s.in, body)
			return body, err
		}
	}
}

// header reads up to a blank line and returns the length it declared, or -1.
// The field counts anywhere in a line, since the rest of a bad message may precede it.
func (s *stream) header() (length int64, err error) {
	const field = "content-length:"
	length = -1
	for started := false; ; {
		line, err := s.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			started = true
			continue
		} else if err != nil {
			return 0, err
		}
		line = bytes.ToLower(bytes.TrimSpace(line))
		if len(line) == 0 && started {
			return length, nil
		}
		started = len(line) > 0
		if at := bytes.LastIndex(line, []byte(field)); at >= 0 {
			if length, err = strconv.ParseInt(string(bytes.TrimSpace(line[at+len(field):])), 10, 64); err != nil {
				length = -1
			}
		}
	}
}

// skip refuses an oversized message at once, and discards it without holding
// it. If it turns out to be a request, that gets the error too.
func (s *stream) skip(length int64) error {
	refusal := &jsonrpc2.Error{
		Code: jsonrpc2.InvalidRequest,
		Message: fmt.Sprintf("The message is too large (%d bytes; the limit is %d MiB) and was ignored. "+
			"Send less at a time.", length, s.limit>>20),
		Data: jsonrpc2.RawMessage(`{"kind":"too_large"}`),
	}
	s.refuse(jsonrpc2.ID{}, refusal)
	head, tail := make([]byte, min(rpcline.Edge, length/2)), make([]byte, min(rpcline.Edge, length/2))
	if _, err := io.ReadFull(s.in, head); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, s.in, length-int64(len(head)+len(tail))); err != nil {
		return err
	}
	if _, err := io.ReadFull(s.in, tail); err != nil {
		return err
	}
	if id := findID(head, tail); id != (jsonrpc2.ID{}) {
		s.refuse(id, refusal)
	}
	return nil
}

// findID finds the id of a message that can't be decoded.
func findID(head, tail []byte) jsonrpc2.ID { return parseID(rpcline.FindID(head, tail)) }

// parseID returns the zero ID for anything but a JSON string or integer.
func parseID(raw []byte) jsonrpc2.ID {
	if number, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
		return jsonrpc2.NewNumberID(number)
	}
	var name *string
	if json.Unmarshal(raw, &name) == nil && name != nil {
		return jsonrpc2.NewStringID(*name)
	}
	return jsonrpc2.ID{}
}

// refuse answers on the read loop. A failed write shows again at the next answer.
func (s *stream) refuse(id jsonrpc2.ID, err *jsonrpc2.Error) {
	_, _ = s.Write(context.Background(), jsonrpc2.NewResponse(id, nil, err))
}

// Write sends a frame in one write, so that the peer wakes once.
func (s *stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	const room = 48 // for the header
	frame := jsonrpc2.AppendMessage(make([]byte, room, 1024), message)
	header := "Content-Length: " + strconv.Itoa(len(frame)-room) + "\r\n\r\n"
	frame = frame[room-len(header):]
	copy(frame, header)

	// An editor that has stopped reading must not keep the server from ending.
	written := make(chan error, 1)
	go func() { written <- s.write(frame) }()
	select {
	case err := <-written:
		return int64(len(frame)), err
	case <-s.gone:
		return 0, ErrClosed
	}
}

func (s *stream) write(frame []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(frame)
	if err != nil {
		s.ended(err)
	}
	return err
}

// Close leaves both ends open: they belong to whoever made the Peer.
func (s *stream) Close() error {
	return nil
}

// FirstRequest reads one message, and returns its params if it is a request for the method. It answers nothing.
func FirstRequest(in io.Reader, method string) (params jsonrpc2.RawMessage, ok bool) {
	s := stream{in: bufio.NewReader(in)}
	length, err := s.header()
	if err != nil || length < 0 || length > maxMessage {
		return nil, false
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, false
	}
	var request struct {
		Method string
		Params json.RawMessage
	}
	ok = json.Unmarshal(body, &request) == nil && request.Method == method
	return jsonrpc2.RawMessage(request.Params), ok
}
