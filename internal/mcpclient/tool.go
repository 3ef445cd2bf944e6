package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/fault"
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
	Schema            *schema.Schema
	// ReadOnly is the server's own claim.
	ReadOnly bool

	server  *server
	ownName string
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func newTool(s *server, listed *mcp.Tool) *Tool {
	name := s.name + "__" + listed.Name
	if plain := notInNames.ReplaceAllString(name, "_"); plain != name || len(name) > maxName {
		name = fmt.Sprintf("%.*s_%08x", maxName-9, plain, crc32.ChecksumIEEE([]byte(name)))
	}
	return &Tool{
		Name: name, Description: fmt.Sprintf("%.*s", maxDescription, listed.Description), Schema: schema.Foreign(listed.InputSchema),
		ReadOnly: listed.Annotations != nil && listed.Annotations.ReadOnlyHint, server: s, ownName: listed.Name,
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
	result, err := t.server.session.CallTool(limited, &mcp.CallToolParams{Name: t.ownName, Arguments: arguments})
	switch {
	case err == nil:
		return outputOf(result), nil
	case ctx.Err() != nil:
		return Output{}, fmt.Errorf("%s was stopped: %w", t.Name, ctx.Err())
	case errors.Is(err, context.DeadlineExceeded):
		return Output{}, fault.Errorf(fault.Timeout, "%s gave no answer in %v, and may still have acted. Go on without it.", t.Name, callLimit)
	}
	return Output{}, fault.Errorf(fault.Failed, "%s failed: %.2000s. Go on without it if that happens again.", t.Name, err.Error())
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
