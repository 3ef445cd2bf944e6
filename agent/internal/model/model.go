// Package model is a conversation with a language model, in terms that belong to no provider.
// It makes any provider dependable: see Client.
package model

import (
	"context"
	"encoding/json"
	"strings"

	"tenon/internal/picture"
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
	// Images are only ever the User's.
	Images []picture.Image `json:"images,omitempty"`
	Echo   *Echo           `json:"echo,omitempty"`
}

// Echo is what a provider wants back exactly as it came, such as signed reasoning. No other model is sent it.
type Echo struct {
	Model string `json:"model"`
	// Setup, if set, is a digest of the system prompt and tools that the signatures in Data are valid with.
	Setup string          `json:"setup,omitempty"`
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
	// Conversation is the same for requests that start alike, which helps a provider to find them in its cache.
	Conversation string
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

// Usage counts tokens as the provider reports them. Input includes those read from the cache and written to it.
type Usage struct {
	Input, Output, Cached, CacheWritten int
}

// Price is in US dollars for a million tokens of each kind.
type Price struct {
	Input, Output, Cached, CacheWritten float64
}

// Of is the cost of a request, in US dollars.
func (p Price) Of(u Usage) float64 {
	plain := max(u.Input-u.Cached-u.CacheWritten, 0)
	return (float64(plain)*p.Input + float64(u.Output)*p.Output +
		float64(u.Cached)*p.Cached + float64(u.CacheWritten)*p.CacheWritten) / 1e6
}

// Listener hears a reply as it arrives. Any field may be nil.
type Listener struct {
	Text, Thinking func(delta string)
	// Other hears the rest of what the model writes, such as the arguments of its calls.
	Other func(delta string)
	// Notice is told about retries, and about what a server won't take.
	Notice func(message string)
}

// complete returns a listener whose fields are all set, and ignore "". Each part of the reply first passes admit.
func (l Listener) complete(admit func(delta string) bool) Listener {
	wrap := func(hear func(string), admit func(string) bool) func(string) {
		return func(text string) {
			if text != "" && admit(text) && hear != nil {
				hear(text)
			}
		}
	}
	always := func(string) bool { return true }
	return Listener{wrap(l.Text, admit), wrap(l.Thinking, admit), wrap(l.Other, admit), wrap(l.Notice, always)}
}

// Provider makes one streamed request in its own wire format, over HTTPClient.
// It repeats one only in another form, which the server has asked for.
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
	const framing, pixelsPerToken = 24, 750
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
		for _, image := range message.Images {
			size += framing + image.Width*image.Height/pixelsPerToken*BytesPerToken
		}
	}
	return size / BytesPerToken
}
