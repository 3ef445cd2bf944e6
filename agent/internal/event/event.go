// Package event defines what a task tells its audience as it works.
package event

import "encoding/json"

// Type says which fields of an Event are set.
type Type string

// The types of event, each with the fields that it sets.
const (
	Prompt     Type = "prompt"     // Text, Turn
	Text       Type = "text"       // Delta
	Thinking   Type = "thinking"   // Delta
	ToolCall   Type = "toolCall"   // CallID, Name, Arguments
	ToolOutput Type = "toolOutput" // CallID, Delta
	ToolResult Type = "toolResult" // CallID, OK, Text, Kind
	Usage      Type = "usage"      // InputTokens, OutputTokens, CachedTokens
	Notice     Type = "notice"     // Message
	Done       Type = "done"       // Status, Message, Turn, Tested
)

// Status is the state of a task: running, or how its last turn ended.
type Status string

// The states of a task.
const (
	Running   Status = "running"
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Limit     Status = "limit"
)

// Event is one thing that happened in a task. Its JSON form is both stored and sent to editors.
type Event struct {
	TaskID string `json:"taskId"`
	// Seq rises with each event of a task, across turns, rewinds and restarts.
	Seq  int  `json:"seq"`
	Type Type `json:"type"`

	Delta        string          `json:"delta,omitempty"`
	CallID       string          `json:"callId,omitempty"`
	Name         string          `json:"name,omitempty"`
	Arguments    json.RawMessage `json:"arguments,omitempty"`
	OK           bool            `json:"ok,omitempty"`
	Text         string          `json:"text,omitempty"`
	Kind         string          `json:"kind,omitempty"`
	InputTokens  int             `json:"inputTokens,omitempty"`
	OutputTokens int             `json:"outputTokens,omitempty"`
	CachedTokens int             `json:"cachedTokens,omitempty"`
	Status       Status          `json:"status,omitempty"`
	Message      string          `json:"message,omitempty"`
	Turn         int             `json:"turn,omitempty"`
	Tested       string          `json:"tested,omitempty"`
}

// MarshalJSON writes the fields that the event's type promises even when they are zero.
func (e Event) MarshalJSON() ([]byte, error) {
	type plain Event
	switch e.Type {
	case ToolResult:
		return json.Marshal(struct {
			plain
			OK   bool   `json:"ok"`
			Text string `json:"text"`
		}{plain(e), e.OK, e.Text})
	case Usage:
		return json.Marshal(struct {
			plain
			InputTokens  int `json:"inputTokens"`
			OutputTokens int `json:"outputTokens"`
		}{plain(e), e.InputTokens, e.OutputTokens})
	}
	return json.Marshal(plain(e))
}
