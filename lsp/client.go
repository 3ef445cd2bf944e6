package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
)

// ClientOptions configures Connect. Any callback may be nil.
type ClientOptions struct {
	Root     string
	Settings map[string]any // nested, as in initializationOptions
	Version  string
	Log      *slog.Logger

	// Approve answers "once", "always" or "deny". Without it, all is denied.
	Approve func(context.Context, Approval) string
	// OnEvent gets each task's events in order, and must not wait for a Call.
	OnEvent func(Event)
	// OnMessage gets the server's warnings, such as a mistyped setting.
	OnMessage func(text string)
}

// Approval is a question for the person: the params of tenon/approve.
type Approval struct {
	TaskID  string `json:"taskId,omitempty"`
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
	Command string `json:"command,omitempty"`
	Reason  string `json:"reason"`
	Where   string `json:"where,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
}

// Event is the params of tenon/task/event. Type says which fields are set.
type Event struct {
	TaskID       string          `json:"taskId"`
	Seq          int             `json:"seq"`
	Type         string          `json:"type"`
	Text         string          `json:"text"`
	Delta        string          `json:"delta"`
	CallID       string          `json:"callId"`
	Name         string          `json:"name"`
	Arguments    json.RawMessage `json:"arguments"`
	OK           bool            `json:"ok"`
	InputTokens  int             `json:"inputTokens"`
	OutputTokens int             `json:"outputTokens"`
	Status       string          `json:"status"`
	Message      string          `json:"message"`
	Turn         int             `json:"turn"`
	Tested       string          `json:"tested"`
}

// Client is a connection to a server in this process. It opens no documents,
// so an apply writes to disk. It is safe for concurrent use.
type Client struct{}

// Connect starts a server on options.Root. ctx bounds only the handshake.
func Connect(ctx context.Context, options ClientOptions) (*Client, error) {
	return nil, errors.New("not implemented")
}

// Call sends a request and decodes its answer into result, which may be nil.
// When ctx ends, the server is told to cancel the request.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	return errors.New("not implemented")
}

// Close stops the server and waits for its tasks and processes to end.
func (c *Client) Close() error {
	return nil
}
