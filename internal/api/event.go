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
	// EventWaiting is a prompt sent during a turn. An EventPrompt or an EventWithdrawn with its id follows.
	EventWaiting   EventType = "waiting"
	EventWithdrawn EventType = "withdrawn"
	// EventCheck is the start, some output or the end of a run that Tenon makes itself.
	EventCheck EventType = "check"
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

	Delta        string          `json:"delta,omitempty" on:"text,thinking,toolOutput,check?"`
	CallID       string          `json:"callId,omitempty" on:"toolCall,toolOutput,toolResult,check"`
	Name         string          `json:"name,omitempty" on:"toolCall"`
	Arguments    json.RawMessage `json:"arguments,omitempty" on:"toolCall"`
	OK           bool            `json:"ok,omitempty" on:"toolResult,check?"`
	Text         string          `json:"text,omitempty" on:"prompt,waiting,toolResult,check?"`
	Kind         string          `json:"kind,omitempty" on:"toolResult?"`
	InputTokens  int             `json:"inputTokens,omitempty" on:"usage"`
	OutputTokens int             `json:"outputTokens,omitempty" on:"usage"`
	CachedTokens int             `json:"cachedTokens,omitempty" on:"usage?"`
	Status       TaskStatus      `json:"status,omitempty" on:"done,check?"`
	Message      string          `json:"message,omitempty" on:"notice,done"`
	Turn         int             `json:"turn,omitempty" on:"prompt,done"`
	Tested       string          `json:"tested,omitempty" on:"done" enum:"passed,failed,stale,untested"`

	PromptID string `json:"promptId,omitempty" on:"prompt?,waiting,withdrawn"`
	Mode     Mode   `json:"mode,omitempty" on:"prompt?"`
	Model    string `json:"model,omitempty" on:"prompt?"`
	// Paths are the files that a call names, or that are attached to a prompt. Those in the project are relative.
	Paths []string `json:"paths,omitempty" on:"prompt?,waiting?,toolCall?"`

	// Title says in plain words what was done, as "Edited cart.py". That of a result replaces that of its call.
	Title string `json:"title,omitempty" on:"toolCall,toolResult?,check?"`
	// Activity is the title while the work goes on, as "Editing cart.py".
	Activity string `json:"activity,omitempty" on:"toolCall,check?"`
	// Summary is a result in a few words, as "3 matches".
	Summary string `json:"summary,omitempty" on:"toolResult?"`
	// Detail is the part of a result that is of use to a person.
	Detail  string `json:"detail,omitempty" on:"toolResult?"`
	Command string `json:"command,omitempty" on:"check?"`

	// Cost is that of one model call in US dollars, where the price is known.
	Cost  float64 `json:"cost,omitempty" on:"usage?"`
	Total *Usage  `json:"total,omitzero" on:"usage?"`

	Outcome string `json:"outcome,omitempty" on:"done?" enum:"passed,no_new_failures,broken,failing,untested,stale"`
	// Remark is Message without what the changeset's evidence says, for a client that shows that beside it.
	Remark string `json:"remark,omitempty" on:"done?"`
	// Fix names what the person can change to get past a failure, and Advice is the part of Message that says how.
	Fix    string `json:"fix,omitempty" on:"done?" enum:"key,model"`
	Advice string `json:"advice,omitempty" on:"done?"`
}

// Usage is what all of a task's model calls have used, those of rewound turns included.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	CachedTokens int `json:"cachedTokens"`
	// Cost is in US dollars, for the calls whose price is known.
	Cost float64 `json:"cost,omitzero"`
	// ContextTokens is how much of the model's Window the conversation fills.
	ContextTokens int `json:"contextTokens"`
	Window        int `json:"window"`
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
	case EventDone:
		return json.Marshal(struct {
			plain
			Message string `json:"message"`
		}{plain(e), e.Message})
	case EventUsage:
		return json.Marshal(struct {
			plain
			InputTokens  int `json:"inputTokens"`
			OutputTokens int `json:"outputTokens"`
		}{plain(e), e.InputTokens, e.OutputTokens})
	}
	return json.Marshal(plain(e))
}
