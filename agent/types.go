package agent

import (
	"log/slog"
	"time"

	"tenon/agent/internal/history"
	"tenon/agent/internal/loop"
	"tenon/agent/internal/plan"
	"tenon/internal/api"
)

// Options are what an Agent needs from the room above.
type Options struct {
	// OnEvent gets each task's events in order. It may be called for several tasks at once.
	OnEvent  func(Event)
	Log      *slog.Logger
	Settings Settings
}

// Settings choose the model and bound a turn. The zero value takes the provider from the keys in the environment.
type Settings struct {
	// Provider is "anthropic", "openai" (any chat-completions server) or empty.
	Provider string
	// API is "responses" or "chat" for the provider "openai", or empty to choose by the server.
	API   string
	Model string
	// Effort is how hard the model reasons, in a word that the provider takes, or empty for its default.
	Effort  string
	BaseURL string
	// APIKeyEnv names the variable that holds the key.
	APIKeyEnv string
	// ContextTokens is the size of the model's window, and MaxOutputTokens the most that one reply may hold.
	ContextTokens, MaxOutputTokens int
	// StallTimeout is how long a model may stay silent before its request is made again.
	StallTimeout time.Duration
	// MaxSteps is the most model calls in a turn.
	MaxSteps int
}

// Mode says what a task's model may do.
type Mode string

// The modes. The empty one means ModeEdit.
const (
	// ModeEdit stages edits and tests them.
	ModeEdit Mode = loop.Edit
	// ModeAsk stages nothing and runs nothing live.
	ModeAsk Mode = loop.Ask
	// ModePlan looks, proposes steps, and acts once they are approved.
	ModePlan Mode = loop.Plan
)

// Request starts a task. It has either a Prompt or a Plan.
type Request struct {
	Prompt  string
	Plan    []Step
	Mode    Mode
	Context []Selection
}

// Summary describes a task without its events.
type Summary struct {
	ID          string
	ChangesetID string
	Title       string
	Status      Status
	Mode        Mode
	// Turns counts the turns so far, a running one included.
	Turns   int
	Updated time.Time
}

type (
	// Selection is a place that the person points the model at: a Path, perhaps 1-based inclusive
	// StartLine and EndLine, and perhaps the exact Text selected within them.
	Selection = history.Selection
	// Step is one call of a plan. Its JSON form is { tool, arguments, description? }.
	Step = plan.Step
	// Event is one thing that happened in a task. Its JSON form is that of the notification.
	Event = api.TaskEvent
	// EventType says which fields of an Event are set.
	EventType = api.EventType
	// Status is the state of a task: running, or how its last turn ended.
	Status = api.TaskStatus
)

// The types of event.
const (
	EventPrompt     = api.EventPrompt
	EventText       = api.EventText
	EventThinking   = api.EventThinking
	EventToolCall   = api.EventToolCall
	EventToolOutput = api.EventToolOutput
	EventToolResult = api.EventToolResult
	EventUsage      = api.EventUsage
	EventNotice     = api.EventNotice
	EventDone       = api.EventDone
)

// The states of a task.
const (
	Running   = api.Running
	Completed = api.Completed
	Failed    = api.Failed
	Cancelled = api.Cancelled
	Limit     = api.Limit
)
