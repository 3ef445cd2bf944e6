package tool

import (
	"encoding/json"

	"tenon/internal/verdict"
	"tenon/tools/internal/seen"
	"tenon/workspace"
)

// Call is one use of a tool, by a model, a plan, an editor or the terminal.
type Call struct {
	Name      string
	Arguments json.RawMessage
	// Changeset holds the staged edits that the call sees and adds to. With nil, a call that stages opens one.
	Changeset *workspace.Changeset
	// TaskID names the task that made the call, if one did.
	TaskID string
	// ReadOnly forbids staging and live runs. Commands still run in the shadow, and what they write is dropped.
	ReadOnly bool
	// Approved says that the person has accepted this very call as a step of a plan, so it needn't ask again.
	// What policy denies stays denied, and what always asks still asks.
	Approved bool
	// Seen, if set, records the lines that a model has been shown, so that it can't overwrite any others.
	Seen *seen.Record
	// Output, if set, gets a command's output as it comes.
	Output func(delta string)
}

// Request is a call as its tool gets it.
type Request struct {
	Call
	Workspace *workspace.Workspace

	opened *workspace.Changeset
}

// IsByModel reports whether a model made the call, in a task or through another agent.
func (r *Request) IsByModel() bool {
	return r.Seen != nil || r.TaskID != ""
}

// View is a snapshot of the files as this call sees them.
func (r *Request) View() *workspace.View {
	if r.Changeset != nil {
		return r.Changeset.View()
	}
	return r.Workspace.View()
}

// Open returns the call's changeset, or opens one with the given title if it came with none.
// One opened here is thrown away unless the tool returns it in Result.Changeset.
func (r *Request) Open(title string) *workspace.Changeset {
	if r.Changeset == nil {
		r.opened = r.Workspace.NewChangeset(title)
		r.Changeset = r.opened
	}
	return r.Changeset
}

// Opened is the changeset that Open made, or nil.
func (r *Request) Opened() *workspace.Changeset {
	return r.opened
}

// Verification asks for the verdict on some of a changeset's hunks.
type Verification = verdict.Request
