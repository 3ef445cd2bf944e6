package shadow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"tenon/internal/runner"
)

// leasedRun adds to a backend's run the rules that hold in every kind of shadow.
type leasedRun struct {
	Run
	lease *Lease
	// inputs are those that the backend got. view is the changeset's files, and shown those with git's reverts.
	inputs      *RunInputs
	view, shown *fileSet

	extra         []string
	besideJob     bool
	jobListened   bool // a job was listening on a port of the machine when the run began
	installsAlone bool // the shadow held no output before this install
	shared        bool // shareDownloads has run
	git           *gitTrace
}

// Prepare brings the shadow into line with a run's inputs, for one command.
func (l *Lease) Prepare(ctx context.Context, given *RunInputs) (_ Run, err error) {
	if err := given.checkOwn(); err != nil {
		return nil, err
	}
	inputs, owner := *given, l.owner()
	r := &leasedRun{lease: l, inputs: &inputs, view: newFileSet(given.Files, given.Overrides)}
	if inputs.Began, err = fileClock(l.Dir); err != nil {
		return nil, err
	}
	if inputs.Installed = l.shadows.layerOf(owner); l.baselineOf != "" {
		inputs.Installed = l.shadows.layerOf(l.baselineOf).WithoutInstalls()
	}
	inputs.Overrides = l.history.withReverts(r.view, inputs.Layout)
	r.shown = newFileSet(inputs.Files, inputs.Overrides)
	r.besideJob, _ = l.shadows.jobsOf(owner)
	if l.slot.isClean {
		r.jobListened = l.shadows.jobMayListen(ctx, owner)
		r.prepareClean()
	} else {
		r.prepareShared()
	}
	if r.Run, err = l.Shadow.Prepare(ctx, &inputs); err != nil {
		return nil, err
	}
	if l.last = nil; inputs.Mode == Job {
		l.shadows.startJob(ctx, l.slot)
	}
	return r, nil
}

// prepareClean drops the output that the run must not rely on.
func (r *leasedRun) prepareClean() {
	r.installsAlone = r.inputs.IsInstall
	history := r.lease.history
	failedInstall := !history.uncheckedSince.IsZero() // an install that worked was saved, and its output dropped
	if r.inputs.IsInstall || failedInstall || r.inputs.Mode == Check && r.outputMayBeStale() {
		r.lease.dropOutput()
	}
	if r.inputs.IsInstall {
		history.noteCommand(r.inputs.Began)
	} else if r.inputs.Mode == Check {
		history.noteCheck(r.shown)
	}
}

// prepareShared works out how the shadow in which anyone's commands run differs from a clean one.
func (r *leasedRun) prepareShared() {
	history := r.lease.history
	if r.inputs.IsCheck {
		if r.outputMayBeStale() {
			history.noteCommand(time.Unix(0, 0))
		}
		r.extra = append(history.findExtra(r.lease.Shadow), slices.Sorted(maps.Keys(history.reverts))...)
		if r.besideJob {
			r.extra = append(r.extra, "a background job")
		}
	}
	r.installsAlone = r.inputs.IsInstall && r.inputs.Mode == Capture && !r.besideJob && len(history.reverts) == 0 &&
		len(history.extra) == 0 && !r.lease.holdsOutput()
	if !r.inputs.IsCheck || r.besideJob {
		history.noteCommand(r.inputs.Began)
	}
}

// outputMayBeStale records a check, and reports whether earlier ones left output that was made from other source. The
// person's tree won't have it, and make, for one, rebuilds only what it was told depends on a change.
func (r *leasedRun) outputMayBeStale() bool {
	return r.lease.history.noteCheck(r.shown) && !onlyCaches(r.lease.Shadow.Leftovers(time.Time{}))
}

func (l *Lease) dropOutput() {
	l.Shadow.DropOutput()
	l.history.checked, l.history.uncheckedSince = nil, time.Time{}
}

func (r *leasedRun) Start(ctx context.Context, command runner.Command) (*runner.Process, error) {
	if r.inputs.Mode == Capture {
		r.git = traceGit(&command, r.Places())
	}
	return r.Run.Start(ctx, command)
}

func (r *leasedRun) Finish(ctx context.Context) (Outcome, error) {
	git := r.git.read()
	outcome, err := r.Run.Finish(ctx)
	if r.lease.last = r; r.inputs.Mode == Job {
		r.lease.shadows.endJob(r.lease.slot)
	}
	if err != nil {
		return outcome, err
	}
	r.shareDownloads()
	outcome.Extra = r.extra
	if r.lease.slot.isClean && !outcome.Offline &&
		(r.jobListened || r.lease.shadows.jobMayListen(ctx, r.lease.owner())) {
		outcome.Doubt = cmp.Or(outcome.Doubt, "it could reach a background job, which your own tree won't have")
	}
	if r.inputs.Mode == Job {
		return outcome, nil
	}
	r.settleGit(ctx, git, &outcome)
	if r.inputs.Mode == Capture {
		r.settleMoves(&outcome)
	}
	return outcome, nil
}
