package lsp_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"tenon/internal/api"
	"tenon/lsp"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/position"
	"tenon/lsp/internal/rpc"
	"tenon/tools"
)

func TestMain(m *testing.M) {
	tools.Reexec()
	os.Exit(m.Run())
}

// patience is how long a test waits for the server before it calls that a hang.
const patience = time.Minute

type (
	object = map[string]any
	files  = map[string]string
)

// newRoot makes a project, and gives Tenon a home of its own with no model in it.
func newRoot(t *testing.T, content files) string {
	t.Helper()
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, value := range map[string]string{
		"XDG_STATE_HOME": scratch + "/state", "XDG_CONFIG_HOME": scratch + "/config", "ANTHROPIC_API_KEY": "", "OPENAI_API_KEY": "",
	} {
		t.Setenv(name, value)
	}
	root := filepath.Join(scratch, "project")
	must(t, os.Mkdir(root, 0o755))
	for name, text := range content {
		write(t, filepath.Join(root, name), text)
	}
	return root
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

// fakeEditor is an editor with a server. It counts in UTF-16, makes the edits
// that it is sent, and keeps every message for await.
type fakeEditor struct {
	*testing.T
	root   string
	peer   *rpc.Peer
	served func() error
	hello  string // the answer to initialize

	mu       sync.Mutex // guards the fields below
	texts    map[string]string
	versions map[string]int
	replies  map[string]any // by method
	inbox    []message
	arrived  chan struct{} // closed and replaced at each message
}

type message struct{ method, params string }

// connect starts a server that has not been initialized.
func connect(t *testing.T, root string) *fakeEditor {
	serverIn, out := io.Pipe()
	in, serverOut := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- lsp.Serve(context.Background(), serverIn, serverOut, lsp.Options{Version: "test"}) }()
	e := &fakeEditor{
		T: t, root: root, peer: rpc.NewPeer(context.Background(), in, out, slog.New(slog.DiscardHandler)),
		served: sync.OnceValue(func() error { return <-ended }),
		texts:  files{}, versions: map[string]int{}, arrived: make(chan struct{}),
		replies: object{"window/showDocument": object{"success": true}},
	}
	e.peer.Start(e.route)
	t.Cleanup(func() {
		out.Close()
		_ = e.served() // a test that cares has looked
		in.Close()
	})
	return e
}

// The capabilities of a plugin, and of an editor like Helix.
const (
	plugin = `{"experimental": {"tenon": {"approve": true, "review": true}}}`
	plain  = `{"textDocument": {"codeAction": {}}, "window": {"workDoneProgress": true}}`
)

func start(t *testing.T, root, capabilities string, settings object) *fakeEditor {
	t.Helper()
	e := connect(t, root)
	e.hello = e.call("initialize", object{"rootUri": e.uri(""), "capabilities": json.RawMessage(capabilities), "initializationOptions": settings}, nil)
	e.peer.Notify("initialized", object{})
	return e
}

// quit ends the session as an editor does.
func (e *fakeEditor) quit() {
	e.call("shutdown", nil, nil)
	e.peer.Notify("exit", nil)
	must(e.T, e.served())
}

func (e *fakeEditor) route(method string) rpc.Handler {
	return func(ctx context.Context, params jsonrpc2.RawMessage) (any, error) {
		e.mu.Lock()
		e.inbox = append(e.inbox, message{method, string(params)})
		close(e.arrived)
		e.arrived = make(chan struct{})
		reply := e.replies[method]
		e.mu.Unlock()
		if method == "workspace/applyEdit" {
			return rpc.Request(e.applyEdit)(ctx, params)
		}
		if reply != nil {
			rpc.Release(ctx)
		}
		return reply, nil
	}
}

func (e *fakeEditor) replyTo(method string, reply any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.replies[method] = reply
}

type applyEditParams struct {
	Edit struct {
		DocumentChanges []struct {
			TextDocument editor.Identifier `json:"textDocument"`
			Edits        []struct {
				Range   api.InputRange `json:"range"`
				NewText string         `json:"newText"`
			} `json:"edits"`
		} `json:"documentChanges"`
	} `json:"edit"`
}

func (e *fakeEditor) applyEdit(_ context.Context, params applyEditParams) (object, error) {
	for _, change := range params.Edit.DocumentChanges {
		text := e.text(change.TextDocument.URI)
		for _, edit := range slices.Backward(change.Edits) {
			start, end := position.Rules{}.Map(text).Span(edit.Range)
			text = text[:start] + edit.NewText + text[end:]
		}
		e.change(change.TextDocument.URI, text)
	}
	return object{"applied": true}, nil
}

func (e *fakeEditor) uri(path string) string {
	return string(editor.FileURI(filepath.Join(e.root, path)))
}

func (e *fakeEditor) open(uri, text string) string {
	e.mu.Lock()
	e.texts[uri], e.versions[uri] = text, 1
	e.mu.Unlock()
	e.peer.Notify("textDocument/didOpen", object{"textDocument": object{"uri": uri, "version": 1, "text": text}})
	return uri
}

func (e *fakeEditor) change(uri, text string) {
	e.mu.Lock()
	e.texts[uri] = text
	e.versions[uri]++
	document := object{"uri": uri, "version": e.versions[uri]}
	e.mu.Unlock()
	e.peer.Notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": text}}})
}

func (e *fakeEditor) text(uri string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.texts[uri]
}

func (e *fakeEditor) try(method string, params any) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var answer jsonrpc2.RawMessage
	err := e.peer.Call(ctx, method, params, &answer)
	return string(answer), err
}

// call returns the answer as JSON, and decodes it into result unless that is nil.
func (e *fakeEditor) call(method string, params, result any) string {
	e.Helper()
	answer, err := e.try(method, params)
	if err == nil && result != nil {
		err = json.Unmarshal([]byte(answer), result)
	}
	if err != nil {
		e.Fatalf("%s: %v", method, err)
	}
	return answer
}

// refused returns the message of the JSON-RPC error that a request must get.
func (e *fakeEditor) refused(code jsonrpc2.Code, method string, params any) string {
	e.Helper()
	answer, err := e.try(method, params)
	if !errors.Is(err, jsonrpc2.NewError(code, "")) {
		e.Fatalf("%s %v: got %s, %#v; want error %d", method, params, answer, err, code)
	}
	return err.Error()
}

func (e *fakeEditor) tool(name string, arguments object) string {
	e.Helper()
	return e.call("tenon/tool/call", object{"name": name, "arguments": arguments}, nil)
}

// replace stages a replacement, in a new changeset if id is "", and returns the changeset's id.
func (e *fakeEditor) replace(id, path, oldText, newText string) string {
	e.Helper()
	var result struct{ Changeset struct{ ID string } }
	params := object{"name": "str_replace", "changesetId": id, "arguments": object{"path": path, "old_str": oldText, "new_str": newText}}
	contains(e.T, e.call("tenon/tool/call", params, &result), `"ok":true`)
	return result.Changeset.ID
}

// await takes the first message of a method that holds every part, and returns its params.
func (e *fakeEditor) await(method string, parts ...string) string {
	e.Helper()
	deadline := time.After(patience)
	for {
		params, arrived := e.take(method, parts)
		if arrived == nil {
			return params
		}
		select {
		case <-arrived:
		case <-deadline:
			e.Fatalf("no %s with %q among:\n%s", method, parts, strings.Join(e.untaken(""), "\n"))
		}
	}
}

func (e *fakeEditor) take(method string, parts []string) (params string, orWaitFor <-chan struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i, m := range e.inbox {
		if m.method == method && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(m.params, part) }) {
			e.inbox = slices.Delete(e.inbox, i, i+1)
			return m.params, nil
		}
	}
	return "", e.arrived
}

// untaken lists the messages that await has not taken, among methods with a prefix.
func (e *fakeEditor) untaken(prefix string) (messages []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, m := range e.inbox {
		if strings.HasPrefix(m.method, prefix) {
			messages = append(messages, m.method+" "+m.params)
		}
	}
	return messages
}

func span(startLine, startCharacter, endLine, endCharacter int) object {
	return object{"start": object{"line": startLine, "character": startCharacter}, "end": object{"line": endLine, "character": endCharacter}}
}
