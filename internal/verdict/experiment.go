package verdict

import (
	"cmp"
	"context"
	"strings"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/runner/output"
	"tenon/internal/shadow"
	"tenon/internal/shadowrun"
	"tenon/internal/shadowrun/blocked"
	"tenon/internal/toolchain"
	"tenon/internal/verdict/report"
	"tenon/workspace"
)

// experiment is the work on one Request.
type experiment struct {
	*Judge
	Request
	settings *shadowrun.Settings
	state    *changesetState

	check projectCheck
	// view has the chosen hunks, and base none. Each content is a digest from when the experiment began.
	view, base           *workspace.View
	content, baseContent string
}

// subject is a command under examination.
type subject struct {
	// command is the pattern of its runs.
	command  shadowrun.Command
	role     finding.Role
	detected bool
	approved bool
	change   *change // read when first needed

	// These are set by examine. run is nil if an earlier run counted.
	record finding.Run
	run    *Run
}

func (e *experiment) begin(ctx context.Context) (err error) {
	if e.view, err = e.Changeset.Subset(e.HunkIDs); err != nil {
		return err
	}
	if e.content, err = e.view.Digest(ctx); err != nil {
		return err
	}
	e.base = e.Runner.Workspace.View()
	e.check = e.projectCheck(e.settings, e.view)
	e.baseContent, err = e.base.Digest(ctx)
	return err
}

func (e *experiment) subject(line, cwd string, role finding.Role) *subject {
	return &subject{role: role, detected: role == finding.Check && !e.check.chosen, command: shadowrun.Command{
		Line: line, Cwd: cmp.Or(cwd, "."), Settings: e.settings, Timeout: checkTimeout(e.settings), TaskID: e.TaskID,
		Place: shadowrun.Clean, Mode: shadow.Check, Changeset: e.Changeset, IsTest: true, IsCheck: true,
		View: func() (*workspace.View, error) { return e.Changeset.Subset(e.HunkIDs) },
	}}
}

func (e *experiment) progress() *progress {
	if e.Progress == nil {
		return nil
	}
	return &progress{e.Progress, e.Runner.Secrets.Text}
}

// examine finds out all that it can of a command, and stores that with the changeset.
func (e *experiment) examine(ctx context.Context, s *subject) error {
	now, settled := e.earlierRun(ctx, s)
	if settled {
		return nil
	}
	for {
		if now == nil {
			if err := e.runWithChange(ctx, s); err != nil {
				return err
			}
			now = s.run.cell
		}
		if now.content != e.content { // the files changed while the person was being asked
			if s.change = nil; e.begin(context.WithoutCancel(ctx)) != nil {
				e.content = ""
			}
		}
		s.record = finding.Run{
			Finding: now.firstLook(s.role), ID: now.checkID, Cwd: now.cwd, ExitCode: now.status(), Current: true,
			Printed: output.Tail(now.told, recordedBytes),
		}
		if now.exit.Cancelled || now.content == "" || now.content != e.content {
			return nil
		}
		found, shared := e.assess(ctx, s, now)
		if ctx.Err() != nil {
			return nil
		}
		if e.Runner.Offer(ctx, &s.command, grantsFor(shared)) {
			now = nil
			continue
		}
		// After an apply, or typing, the runs without the hunks were not of the code as it was.
		if base, err := e.Runner.Workspace.View().Digest(ctx); err != nil || base != e.baseContent {
			return nil
		}
		s.record.Finding = found
		return e.Changeset.ReviseCheck(now.checkID, found)
	}
}

// earlierRun looks for a run that can stand for the first cell. It is settled if it has been compared too.
func (e *experiment) earlierRun(ctx context.Context, s *subject) (_ *cell, settled bool) {
	if !e.Final || e.HunkIDs != nil {
		return nil, false
	}
	wanted := e.settingOf(e.content, &s.command)
	for _, run := range finding.Standing(testRuns(ctx, e.Changeset)) {
		if run.Command != e.Runner.Secrets.Text(s.command.Line) || run.Cwd != s.command.Cwd || run.Role != s.role {
			continue
		}
		if run.Final && run.Conditions == wanted.conditions+wanted.installs && run.Outcome != api.OutcomeUntested {
			s.record = run
			return nil, true
		}
		c := e.Memory.latest(func(c *cell) bool { return c.changesetID == e.Changeset.ID() && c.checkID == run.ID })
		if c == nil || run.Final || c.setting != wanted {
			return nil, false
		}
		if e.counts(s, c, e.view) || c.clean && c.exit.TimedOut && e.timeoutStands(ctx, s, c) {
			s.command.Network = c.network
			return c, false
		}
	}
	return nil, false
}

// timeoutStands reports whether a run that overran the model's own limit shows enough. It does if the code as it was
// takes a fraction of that limit, or overruns one that is far longer too. Otherwise the limit was only too short.
func (e *experiment) timeoutStands(ctx context.Context, s *subject, c *cell) bool {
	if e.settings.CheckSeconds == 0 {
		s.command.Timeout = min(s.command.Timeout, 10*c.timeout)
	}
	old := e.oldCode(ctx, s, false)
	return old != nil && (old.exit.TimedOut || old.took < c.timeout/4)
}

// counts reports whether a remembered run shows as much as a new one would.
func (e *experiment) counts(s *subject, c *cell, view *workspace.View) bool {
	switch {
	case !c.clean || c.doubt != "":
		return false
	case !c.exit.Finished():
		return c.exit.TimedOut && c.timeout >= s.command.Timeout
	case c.failed() && !c.report.Complete && c.place == shadowrun.Working:
		return e.prepare(s, view, nil).Line == s.command.Line && len(c.report.Crashed) == 0
	}
	return true
}

func (e *experiment) prepare(s *subject, view *workspace.View, only []string) report.Prepared {
	return report.Prepare(report.Request{
		Command: s.command.Line, Cwd: s.command.Cwd, Files: toolchain.In(view), KeepGoing: s.detected, Only: only,
	})
}

// ownRuns lists the runs of a command that the model or a plugin has made in this changeset, latest first.
func (e *experiment) ownRuns(s *subject) []*cell {
	line := e.Runner.Secrets.Text(s.command.Line)
	return e.Memory.all(func(c *cell) bool {
		return c.changesetID == e.Changeset.ID() && c.place == shadowrun.Working && c.command == line && c.cwd == s.command.Cwd
	})
}

// approve asks once for all the runs of a command, and not at all if the person has just let it run on this content.
func (e *experiment) approve(ctx context.Context, s *subject) error {
	if s.approved {
		return nil
	}
	covered := false
	for _, c := range e.ownRuns(s) {
		covered = covered || c.content == e.content && c.ended.After(e.Since) && (c.network || !s.command.Network)
	}
	err := e.Runner.Approve(ctx, &s.command, covered)
	if workspace.KindOf(err) == workspace.Denied && e.Final { // the gate's own words are for a model that asked
		return workspace.Errorf(workspace.Denied, "Running %s was denied.", finding.Quote(s.command.Line))
	}
	if err != nil {
		return err
	}
	s.approved = true
	if e.Final && s.command.Shadow().Name() == "copy" { // copies share the machine's loopback
		e.StopJobs(ctx, e.Changeset.ID())
	}
	return e.restoreInstalls(ctx, &s.command, e.progress())
}

// runWithChange runs the first cell. A command that has had the network gets it again only if it can't do without.
func (e *experiment) runWithChange(ctx context.Context, s *subject) error {
	if err := e.approve(ctx, s); err != nil {
		return err
	}
	c := s.command
	c.Variant, c.Output = e.prepare(s, e.view, nil).Line, e.Output
	activity, title := "Running the check", "Ran the check"
	if s.role == finding.Other {
		activity, title = "Running another test in a clean shadow", "Ran another test in a clean shadow"
	}
	run, err := e.announced(ctx, &c, activity, title, func(ctx context.Context, run *Run) *workspace.Check {
		found := run.cell.firstLook(s.role)
		if s.role != finding.Other {
			e.annotate(&found, run.cell, e.changeFor(ctx, s), nil)
		}
		check := e.record(&c, run, &found)
		if check.ExitCode == 0 && s.role == finding.Other {
			check.Doubt = cmp.Or(check.Doubt, "it isn't the project's check")
		}
		if check.ExitCode == 0 && check.Doubt != "" {
			run.Note("This run doesn't count as a pass: " + check.Doubt + ".")
		}
		return check
	})
	if err != nil {
		return err
	}
	s.run = run
	if own := e.ownRuns(s); run.Lacked.Lacked != blocked.Network || c.Network || len(own) == 0 || !own[0].network {
		return nil
	}
	online := *s
	online.command.Network, online.approved = true, false
	if e.runWithChange(ctx, &online) == nil {
		*s = online
	}
	return nil
}

func (e *experiment) announced(
	ctx context.Context, c *shadowrun.Command, activity, title string, inspect func(context.Context, *Run) *workspace.Check,
) (*Run, error) {
	end := e.progress().start(c, activity, title)
	run, err := e.run(ctx, c, inspect)
	if err != nil {
		end(nil, "", err)
		return nil, err
	}
	end(run.Result, cmp.Or(run.cell.interruption(), run.Report.Summary), nil)
	return run, nil
}

// comparison describes a cell other than the first.
type comparison struct {
	activity, title string
	hunkIDs         []string // nil for the code as it was
	place           shadowrun.Place
	// only lists the files whose tests it is for, if it needn't run all.
	only []string
	// anew rules out a remembered run.
	anew bool
}

// cell runs a comparison, unless a remembered run will do. It returns nil if there is none to be had.
func (e *experiment) cell(ctx context.Context, s *subject, spec comparison) *cell {
	viewOf := func() (*workspace.View, error) {
		if spec.hunkIDs == nil {
			return e.Runner.Workspace.View(), nil
		}
		return e.Changeset.Subset(spec.hunkIDs)
	}
	view, err := viewOf()
	if err != nil {
		return nil // those hunks can't stand without the others
	}
	content, err := view.Digest(ctx)
	if err != nil {
		return nil
	}
	prepared, picked := e.prepare(s, view, spec.only), ""
	if prepared.Picked {
		picked = strings.Join(spec.only, "\x00")
	}
	c := s.command
	c.Place = spec.place
	wanted, line := e.settingOf(content, &c), e.Runner.Secrets.Text(c.Line)
	known := e.Memory.latest(func(other *cell) bool {
		return other.setting == wanted && other.command == line && other.cwd == c.Cwd && other.network == c.Network &&
			(other.picked == "" || other.picked == picked) && e.counts(s, other, view)
	})
	isRecent := known != nil && known.changesetID == e.Changeset.ID() && known.ended.After(e.Since)
	if known != nil && !spec.anew && (isRecent || known.passed()) {
		return known
	}
	if err := e.approve(ctx, s); err != nil {
		return nil
	}
	c = s.command // now with its kind of shadow
	c.Place, c.Mode, c.View, c.Variant, c.NoOffers = spec.place, shadow.Discard, viewOf, prepared.Line, true
	run, err := e.announced(ctx, &c, spec.activity, spec.title, func(_ context.Context, run *Run) *workspace.Check {
		run.cell.picked, run.cell.clean = picked, true
		return nil
	})
	if err != nil || run.Exit.Cancelled || run.cell.content != content {
		e.warn("running a comparison", err)
		return nil
	}
	return run.cell
}
