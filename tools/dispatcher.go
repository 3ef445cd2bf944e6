package tools

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"tenon/internal/audit"
	"tenon/tools/internal/gittool"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// Dispatcher is the one way to a tool: it validates a call, runs it, bounds its text and audits it.
// It is safe for concurrent use.
type Dispatcher struct {
	workspace *workspace.Workspace
	log       *slog.Logger
	settings  atomic.Pointer[Settings]
	registry  []tool.Tool
	parts
}

// New makes the dispatcher of a workspace. It starts no process and reads no file until it is used.
func New(w *workspace.Workspace, options Options) *Dispatcher {
	d := &Dispatcher{workspace: w, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler))}
	d.common = d.newCommon(options.Hidden)
	d.wire(options.Approver)
	d.Configure(options.Settings)
	return d
}

// List describes every tool, always in the same order, so that a model's prompt cache holds.
func (d *Dispatcher) List() []Spec {
	all := d.tools()
	specs := make([]Spec, len(all))
	for i, t := range all {
		specs[i] = Spec{t.Name, t.Description, t.InputSchema(), t.Effect == tool.Reads, t.Effect == tool.Stages}
	}
	return specs
}

// Call runs a tool. Whatever goes wrong, an unknown tool and a panic included, is a failed result.
func (d *Dispatcher) Call(ctx context.Context, call Call) Result {
	return d.call(ctx, call, d.run)
}

// Uncommitted returns those of the root-relative paths that differ from git's latest commit.
func (d *Dispatcher) Uncommitted(ctx context.Context, paths []string) ([]string, error) {
	tracked, untracked, err := d.repository().Uncommitted(ctx, paths)
	return append(tracked, untracked...), err
}

// Committed returns the bytes of those of the root-relative paths that git's latest commit has.
func (d *Dispatcher) Committed(ctx context.Context, paths []string) (map[string]string, error) {
	return d.repository().Committed(ctx, paths)
}

// Commit commits only the given files, and asks nothing: it is for the person's own request.
// The data of its result is the commit's short id.
func (d *Dispatcher) Commit(ctx context.Context, paths []string, message string) Result {
	call := Call{Name: "commit", Arguments: []byte(message)}
	return d.call(ctx, call, func(ctx context.Context, request *tool.Request) Result {
		return gittool.Commit(ctx, d.git, request, paths, message)
	})
}

func (d *Dispatcher) call(ctx context.Context, call Call, run func(context.Context, *tool.Request) Result) Result {
	request := &tool.Request{Call: call, Workspace: d.workspace}
	result := d.dispatch(ctx, call, func() Result { return run(ctx, request) })
	if opened := request.Opened(); opened != nil && result.Changeset != opened {
		opened.Discard()
	}
	return result
}

// Verify runs a test in the shadow with only the chosen hunks there.
func (d *Dispatcher) Verify(ctx context.Context, verification Verification) Result {
	call := Call{Name: "verify", Arguments: []byte(verification.Command), Changeset: verification.Changeset,
		TaskID: verification.TaskID}
	return d.dispatch(ctx, call, func() Result { return d.shell.Verify(ctx, verification) })
}

func (d *Dispatcher) run(ctx context.Context, request *tool.Request) Result {
	all := d.tools()
	i := slices.IndexFunc(all, func(t tool.Tool) bool { return t.Name == request.Name })
	switch {
	case i < 0:
		return tool.Failf(workspace.InvalidArgument, "There is no tool named %.60q. The tools are: %s.", request.Name,
			d.names())
	case request.ReadOnly && all[i].Effect == tool.Stages:
		return tool.Failf(workspace.Denied, "%s changes files, and this task may only look. Describe the change in your answer instead.", request.Name)
	case all[i].Effect == tool.Reads:
		return d.read(ctx, all[i], request)
	}
	if err := refuseRedactions(&d.secrets, request); err != nil {
		return tool.Fail(err)
	}
	return all[i].Run(ctx, request)
}

func (d *Dispatcher) names() string {
	var names []string
	for _, t := range d.tools() {
		names = append(names, t.Name)
	}
	return strings.Join(names, ", ")
}

// dispatch does what every call has in common around its work.
func (d *Dispatcher) dispatch(ctx context.Context, call Call, work func() Result) (result Result) {
	began := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			d.log.Error("a tool panicked", "tool", call.Name, "cause", cause, "stack", string(debug.Stack()))
			result = tool.Failf(workspace.Failed,
				"%s hit a fault in Tenon itself (%v). Try another way; the server's log has the details.", call.Name, cause)
		}
		result.Text = tool.Bound(result.Text)
		d.record(call, result, time.Since(began))
	}()
	if err := ctx.Err(); err != nil {
		return tool.Fail(fmt.Errorf("%s was not started: %w", call.Name, err))
	}
	if call.Changeset != nil {
		call.Changeset.UseFrom(d.workspace)
	}
	return work()
}

func (d *Dispatcher) record(call Call, result Result, took time.Duration) {
	entry := audit.Entry{
		Event: "call", TaskID: call.TaskID, Tool: call.Name, Input: string(call.Arguments),
		Outcome: "ok", DurationMS: took.Milliseconds(),
	}
	if changeset := cmp.Or(result.Changeset, call.Changeset); changeset != nil {
		entry.ChangesetID = changeset.ID()
	}
	if !result.OK() {
		entry.Outcome = string(result.Kind)
		entry.Detail, _, _ = strings.Cut(result.Text, "\n")
	}
	d.Audit(entry)
}

// Audit adds an entry to the audit log. Calls and approvals are there already; this is for applies and the like.
func (d *Dispatcher) Audit(entry AuditEntry) {
	if err := d.audit.Record(entry); err != nil {
		d.log.Warn("the audit log can't be written", "error", err)
	}
}

// AuditLog returns the latest entries, oldest first (all with limit 0), and describes the records that it can't read.
func (d *Dispatcher) AuditLog(limit int) (entries []AuditEntry, problems []string, err error) {
	return audit.Read(d.workspace.StateDir(), limit)
}

// Ask puts a question to the person and reports whether they said yes. No answer is a no.
func (d *Dispatcher) Ask(ctx context.Context, question Question) bool {
	return d.gate.Ask(ctx, question).Yes()
}

// Redact hides the secrets that Tenon knows, for text that is about to be stored or shown.
func (d *Dispatcher) Redact(text string) string {
	return d.secrets.Text(text)
}

// SetDiagnostics replaces what the editor reports for a root-relative path.
func (d *Dispatcher) SetDiagnostics(path string, diagnostics []Diagnostic) {
	d.diagnostics.Set(path, diagnostics)
}

// Diagnostics lists what the editor reports for a root-relative file or folder.
func (d *Dispatcher) Diagnostics(path string) []Diagnostic {
	return d.diagnostics.Under(path)
}
