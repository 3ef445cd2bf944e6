// Package mcp serves Tenon's tools to another agent over the Model Context Protocol. A connection has one changeset,
// which only the person can apply.
package mcp

import (
	"context"
	_ "embed" // for the instructions
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/api"
	"tenon/internal/rpcline"
	"tenon/internal/words"
	"tenon/lsp"
)

//go:embed instructions.md
var instructions string

var submitTool = &mcp.Tool{
	Name: "submit",
	Description: "Run the project's check on your staged change, and offer it to the person for review. " +
		"Call it when you are done.",
	InputSchema: json.RawMessage(
		`{"type":"object","properties":{"title":{"type":"string","description":"The change, in a few words"}}}`),
	Annotations: annotations(false),
}

func annotations(readOnly bool) *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false), OpenWorldHint: new(false)}
}

// front is one agent's connection.
type front struct {
	tenon     *lsp.Client
	questions *questions

	// staging is held by a call that may open the changeset, so that there is only ever one. It comes before mu.
	staging     sync.Mutex
	mu          sync.Mutex // guards changesetID
	changesetID string
}

// Serve answers one agent until its input ends or ctx is done. It sets the options about questions itself.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options lsp.ClientOptions) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f := &front{questions: newQuestions(ctx)}
	options.Approve, options.AskOthersFirst, options.Omit = f.questions.ask, true, []string{"edit", "diff"}
	if f.tenon, err = lsp.Connect(ctx, options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.tenon.Close()) }()
	var listed api.ToolList
	if err := f.tenon.Call(ctx, "tenon/tool/list", api.Empty{}, &listed); err != nil {
		return err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "tenon", Version: options.Version},
		&mcp.ServerOptions{Instructions: instructions})
	for _, spec := range listed.Tools {
		server.AddTool(&mcp.Tool{
			Name: spec.Name, Description: spec.Description, InputSchema: spec.InputSchema,
			Annotations: annotations(spec.Reads),
		}, f.questions.handler(func(ctx context.Context, arguments json.RawMessage) *mcp.CallToolResult {
			return f.call(ctx, spec, arguments)
		}))
	}
	server.AddTool(submitTool, f.questions.handler(f.submit))
	go func() {
		<-f.tenon.Done()
		cancel()
	}()
	in, out = rpcline.Serve(in, out, mcp.DefaultMaxLineLength)
	both := streams{in, out, cancel}
	if err := server.Run(ctx, &mcp.IOTransport{Reader: both, Writer: both}); ctx.Err() == nil {
		return err
	}
	return nil // the agent has gone, or else Close says why the server has
}

// streams stops the calls that are running when the agent's input ends, since the SDK waits for them.
type streams struct {
	io.Reader
	io.Writer
	end func()
}

func (s streams) Read(buffer []byte) (int, error) {
	n, err := s.Reader.Read(buffer)
	if err != nil {
		s.end()
	}
	return n, err
}

// Close leaves both ends open: they belong to Serve's caller.
func (streams) Close() error { return nil }

func (f *front) changeset() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.changesetID
}

func (f *front) call(ctx context.Context, spec api.ToolSpec, arguments json.RawMessage) *mcp.CallToolResult {
	if !spec.Reads && f.changeset() == "" {
		if !f.staging.TryLock() {
			f.questions.withdraw() // an agent need not say that it has given one up, and its call would never end
			f.staging.Lock()
		}
		defer f.staging.Unlock()
	}
	call := api.ToolCall{Name: &spec.Name, Arguments: arguments, ChangesetID: f.changeset(), AsModel: true}
	call.Omit = []api.Part{"edit", "diff", "files", "checks"}
	var result api.Result
	if err := f.tenon.Call(ctx, "tenon/tool/call", call, &result); err != nil {
		return answer(err.Error(), false)
	}
	if result.Changeset != nil {
		f.mu.Lock()
		f.changesetID = result.Changeset.ID
		f.mu.Unlock()
	}
	answered := answer(result.Text, result.OK)
	if result.Image != nil {
		answered.Content = append(answered.Content, &mcp.ImageContent{Data: result.Image, MIMEType: result.MediaType})
	}
	return answered
}

func (f *front) submit(ctx context.Context, arguments json.RawMessage) *mcp.CallToolResult {
	var given struct{ Title string }
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return answer("Bad arguments for submit. Call it again with {title?: string}.", false)
	}
	params := api.VerifyParams{Title: given.Title, Final: true}
	if params.ChangesetID = f.changeset(); params.ChangesetID == "" {
		return answer("Nothing is staged. Make the change with Tenon's own tools first.", false)
	}
	var result api.Result
	if err := f.tenon.Call(ctx, "tenon/changeset/verify", params, &result); err != nil {
		return answer(err.Error(), false)
	}
	changeset := result.Changeset
	if changeset == nil || changeset.HunkCount() == 0 {
		return answer("Nothing is pending. Make a change with Tenon's own tools first.", false)
	}
	evidence := changeset.Evidence
	text := []string{evidence.Markdown()}
	needsWork := evidence.Outcome == "broken" || evidence.Outcome == "failing"
	if needsWork || !result.OK && evidence.Outcome == "untested" {
		text = append(text, result.Text)
	}
	text = append(text, fmt.Sprintf(
		"The change (%s in %s) waits for the person in their editor, or in `tenon review %s`.",
		words.Count(changeset.HunkCount(), "hunk"), words.Count(len(changeset.Files), "file"), changeset.ID))
	return answer(strings.Join(text, "\n\n"), !needsWork)
}

func answer(text string, ok bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: !ok}
}
