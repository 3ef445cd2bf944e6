package api

import "encoding/json"

// EventType says which fields of a TaskEvent are set.
type EventType string

// The types of event.
const (
	EventPrompt     EventType = "prompt"
	EventText       EventType = "text"
	EventThinking   EventType = "thinking"
	EventToolCall   EventType = "toolCall"
	EventToolOutput EventType = "toolOutput"
	EventToolResult EventType = "toolResult"
	EventUsage      EventType = "usage"
	EventNotice     EventType = "notice"
	EventDone       EventType = "done"
)

// TaskStatus is the state of a task: running, or how its last turn ended.
type TaskStatus string

// The states of a task.
const (
	Running   TaskStatus = "running"
	Completed TaskStatus = "completed"
	Failed    TaskStatus = "failed"
	Cancelled TaskStatus = "cancelled"
	Limit     TaskStatus = "limit"
)

// TaskEvent is one thing that happened in a task. Its JSON form is both stored and sent to editors.
type TaskEvent struct {
	TaskID string `json:"taskId"`
	// Seq rises with each event of a task, across turns, rewinds and restarts.
	Seq  int       `json:"seq"`
	Type EventType `json:"type"`

	Delta        string          `json:"delta,omitempty" on:"text,thinking,toolOutput"`
	CallID       string          `json:"callId,omitempty" on:"toolCall,toolOutput,toolResult"`
	Name         string          `json:"name,omitempty" on:"toolCall"`
	Arguments    json.RawMessage `json:"arguments,omitempty" on:"toolCall"`
	OK           bool            `json:"ok,omitempty" on:"toolResult"`
	Text         string          `json:"text,omitempty" on:"prompt,toolResult"`
	Kind         string          `json:"kind,omitempty" on:"toolResult?"`
	InputTokens  int             `json:"inputTokens,omitempty" on:"usage"`
	OutputTokens int             `json:"outputTokens,omitempty" on:"usage"`
	CachedTokens int             `json:"cachedTokens,omitempty" on:"usage?"`
	Status       TaskStatus      `json:"status,omitempty" on:"done"`
	Message      string          `json:"message,omitempty" on:"notice,done"`
	Turn         int             `json:"turn,omitempty" on:"prompt,done"`
	Tested       string          `json:"tested,omitempty" on:"done" enum:"passed,failed,stale,untested"`
}

// MarshalJSON writes the fields that the event's type promises even when they are zero.
func (e TaskEvent) MarshalJSON() ([]byte, error) {
	type plain TaskEvent
	switch e.Type {
	case EventToolResult:
		return json.Marshal(struct {
			plain
			OK   bool   `json:"ok"`
			Text string `json:"text"`
		}{plain(e), e.OK, e.Text})
	case EventUsage:
		return json.Marshal(struct {
			plain
			InputTokens  int `json:"inputTokens"`
			OutputTokens int `json:"outputTokens"`
		}{plain(e), e.InputTokens, e.OutputTokens})
	}
	return json.Marshal(plain(e))
}
