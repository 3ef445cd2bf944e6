package tools

import (
	"context"
	"errors"
	"slices"

	"tenon/internal/approval"
	"tenon/internal/audit"
	"tenon/internal/environ"
	"tenon/internal/index"
	"tenon/internal/mcpclient"
	"tenon/internal/policy"
	"tenon/internal/redact"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/container"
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

// common is what the dispatchers of all of a project's clients share.
type common struct {
	hidden      []string
	secrets     redact.Secrets
	audit       *audit.Log
	diagnostics diagnostics.Board
	index       *index.Index
	installs    *installs.Record
	shadows     *shadow.Shadows
	shells      *shelltools.Shared
}

// parts are what one client's tools share.
type parts struct {
	*common
	attached bool // common is another dispatcher's
	gate     *approval.Gate
	shell    *shelltools.Shell
	git      gittool.Deps
	servers  mcpclient.Pool
}

func (d *Dispatcher) newCommon(hidden []string) *common {
	w := d.workspace
	c := &common{
		hidden: hidden, index: index.New(w, d.log), installs: installs.Open(w.StateDir()),
		shells: shelltools.NewShared(),
	}
	c.audit = audit.Open(w.StateDir(), &c.secrets)
	c.shadows = shadow.New(shadow.Options{
		Workspace: w, Hidden: hidden, Tracked: d.Tracked, Log: d.log,
		Overlay: overlay.Backend{}, Copy: copyshadow.New, Containers: container.New,
	})
	return c
}

// Attach makes the dispatcher of one more client, whose workspace is attached to this one's. It has its own settings,
// questions and jobs, and shares the index, the shadows and the audit log. Close it before this one.
func (d *Dispatcher) Attach(w *workspace.Workspace, approver Approver) *Dispatcher {
	client := &Dispatcher{workspace: w, log: d.log, parts: parts{common: d.common, attached: true}}
	client.settings.Store(&Settings{})
	client.wire(approver)
	return client
}

// wire makes one client's parts and fills the registry.
func (d *Dispatcher) wire(approver Approver) {
	w := d.workspace
	d.gate = approval.New(approval.Options{
		Root: w.Root(), StateDir: w.StateDir(), Approver: approver, Audit: d.audit, Secrets: &d.secrets, Log: d.log,
	})
	d.shell = shelltools.New(shelltools.Deps{
		Workspace: w, Shadows: d.shadows, Gate: d.gate, Secrets: &d.secrets, Installs: d.installs,
		Settings: d.settings.Load, Shared: d.shells, GitSettings: d.gitSettings, Log: d.log,
	})
	d.git = gittool.Deps{Gate: d.gate, Secrets: &d.secrets, Repository: d.repository, Live: d.shell.Live}

	d.registry = slices.Concat(
		filetools.Tools(),

		searchtools.Tools(d.index),

		d.shell.Tools(),

		[]tool.Tool{gittool.Tool(d.git)},

		[]tool.Tool{d.diagnostics.Tool()},
	)
}

// Configure replaces the settings. Calls that have started keep the old ones.
func (d *Dispatcher) Configure(settings Settings) {
	d.settings.Store(&settings)
	env := environ.Env(settings.Environ).List()
	d.workspace.Hide(slices.Concat(d.hidden, shadow.Credentials(env), shadow.RegistrySettings(env)))
	d.secrets.AddEnv(env)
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
	choice := d.shadows.ChooseFor(ctx, d.settings.Load().Preference())
	return Status{
		Shadow: choice.Name(), ShadowReason: choice.Reason, ShadowRefused: choice.Refusal != nil,
		IndexReady: d.index.Ready(), IndexDir: d.index.Dir(),
	}
}

// Close ends every process and job. Close the workspace after it.
func (d *Dispatcher) Close() error {
	d.servers.Close()
	if d.shell.Close(); d.attached {
		return nil
	}
	d.index.Close()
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
