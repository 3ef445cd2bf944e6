package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/fault"
	"tenon/internal/lazy"
	"tenon/internal/schema"
)

const (
	callLimit = 2 * time.Minute
	// maxName is the longest name that every provider takes.
	maxName        = 64
	maxDescription = 1000
)

// Tool is one tool of a server.
type Tool struct {
	// Name is "SERVER__tool", in the letters that providers allow.
	Name, Description string
	// Schema is compiled on first use, since most of a large server's tools have none.
	Schema func() *schema.Schema
	// ReadOnly is the server's own claim.
	ReadOnly bool

	server  *server
	ownName string
	size    int // the bytes that it would add to a request
}

var notInNames = lazy.Regexp(`[^A-Za-z0-9_-]`)

func newTool(s *server, listed *mcp.Tool) *Tool {
	name := s.name + "__" + listed.Name
	if plain := notInNames().ReplaceAllString(name, "_"); plain != name || len(name) > maxName {
		name = fmt.Sprintf("%.*s_%08x", maxName-9, plain, crc32.ChecksumIEEE([]byte(name)))
	}
	description := fmt.Sprintf("%.*s", maxDescription, listed.Description)
	written, _ := json.Marshal(listed.InputSchema) // it came as JSON
	return &Tool{
		Name: name, Description: description,
		Schema:   sync.OnceValue(func() *schema.Schema { return schema.Foreign(written) }),
		ReadOnly: listed.Annotations != nil && listed.Annotations.ReadOnlyHint,
		server:   s, ownName: listed.Name, size: len(name) + len(listed.Name) + len(description) + len(written),
	}
}

// Subject names the tool and its server exactly, so that an "always" does not pass to another server of that name.
func (t *Tool) Subject() string {
	return t.Name + " of " + describe(t.server.config)
}

// Output is what a call gave.
type Output struct {
	Text    string
	Image   []byte // the first, if there are several
	IsError bool
}

// Call calls the tool. An error is a sentence for a model.
func (t *Tool) Call(ctx context.Context, arguments map[string]any) (Output, error) {
	limited, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	result, err := t.server.call(limited, &mcp.CallToolParams{Name: t.ownName, Arguments: arguments})
	switch {
	case err == nil:
		return outputOf(result), nil
	case ctx.Err() != nil:
		return Output{}, fmt.Errorf("%s was stopped: %w", t.Name, ctx.Err())
	case errors.Is(err, context.DeadlineExceeded):
		return Output{}, fault.Errorf(fault.Timeout,
			"%s gave no answer in %v, and may still have acted. Go on without it.", t.Name, callLimit)
	case errors.Is(err, mcp.ErrConnectionClosed):
		return Output{}, fault.Errorf(fault.Failed,
			"%s failed, and its server is disconnected (%.300s). It may still have acted. Go on without it.",
			t.Name, cmp.Or(t.server.stderr.lastLine(), err.Error()))
	}
	return Output{}, fault.Errorf(fault.Failed, "%s failed: %.2000s. Go on without it if that happens again.",
		t.Name, err.Error())
}

// call returns when ctx ends, which the SDK does not while it writes to a server that has stopped reading.
func (s *server) call(ctx context.Context, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	type answer struct {
		result *mcp.CallToolResult
		err    error
	}
	answered := make(chan answer, 1)
	go func() {
		result, err := s.session.CallTool(ctx, params)
		answered <- answer{result, err}
	}()
	select {
	case a := <-answered:
		return a.result, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func outputOf(result *mcp.CallToolResult) Output {
	output := Output{IsError: result.IsError}
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, content.Text)
		case *mcp.ImageContent:
			if output.Image != nil {
				parts = append(parts, "[Another image is left out.]")
				continue
			}
			output.Image = content.Data
		case *mcp.ResourceLink:
			parts = append(parts, content.Name+": "+content.URI)
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				parts = append(parts, content.Resource.URI+"\n"+content.Resource.Text)
			}
		default:
			parts = append(parts, "[Content that is neither text nor an image is left out.]")
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // it came as JSON
		parts = append(parts, string(structured))
	}
	if output.Text = strings.Join(parts, "\n"); output.Text == "" {
		output.Text = "The tool gave no text."
	}
	return output
}
