package loop

import (
	"context"
	"strings"

	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
)

// inspect asks the server about its window and its tools.
func (t *turn) inspect(ctx context.Context) {
	traits := t.client.Provider.Inspect(ctx)
	t.window, t.inspectAgain = newWindow(t.client.Window, traits.Window), traits.Later
	if traits.NoTools && !t.textTools {
		t.useTextTools()
	}
}

// droppedTools reports whether a server that has only now come up turns out to have ignored the request's tools.
func (t *turn) droppedTools(ctx context.Context, request model.Request) bool {
	if t.inspectAgain {
		t.inspect(ctx)
		t.inspectAgain = false
	}
	return t.textTools && request.Tools != nil
}

// useTextTools switches to describing the tools in the prompt, for a server that can't pass them to its model.
func (t *turn) useTextTools() {
	t.textTools = true
	t.notice("This server can't pass tools to the model, so they are described in the prompt instead. " +
		"A model made for tool calls does better.")
}

// asText rewrites a request so that its tools, calls and results are all plain text.
func asText(request model.Request) model.Request {
	plain := model.Request{System: strings.TrimSpace(request.System + "\n\n" + prompt.ToolsAsText.With(request.Tools))}
	for _, message := range request.Messages {
		parts := []string{message.Text}
		for _, call := range message.Calls {
			parts = append(parts, prompt.CallAsText.With(call))
		}
		for _, result := range message.Results {
			parts = append(parts, prompt.ResultAsText.With(result.Text))
		}
		plain.Messages = append(plain.Messages, model.Message{
			Role: message.Role, Text: strings.TrimSpace(strings.Join(parts, "\n")), Images: message.Images,
		})
	}
	return plain
}
