// Package agenttest is a scripted model on loopback. It speaks the providers' three wire formats, and fails the
// test if it gets a history that they would refuse. It imports neither SDK, so tests that use it link quickly.
package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// SummaryText is the answer to every request that offers no tools, such as one to summarise a history.
const SummaryText = "Summary of the work so far."

// Reply is one scripted answer.
type Reply struct {
	Text      string
	Reasoning string
	Calls     []ToolCall
	// Finish is the finish reason, where it isn't the natural one.
	Finish string
	// Cut drops the connection halfway through the stream.
	Cut bool
	// Hold, if set, stalls the stream halfway until it is closed.
	Hold <-chan struct{}
	// Status, if set, refuses the request with that HTTP status and with Text as the message.
	Status int
	// Raw, if set, is the whole body of the stream.
	Raw string
	// Func, if set, makes the reply when the request arrives.
	Func func(Request) Reply
}

// ToolCall is a call as a model writes it. Arguments needn't be valid JSON.
type ToolCall struct {
	Name, Arguments string
}

// Args are the arguments of a scripted call.
type Args = map[string]any

// Say is a reply of words alone, which ends a turn.
func Say(text string) Reply {
	return Reply{Text: text}
}

// Call is a reply that calls one tool.
func Call(tool string, args Args) Reply {
	if args == nil {
		args = Args{}
	}
	return Reply{Calls: []ToolCall{{tool, encode(args)}}}
}

// Refuse is an HTTP error.
func Refuse(status int, message string) Reply {
	return Reply{Status: status, Text: message}
}

// Request is what the model was sent.
type Request struct {
	Header http.Header
	// Body is the JSON as it came.
	Body string
	// Text is the system prompt and every string in the messages, unescaped, one after another.
	Text string
}

// Model answers each request that offers tools with the next reply of its script.
type Model struct {
	t      testing.TB
	server *httptest.Server

	mu       sync.Mutex // guards the fields below
	script   []Reply
	requests []Request
	limit    int
	props    string
	calls    int
}

// New starts a model that lasts as long as the test.
func New(t testing.TB, script ...Reply) *Model {
	m := &Model{t: t, script: script}
	m.server = httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(func() {
		m.server.CloseClientConnections()
		m.server.Close()
	})
	return m
}

// Then adds replies to the end of the script.
func (m *Model) Then(replies ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, replies...)
}

// Limit makes the model refuse, as too long for its window, any request of more than the given bytes.
func (m *Model) Limit(bytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.limit = bytes
}

// Loading is what Props takes for a server that can't answer yet.
const Loading = `{"error": {"message": "Loading model"}}`

// Props makes the model describe itself with the given JSON, as llama.cpp's server does.
func (m *Model) Props(props string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.props = props
}

// BaseURL is the model's address as the SDK of "openai" or "anthropic" takes it.
func (m *Model) BaseURL(provider string) string {
	if provider == "openai" {
		return m.server.URL + "/v1"
	}
	return m.server.URL
}

// Settings are initialization options that point a server at the model.
func (m *Model) Settings(provider string) map[string]any {
	return map[string]any{"model": map[string]any{
		"provider": provider, "name": "scripted", "baseUrl": m.BaseURL(provider),
	}}
}

// Requests are those that took a reply from the script, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Saw is the text of request n, counted from the end if n is negative.
func (m *Model) Saw(n int) string {
	m.t.Helper()
	requests := m.Requests()
	if n < 0 {
		n += len(requests)
	}
	if n < 0 || n >= len(requests) {
		m.t.Fatalf("the model got only %d requests", len(requests))
	}
	return requests[n].Text
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		m.serveProps(w, r)
		return
	}
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client hung up
	}
	check, stream := checkOpenAI, m.streamOpenAI
	if strings.HasSuffix(r.URL.Path, "/messages") {
		check, stream = checkAnthropic, m.streamAnthropic
	}
	var body requestBody
	err = json.Unmarshal(raw, &body)
	if strings.HasSuffix(r.URL.Path, "/responses") {
		stream, body.Messages = m.streamResponses, asChat(body.Input)
	}
	if err == nil {
		err = check(body.Messages)
	}
	if err != nil {
		m.t.Errorf("a provider would refuse this request: %v\n%s", err, raw)
		refuse(w, Refuse(http.StatusBadRequest, err.Error()))
		return
	}
	request := Request{Header: r.Header, Body: string(raw), Text: textOf(raw)}
	reply := m.next(request, body.offersTools())
	if reply.Func != nil {
		reply = reply.Func(request)
	}
	if reply.Status != 0 {
		refuse(w, reply)
		return
	}
	events := []string{reply.Raw}
	if reply.Raw == "" {
		events = stream(reply, len(raw)/4)
	}
	send(w, r, reply, events)
}

func (m *Model) serveProps(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.props == "" || r.URL.Path != "/props" {
		http.NotFound(w, r)
		return
	}
	if m.props == Loading {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_, _ = io.WriteString(w, m.props)
}

func (m *Model) next(request Request, offersTools bool) Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.limit > 0 && len(request.Body) > m.limit {
		return Refuse(http.StatusBadRequest,
			fmt.Sprintf("This model's maximum context length is %d tokens.", m.limit/4))
	}
	if !offersTools {
		return Say(SummaryText)
	}
	m.requests = append(m.requests, request)
	if len(m.script) == 0 {
		return Refuse(http.StatusBadRequest, "the script has ended")
	}
	reply := m.script[0]
	m.script = m.script[1:]
	return reply
}

func (m *Model) newCallID() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls++
	return fmt.Sprintf("call_%d", m.calls)
}

func refuse(w http.ResponseWriter, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After-Ms", "1")
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, encode(object{"type": "error", "error": object{"type": "error", "message": reply.Text}}))
}

func send(w http.ResponseWriter, r *http.Request, reply Reply, events []string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for n, event := range events {
		if n == len(events)/2 && reply.Cut {
			panic(http.ErrAbortHandler)
		}
		if n == len(events)/2 && reply.Hold != nil {
			select {
			case <-reply.Hold:
			case <-r.Context().Done():
				return
			}
		}
		_, _ = io.WriteString(w, event)
		_ = http.NewResponseController(w).Flush()
	}
}
