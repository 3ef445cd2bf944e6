package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var quiet = slog.New(slog.DiscardHandler)

func frame(body string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

type answer struct {
	ID     any
	Result any
	Error  struct {
		Code    int
		Message string
	}
}

// wire is the raw end of a connection to a peer.
type wire struct {
	*testing.T
	peer *Peer
	in   io.WriteCloser
	out  *stream
}

func connect(t *testing.T, handlers map[string]Handler) *wire {
	peerIn, in := io.Pipe()
	out, peerOut := io.Pipe()
	w := &wire{t, NewPeer(t.Context(), peerIn, peerOut, quiet), in, &stream{in: bufio.NewReader(out), limit: maxMessage}}
	w.peer.Start(func(method string) Handler { return handlers[method] })
	t.Cleanup(func() {
		in.Close()
		out.Close()
		w.peer.Wait()
	})
	return w
}

func (w *wire) send(text string) {
	go io.WriteString(w.in, text) //nolint:errcheck // the answer that follows shows a failure
}

func (w *wire) receive() (a answer) {
	w.Helper()
	body, err := w.out.frame()
	if err = errors.Join(err, json.Unmarshal(body, &a)); err != nil {
		w.Fatal(err)
	}
	return a
}

const ping = `{"jsonrpc":"2.0","id":"ping","method":"echo","params":{"n":1}}`

type number struct {
	N int `json:"n"`
}

var echo = Request(func(_ context.Context, params number) (int, error) { return params.N, nil })

func TestBadInputGetsAnErrorAndTheNextRequestItsAnswer(t *testing.T) {
	deep := strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20)
	for name, c := range map[string]struct {
		input string
		code  int
		id    any
	}{
		"cut JSON":          {frame(`{"jsonrpc": "2.0", "id": `), -32700, nil},
		"empty body":        {frame(``), -32700, nil},
		"not an object":     {frame(`7`), -32600, nil},
		"batch":             {frame(`[` + ping + `]`), -32600, nil},
		"no method":         {frame(`{"jsonrpc":"2.0","id":4}`), -32600, 4.0},
		"wrong version":     {frame(`{"jsonrpc":"1.0","method":"echo","params":{},"id":"x"}`), -32600, "x"},
		"no length":         {"Content-Type: x\r\n\r\n{}", -32700, nil},
		"negative length":   {"Content-Length: -5\r\n\r\n", -32700, nil},
		"endless line":      {strings.Repeat("x", 1<<20) + "\r\n\r\n", -32700, nil},
		"unknown method":    {frame(`{"jsonrpc":"2.0","id":1,"method":"nope"}`), -32601, 1.0},
		"wrong type":        {frame(`{"jsonrpc":"2.0","id":1,"method":"echo","params":{"n":"1"}}`), -32602, 1.0},
		"nested too deeply": {frame(`{"jsonrpc":"2.0","id":1,"method":"echo","params":{"x":` + deep + `}}`), -32602, 1.0},
		"panic":             {frame(`{"jsonrpc":"2.0","id":1,"method":"panic"}`), -32603, 1.0},
	} {
		t.Run(name, func(t *testing.T) {
			w := connect(t, map[string]Handler{"echo": echo, "panic": Request(func(context.Context, any) (any, error) { panic("oops") })})
			w.send(c.input)
			if got := w.receive(); got.Error.Code != c.code || got.ID != c.id {
				t.Errorf("got %+v, want error %d for id %v", got, c.code, c.id)
			}
			w.send(frame(ping))
			if got := w.receive(); got.Result != 1.0 {
				t.Errorf("then got %+v", got)
			}
		})
	}
}

func TestBadNotificationsAreDropped(t *testing.T) {
	w := connect(t, map[string]Handler{"echo": echo, "panic": Notification(func(number) error { panic("oops") })})
	w.send(frame(`{"jsonrpc":"2.0","method":"nope"}`) + frame(`{"jsonrpc":"2.0","method":"panic"}`) +
		frame(`{"jsonrpc":"2.0","method":"panic","params":3}`) + frame(`{"jsonrpc":"2.0","id":99,"result":null}`) + frame(ping))
	if got := w.receive(); got.ID != "ping" {
		t.Errorf("got %+v", got)
	}
}

func TestAnOversizedMessageIsRefusedBeforeItArrives(t *testing.T) {
	w := connect(t, nil)
	w.send(fmt.Sprintf("Content-Length: %d\r\n\r\n", maxMessage+1))
	if got := w.receive(); !strings.Contains(got.Error.Message, "256 MiB") {
		t.Errorf("got %+v", got)
	}
}

func TestAnOversizedRequestIsAnsweredAndSkipped(t *testing.T) {
	params := `"params":{"id":3,"text":"` + strings.Repeat("x", 5000) + `"}`
	for _, request := range []string{`{"jsonrpc":"2.0","id":7,"method":"m",` + params + `}`, `{` + params + `,"id":7,"method":"m"}`} {
		var out bytes.Buffer
		s := &stream{in: bufio.NewReader(strings.NewReader(frame(request) + frame(ping))), out: &out, limit: 1000}
		if body, err := s.frame(); string(body) != ping || !strings.Contains(out.String(), `"id":7`) {
			t.Errorf("read %q, %v; wrote %s", body, err, &out)
		}
	}
}

func TestRequestsOverlapAndCanBeCancelled(t *testing.T) {
	count := 0
	w := connect(t, map[string]Handler{
		"wait":  Request(func(ctx context.Context, _ any) (any, error) { <-ctx.Done(); return nil, ctx.Err() }),
		"add":   Notification(func(any) error { count++; return nil }),
		"count": Request(func(context.Context, any) (int, error) { return count, nil }),
	})
	w.send(frame(`{"jsonrpc":"2.0","id":"w","method":"wait"}`) + strings.Repeat(frame(`{"jsonrpc":"2.0","method":"add"}`), 500) +
		frame(`{"jsonrpc":"2.0","id":2,"method":"count"}`))
	if got := w.receive(); got.Result != 500.0 {
		t.Errorf("got %+v, want every earlier notification counted", got)
	}
	w.send(frame(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":"w"}}`))
	if got := w.receive(); got.ID != "w" || got.Error.Code != -32800 {
		t.Errorf("got %+v", got)
	}
}

func TestTheEndOfInputEndsCallsAndHandlers(t *testing.T) {
	failed := make(chan error, 1)
	var w *wire
	w = connect(t, map[string]Handler{"ask": Request(func(ctx context.Context, _ any) (any, error) {
		failed <- w.peer.Call(context.WithoutCancel(ctx), "question", nil, nil)
		return nil, nil
	})})
	w.send(frame(`{"jsonrpc":"2.0","id":1,"method":"ask"}`))
	w.receive()
	w.in.Close()
	if err := <-failed; !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestAnEditorThatStopsReadingHoldsNothingUp(t *testing.T) {
	var w *wire
	w = connect(t, map[string]Handler{"talk": Request(func(context.Context, any) (any, error) {
		w.peer.Notify("unread", nil)
		return nil, nil
	})})
	if _, err := io.WriteString(w.in, frame(`{"jsonrpc":"2.0","id":1,"method":"talk"}`)); err != nil {
		t.Fatal(err)
	}
	w.in.Close()
	w.peer.Wait()
	if err := w.peer.Call(t.Context(), "question", nil, nil); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func FuzzStream(f *testing.F) {
	f.Add(frame(ping) + "Content-Length: 99999\r\n\r\n{\"id\":1")
	f.Add("content-length:2\n\n[]Content-Length: x\r\n\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		s := &stream{in: bufio.NewReader(strings.NewReader(input)), out: &out, limit: 200, ended: func(error) {}}
		for err := error(nil); err == nil; {
			_, _, err = s.Read(t.Context())
		}
		written := &stream{in: bufio.NewReader(&out), limit: maxMessage}
		for body, err := written.frame(); err == nil; body, err = written.frame() {
			if _, err := jsonrpc2.DecodeMessage(body); err != nil {
				t.Fatalf("wrote %q: %v", body, err)
			}
		}
	})
}
