package tools

import (
	"context"
	"errors"
	"os"
	"slices"

	"tenon/tools/internal/approval"
	"tenon/tools/internal/audit"
	"tenon/tools/internal/diagnostics"
	"tenon/tools/internal/filetools"
	"tenon/tools/internal/gittool"
	"tenon/tools/internal/policy"
	"tenon/tools/internal/redact"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

var errUnwired = errors.New("not built yet")

// Reexec must be the first call in main and in TestMain. In a helper process that Tenon started from
// its own binary, it does that helper's work and exits. Otherwise it returns at once.
func Reexec() {
}

// parts are what the tools share.
type parts struct {
	secrets     redact.Secrets
	audit       *audit.Log
	gate        *approval.Gate
	diagnostics diagnostics.Board
}

// wire makes the parts and fills the registry.
func (d *Dispatcher) wire(options Options) {
	w := d.workspace
	d.audit = audit.Open(w.StateDir(), &d.secrets)
	d.gate = approval.New(approval.Options{Root: w.Root(), StateDir: w.StateDir(), Approver: options.Approver, Audit: d.audit, Secrets: &d.secrets, Log: d.log})
	d.secrets.AddEnv(os.Environ())

	d.registry = slices.Concat(
		filetools.Tools(),

		// search tools

		// shell tools

		[]tool.Tool{gittool.Tool(gittool.Deps{Gate: d.gate, Secrets: &d.secrets, Repository: d.repository, Live: unwiredLive})},

		[]tool.Tool{d.diagnostics.Tool()},
	)
}

// Configure replaces the settings. Calls that have started keep the old ones.
func (d *Dispatcher) Configure(settings Settings) {
	d.settings.Store(&settings)
	d.secrets.Add(settings.Secrets...)
	d.gate.Configure(policy.Rules{Allow: settings.Allow, Ask: settings.Ask, Deny: settings.Deny})
}

// Warm starts, in the background, what makes later calls fast. It does so once, however often it is called.
func (d *Dispatcher) Warm() {
}

// Status says how commands run and how searches are answered.
func (d *Dispatcher) Status(ctx context.Context) Status {
	return Status{Shadow: "copy"}
}

// Close ends every process and job. Close the workspace after it.
func (d *Dispatcher) Close() error {
	return d.audit.Close()
}

func (d *Dispatcher) verify(ctx context.Context, verification Verification) Result {
	return tool.Fail(errUnwired)
}

// PendingInstalls lists the install commands whose packages exist only in the changeset's shadow.
func (d *Dispatcher) PendingInstalls(changeset *workspace.Changeset) []string {
	return nil
}

// Release frees the shadow of a changeset that has been resolved. Its next command makes a new one.
func (d *Dispatcher) Release(changeset *workspace.Changeset) {
}

func unwiredLive(context.Context, *tool.Request, string, ...string) tool.Result {
	return tool.Fail(errUnwired)
}
