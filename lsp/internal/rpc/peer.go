// Package rpc is one end of a JSON-RPC connection with LSP's framing and
// cancellation. Notifications are handled in order and requests concurrently,
// each after every notification that came before it. Neither bad input nor a
// panic ends the connection.
package rpc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// Handler answers one message. It starts on the read loop, so it must call
// Release before it waits for anything. A notification's result is dropped.
type Handler func(ctx context.Context, params jsonrpc2.RawMessage) (any, error)

// Router chooses the handler of a message, or returns nil for an unknown method.
type Router func(method string) Handler

// ErrClosed is the error of a call that the other end can no longer answer.
var ErrClosed = errors.New("the connection is closed")

// Peer is one end of a connection.
type Peer struct {
	conn     jsonrpc2.Conn
	log      *slog.Logger
	lifetime context.Context
	end      context.CancelCauseFunc

	mu       sync.Mutex // guards cancels, and orders handlers.Add before Wait
	cancels  map[jsonrpc2.ID]context.CancelFunc
	handlers sync.WaitGroup
}

// NewPeer makes a peer that lasts until ctx is done, its input ends or Stop is called.
func NewPeer(ctx context.Context, in io.Reader, out io.Writer, log *slog.Logger) *Peer {
	p := &Peer{log: log, cancels: map[jsonrpc2.ID]context.CancelFunc{}}
	p.lifetime, p.end = context.WithCancelCause(ctx)
	framed := &stream{in: bufio.NewReaderSize(in, 64<<10), out: out, limit: maxMessage, ended: p.end,
		gone: p.lifetime.Done()}
	p.conn = jsonrpc2.NewConn(framed, jsonrpc2.WithCodec(codec{}))
	return p
}

// Start begins to read messages.
func (p *Peer) Start(route Router) {
	p.conn.Go(p.lifetime, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		result, err := p.handle(ctx, request, route)
		if request.IsCall() {
			return result, err
		}
		// An error from a notification would end the connection.
		if err != nil && !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
			p.log.Warn("ignored a notification", "method", request.Method(), "error", err)
		}
		return nil, nil
	})
}

// Stop ends the connection and cancels the requests under way.
func (p *Peer) Stop() {
	p.end(ErrClosed)
}

// Done is closed when the connection has ended.
func (p *Peer) Done() <-chan struct{} {
	return p.lifetime.Done()
}

// Wait returns when the connection has ended and every handler has returned.
func (p *Peer) Wait() {
	<-p.lifetime.Done()
	p.mu.Lock()
	clear(p.cancels) // all done by now; holding the lock lets a handler that is being admitted finish that
	p.mu.Unlock()
	p.handlers.Wait()
}

// Call sends a request and awaits its answer. If ctx ends first, the other end is told.
func (p *Peer) Call(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.lifetime, cancel)()

	// The answer is decoded here, not on the read loop.
	var answer jsonrpc2.RawMessage
	id, err := p.conn.Call(waiting, method, params, &answer)
	switch {
	case err == nil && (result == nil || len(answer) == 0):
		return nil
	case err == nil:
		return codec{}.Unmarshal(answer, result)
	case p.lifetime.Err() != nil:
		return ErrClosed
	case ctx.Err() != nil:
		number, _ := id.Number()
		p.Notify(protocol.MethodCancelRequest, map[string]int64{"id": number})
	}
	return err
}

// Notify sends a notification. Once the connection has ended it does nothing.
func (p *Peer) Notify(method string, params any) {
	if err := p.conn.Notify(p.lifetime, method, params); err != nil && p.lifetime.Err() == nil {
		p.log.Error("could not send a notification", "method", method, "error", err)
	}
}

func (p *Peer) handle(pooled context.Context, request *jsonrpc2.Request, route Router) (result any, err error) {
	method := strings.Clone(request.Method())
	if method == protocol.MethodCancelRequest {
		return nil, p.cancel(request.Params())
	}
	handler := route(method)
	if handler == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "There is no method %.100q.", method)
	}
	ctx, done := p.admit(request)
	if done == nil {
		return nil, ErrClosed
	}
	defer done()
	defer func() {
		if cause := recover(); cause != nil {
			p.log.Error("panic", "method", method, "cause", cause, "stack", string(debug.Stack()))
			result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError,
				"Tenon has a bug in %s: %v. Its log has the details to report.", method, cause)
		}
	}()
	release := sync.OnceFunc(func() { jsonrpc2.Async(pooled) })
	result, err = handler(context.WithValue(ctx, releaseKey{}, release), request.Params())
	if errors.Is(err, context.Canceled) {
		return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled),
			"The request was cancelled.")
	}
	return result, err
}

// admit gives a message a context of its own, since the library's is recycled
// when the handler returns. Done is nil if the connection has ended.
func (p *Peer) admit(request *jsonrpc2.Request) (ctx context.Context, done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lifetime.Err() != nil {
		return nil, nil
	}
	p.handlers.Add(1)
	if !request.IsCall() {
		return p.lifetime, p.handlers.Done
	}
	id := request.ID()
	ctx, cancel := context.WithCancel(p.lifetime)
	p.cancels[id] = cancel
	return ctx, func() {
		p.mu.Lock()
		delete(p.cancels, id)
		p.mu.Unlock()
		cancel()
		p.handlers.Done()
	}
}

func (p *Peer) cancel(raw jsonrpc2.RawMessage) error {
	params, err := Decode[struct {
		ID protocol.LSPAny `json:"id"`
	}](raw)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel := p.cancels[parseID(params.ID)]; cancel != nil {
		cancel()
	}
	return nil
}

type releaseKey struct{}

// Release lets later messages be handled while this handler goes on. Only the
// handler's own goroutine may call it.
func Release(ctx context.Context) {
	if release, ok := ctx.Value(releaseKey{}).(func()); ok {
		release()
	}
}
