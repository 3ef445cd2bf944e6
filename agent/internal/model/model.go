// Package model is a conversation with a language model, in terms that belong to no provider.
// It makes any provider dependable: see Client.
package model

import (
	"context"
	"encoding/json"
	"strings"
)

// Role says who wrote a message.
type Role string

// The roles. The results of tool calls come from the User.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one entry of a conversation. Its JSON form is stored.
type Message struct {
	Role    Role     `json:"role"`
	Text    string   `json:"text,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	Results []Result `json:"results,omitempty"`
	Echo    *Echo    `json:"echo,omitempty"`
}

// Echo is what a provider wants back exactly as it came, such as signed reasoning. No other model is sent it.
type Echo struct {
	Model string          `json:"model"`
	Data  json.RawMessage `json:"data"`
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments are as the model wrote them, so they may not be JSON.
	Arguments string `json:"arguments"`
}

// Object is the call's arguments if they are a JSON object, else an empty one: providers refuse anything else.
func (c Call) Object() json.RawMessage {
	if strings.HasPrefix(strings.TrimSpace(c.Arguments), "{") && json.Valid([]byte(c.Arguments)) {
		return json.RawMessage(c.Arguments)
	}
	return json.RawMessage("{}")
}

// Result answers a Call.
type Result struct {
	CallID string `json:"callId"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Tool describes something that the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Request is one call of a model.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
}

// Stop says why a reply ended.
type Stop int

// The reasons for a reply's end.
const (
	// Finished is a reply that the model ended itself, with or without calls.
	Finished Stop = iota
	// Truncated is one that ran into the limit on tokens.
	Truncated
	// Refused is one that the provider stopped for its content.
	Refused
)

// Reply is a model's whole answer.
type Reply struct {
	Message
	Stop Stop
	// Explanation is the provider's own, if it gave one for a refusal.
	Explanation string
	Usage       Usage
}

// Usage counts tokens as the provider reports them. Input includes Cached.
type Usage struct {
	Input, Output, Cached int
}

// Listener hears a reply as it arrives. Any field may be nil.
type Listener struct {
	Text, Thinking func(delta string)
	// Notice is told about retries.
	Notice func(message string)
}

// complete returns a listener whose fields are all set, and ignore "".
func (l Listener) complete() Listener {
	wrap := func(hear func(string)) func(string) {
		return func(text string) {
			if hear != nil && text != "" {
				hear(text)
			}
		}
	}
	return Listener{wrap(l.Text), wrap(l.Thinking), wrap(l.Notice)}
}

// Provider makes one streamed request in its own wire format, over HTTPClient, and never retries.
type Provider interface {
	Stream(ctx context.Context, request Request, listener Listener) (Reply, error)
	// Inspect asks the server about its model, if there is a way to.
	Inspect(ctx context.Context) Traits
}

// Traits are what a server says of its model. The zero value says nothing.
type Traits struct {
	Window  int
	NoTools bool
	// Later is set when the server couldn't say just now, as while it loads the model.
	Later bool
}

// BytesPerToken errs low, since code and JSON take more tokens than prose.
const BytesPerToken = 3

// Tokens estimates the size of a request.
func (r Request) Tokens() int {
	const framing = 24
	size := len(r.System)
	for _, tool := range r.Tools {
		size += framing + len(tool.Description) + len(tool.Schema)
	}
	for _, message := range r.Messages {
		size += framing + len(message.Text)
		for _, call := range message.Calls {
			size += framing + len(call.Arguments)
		}
		for _, result := range message.Results {
			size += framing + len(result.Text)
		}
	}
	return size / BytesPerToken
}
