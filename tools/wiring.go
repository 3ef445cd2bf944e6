package tools

import (
	"context"
	"errors"
	"os"
	"slices"

	"tenon/internal/approval"
	"tenon/internal/audit"
	"tenon/internal/index"
	"tenon/internal/policy"
	"tenon/internal/redact"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow"
	"tenon/internal/shadow/overlay"
	"tenon/internal/verdict/installs"
	"tenon/tools/internal/diagnostics"
	"tenon/tools/internal/filetools"
	"tenon/tools/internal/gittool"
	"tenon/tools/internal/searchtools"
	"tenon/tools/internal/shelltools"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// Reexec must be the first call in main and in TestMain. In a helper process that Tenon started from
// its own binary, it does that helper's work and exits. Otherwise it returns at once.
func Reexec() {
	runner.Reexec()
}

// parts are what the tools share.
type parts struct {
	secrets     redact.Secrets
	audit       *audit.Log
	gate        *approval.Gate
	diagnostics diagnostics.Board
	index       *index.Index
	installs    *installs.Record
	shadows     *shadow.Shadows
	shell       *shelltools.Shell
}

// wire makes the parts and fills the registry.
func (d *Dispatcher) wire(options Options) {
	w := d.workspace
	d.audit = audit.Open(w.StateDir(), &d.secrets)
	d.gate = approval.New(approval.Options{Root: w.Root(), StateDir: w.StateDir(), Approver: options.Approver, Audit: d.audit, Secrets: &d.secrets, Log: d.log})
	d.secrets.AddEnv(os.Environ())
	d.index = index.New(w, d.log)
	d.installs = installs.Open(w.StateDir())
	d.shadows = shadow.New(shadow.Options{Workspace: w, Hidden: options.Hidden, Tracked: d.Tracked, Overlay: overlay.Backend{}, Copy: copyshadow.New, Log: d.log})
	d.shell = shelltools.New(shelltools.Deps{
		Workspace: w, Shadows: d.shadows, Gate: d.gate, Secrets: &d.secrets, Installs: d.installs,
		Settings: d.settings.Load, CheckCommand: d.CheckCommand, GitSettings: d.gitSettings, Log: d.log,
	})

	d.registry = slices.Concat(
		filetools.Tools(),

		searchtools.Tools(d.index),

		d.shell.Tools(),

		[]tool.Tool{gittool.Tool(gittool.Deps{Gate: d.gate, Secrets: &d.secrets, Repository: d.repository, Live: d.shell.Live})},

		[]tool.Tool{d.diagnostics.Tool()},
	)
}

// Configure replaces the settings. Calls that have started keep the old ones.
func (d *Dispatcher) Configure(settings Settings) {
	d.settings.Store(&settings)
	d.secrets.Add(settings.Secrets...)
	d.shadows.SetCap(settings.ShadowMB)
	d.gate.Configure(policy.Rules{Allow: settings.Allow, Ask: settings.Ask, Deny: settings.Deny})
}

// Warm starts, in the background, what makes later calls fast. It does so once, however often it is called.
func (d *Dispatcher) Warm() {
	d.index.Start()
}

// Status says how commands run and how searches are answered.
func (d *Dispatcher) Status(ctx context.Context) Status {
	choice := d.shadows.Choose(ctx, d.settings.Load().Shadow)
	return Status{Shadow: choice.Name(), ShadowReason: choice.Reason, IndexReady: d.index.Ready(), IndexDir: d.index.Dir()}
}

// Close ends every process and job. Close the workspace after it.
func (d *Dispatcher) Close() error {
	d.index.Close()
	d.shell.Close()
	return errors.Join(d.shadows.Close(), d.audit.Close())
}

// PendingInstalls lists the install commands whose packages exist only in the changeset's shadow.
func (d *Dispatcher) PendingInstalls(changeset *workspace.Changeset) []string {
	pending, err := d.installs.Pending(changeset.ID())
	if err != nil {
		d.log.Warn("the record of installs can't be read", "error", err)
	}
	return pending
}

// Release frees the shadow of a changeset that has been resolved. Its next command makes a new one.
func (d *Dispatcher) Release(changeset *workspace.Changeset) {
	d.shadows.Release(changeset.ID())
}
