package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/lsp/internal/daemon"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/server"
)

// ClientOptions configures Connect. Any callback may be nil.
type ClientOptions struct {
	Root     string
	Settings map[string]any // nested, as in initializationOptions
	Version  string

	// Approve answers "once", "always" or "deny". Without it, all is denied.
	Approve func(context.Context, Approval) string
	// OnEvent gets each task's events in order, and must not wait for a Call.
	OnEvent func(Event)
	// OnMessage gets the server's warnings, such as a mistyped setting.
	OnMessage func(text string)
	// OnTaskEvent is OnEvent with every field of the event.
	OnTaskEvent func(TaskEvent)
	// OnChange is told that a changeset may look different now. It must not wait for a Call.
	OnChange func(changesetID string)

	// Sharing says whether to use the process that the project's other clients use.
	Sharing Sharing
	// Attended says that a person is watching. The client then also gets the events of other clients' tasks, and
	// the questions of those that set AskOthersFirst.
	Attended bool
	// AskOthersFirst sends this client's questions to an editor or an attended client, if one is attached.
	AskOthersFirst bool
	// Omit names the parts of a changeset that no answer need hold: "edit", "diff", "files" or "checks".
	Omit []string
}

// TaskEvent is the params of tenon/task/event. Type says which fields are set.
type TaskEvent = api.TaskEvent

// Approval is a question for the person: the params of tenon/approve.
type Approval = api.Approval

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

// Client is a connection to a server. It opens no documents, so an apply writes to disk unless an attached editor
// has unsaved text in the file. It is offered no installs: an apply's data names them. It is safe for concurrent use.
type Client struct {
	peer  *rpc.Peer
	close func() error
}

// Connect starts a server on options.Root, or attaches to the shared one. ctx bounds only the handshake.
func Connect(ctx context.Context, options ClientOptions) (*Client, error) {
	root, err := filepath.Abs(options.Root)
	if err != nil {
		return nil, err
	}
	c := connect(ctx, root, options)
	type object = map[string]any
	err = c.Call(ctx, protocol.MethodInitialize, object{
		"rootUri":               editor.FileURI(root),
		"initializationOptions": options.Settings,
		"capabilities": object{
			"general": object{"positionEncodings": []string{"utf-8"}},
			"experimental": object{"tenon": object{
				"approve": true, "review": true, "installs": true, "omit": options.Omit,
				"unattended": !options.Attended, "askOthersFirst": options.AskOthersFirst,
			}},
		},
	}, nil)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.peer.Notify(protocol.MethodInitialized, struct{}{})
	return c, nil
}

func connect(ctx context.Context, root string, options ClientOptions) *Client {
	if options.Sharing == Private {
		return serveInProcess(options)
	}
	conn, err := daemon.Attach(ctx, daemon.Options{Root: root, Version: options.Version,
		Start: options.Sharing == StartOrJoin})
	if err != nil {
		return serveInProcess(options)
	}
	peer := rpc.NewPeer(context.Background(), conn, conn, discard)
	peer.Start(options.route)
	return &Client{peer, sync.OnceValue(func() error {
		peer.Stop()
		return conn.Close()
	})}
}

func serveInProcess(options ClientOptions) *Client {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- Serve(context.Background(), serverIn, serverOut, Options{Version: options.Version})
		serverOut.Close()
	}()
	peer := rpc.NewPeer(context.Background(), clientIn, clientOut, discard)
	peer.Start(options.route)
	return &Client{peer, sync.OnceValue(func() error {
		clientOut.Close()
		clientIn.Close()
		peer.Stop()
		return <-served
	})}
}

func (o ClientOptions) route(method string) rpc.Handler {
	switch {
	case method == editor.MethodApprove && o.Approve != nil:
		return rpc.Request(func(ctx context.Context, approval Approval) (api.Answer, error) {
			return api.Answer{Decision: api.Decision(o.Approve(ctx, approval))}, nil
		})
	case method == server.MethodTaskEvent:
		return func(_ context.Context, params jsonrpc2.RawMessage) (any, error) {
			return nil, errors.Join(deliver(params, o.OnEvent), deliver(params, o.OnTaskEvent))
		}
	case method == server.MethodChanged && o.OnChange != nil:
		return rpc.Notification(func(params api.Choice) error {
			o.OnChange(params.ChangesetID)
			return nil
		})
	case method == protocol.MethodWindowShowMessage && o.OnMessage != nil:
		return rpc.Notification(func(params protocol.ShowMessageParams) error {
			o.OnMessage(strings.TrimPrefix(params.Message, editor.MessagePrefix))
			return nil
		})
	}
	return nil
}

func deliver[Params any](raw jsonrpc2.RawMessage, take func(Params)) error {
	if take == nil {
		return nil
	}
	var params Params
	if err := json.Unmarshal(raw, &params); err != nil {
		return err
	}
	take(params)
	return nil
}

// Done is closed when the connection has ended: by Close, or because the server has died.
func (c *Client) Done() <-chan struct{} {
	return c.peer.Done()
}

// Call sends a request and decodes its answer into result, which may be nil.
// Both follow the rules of encoding/json. When ctx ends, the server is told to
// cancel the request.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	var answer jsonrpc2.RawMessage
	switch err := c.peer.Call(ctx, method, jsonrpc2.RawMessage(encoded), &answer); {
	case errors.Is(err, rpc.ErrClosed):
		return errors.New("the project's server has stopped. What was staged is kept: start again")
	case err != nil || result == nil:
		return err
	}
	return json.Unmarshal(answer, result)
}

// Close ends the client's tasks and processes, and waits for them. The server stops with its last client.
func (c *Client) Close() error {
	return c.close()
}
