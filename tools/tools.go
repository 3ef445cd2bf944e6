// Package tools is everything that a model, a plan, an editor or the terminal can do to a workspace,
// behind one dispatcher.
package tools

import (
	"encoding/json"
	"log/slog"

	"tenon/internal/approval"
	"tenon/internal/audit"
	"tenon/tools/internal/diagnostics"
	"tenon/tools/internal/seen"
	"tenon/tools/internal/tool"
)

type (
	// Call is one use of a tool.
	Call = tool.Call
	// Result is the answer to a Call.
	Result = tool.Result
	// Seen records the lines that one task's model has been shown.
	Seen = seen.Record
	// Settings are the person's choices about commands.
	Settings = tool.Settings
	// Limits bound one command.
	Limits = tool.Limits
	// Diagnostic is one problem that the editor shows.
	Diagnostic = diagnostics.Diagnostic
	// AuditEntry is one record of the audit log.
	AuditEntry = audit.Entry

	// Approver puts a question to the person.
	Approver = approval.Approver
	// Question is what the person is asked.
	Question = approval.Question
	// Decision is their answer: "once", "always" or "deny".
	Decision = approval.Decision
)

// The kinds of Question that a task asks.
const (
	PlanQuestion     = approval.Plan
	ContinueQuestion = approval.Continue
)

// Options are fixed for the life of a Dispatcher, except Settings. All are optional.
type Options struct {
	// Approver answers questions. Without one, every answer is no.
	Approver Approver
	// Hidden lists Tenon's own folders, such as those of its settings and state, which no command may see.
	Hidden   []string
	Log      *slog.Logger
	Settings Settings
}

// Spec describes a tool to a model or a plugin.
type Spec struct {
	Name        string
	Description string
	InputSchema json.RawMessage
	// Reads is set for a tool that changes nothing, whose calls may run in parallel.
	Reads bool
	// Stages is set for a tool that a read-only call can't use.
	Stages bool
}

// Status says how commands run and how searches are answered.
type Status struct {
	// Shadow is "overlay", "copy" or "container". ShadowReason says why it is not the overlay, and how to get that.
	Shadow, ShadowReason string
	// ShadowRefused says that no command can run, for that reason.
	ShadowRefused bool
	IndexReady    bool
	IndexDir      string
}

// Verification asks for a test of some of a changeset's hunks.
type Verification = tool.Verification

// Fail is the result of a call or a changeset action that ended with err.
func Fail(err error) Result {
	return tool.Fail(err)
}
