package agent

import (
	"log/slog"
	"time"

	"tenon/agent/internal/history"
	"tenon/agent/internal/loop"
	"tenon/agent/internal/plan"
	"tenon/internal/api"
)

// Options are what an Agent needs from its caller.
type Options struct {
	// OnEvent gets each task's events in order. It may be called for several tasks at once.
	OnEvent func(Event)
	// OnIdle is told of a task's changeset after a turn that no other follows.
	OnIdle   func(changesetID string)
	Log      *slog.Logger
	Settings Settings
	// Environ has the NAME=value pairs that keys, base URLs and proxies come from. Nil means this process's.
	Environ []string
	// ConfigDir, if set, is the folder of the person's own rules, commands and skills.
	ConfigDir string
	// Registry, if set, is shared with the workspace's other Agents.
	Registry *Registry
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

// Request starts a task, or goes on with one. It has either a Prompt or a Plan.
type Request struct {
	Prompt  string
	Plan    []Step
	Mode    Mode
	Context []Selection
	// Model, if set, is used in place of the one in the settings.
	Model string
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
	// Model is the one last used, and Outcome what the evidence was as the latest turn ended.
	Model, Outcome string
	// Usage is nil until a model has reported some.
	Usage *Usage
}

type (
	// Selection is a place that the person points the model at: a Path, perhaps 1-based inclusive
	// StartLine and EndLine, and perhaps the exact Text selected within them. Or it is a name and Data.
	Selection = history.Selection
	// Step is one call of a plan. Its JSON form is { tool, arguments, description? }.
	Step = plan.Step
	// Event is one thing that happened in a task. Its JSON form is that of the notification.
	Event = api.TaskEvent
	// EventType says which fields of an Event are set.
	EventType = api.EventType
	// Status is the state of a task: running, or how its last turn ended.
	Status = api.TaskStatus
	// Usage is what a task's model calls have used.
	Usage = api.Usage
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
	EventWaiting    = api.EventWaiting
	EventWithdrawn  = api.EventWithdrawn
	EventCheck      = api.EventCheck
)

// The states of a task.
const (
	Running   = api.Running
	Completed = api.Completed
	Failed    = api.Failed
	Cancelled = api.Cancelled
	Limit     = api.Limit
)
