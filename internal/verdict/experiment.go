package verdict

import (
	"cmp"
	"context"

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
	// toTheEnd has its comparisons go on past a failure that ends the command itself.
	toTheEnd bool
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
		s.toTheEnd = false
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

func (e *experiment) prepare(s *subject, view *workspace.View, only []string) report.Prepared {
	return report.Prepare(report.Request{
		Command: s.command.Line, Cwd: s.command.Cwd, Files: toolchain.In(view), Only: only,
		KeepGoing: s.detected, ToTheEnd: s.toTheEnd,
	})
}

// ownRuns lists the runs of a command that the model or a plugin has made in this changeset, latest first.
func (e *experiment) ownRuns(s *subject) []*cell {
	line := e.Runner.Secrets.Text(s.command.Line)
	return e.Memory.all(func(c *cell) bool {
		return c.changesetID == e.Changeset.ID() && c.place == shadowrun.Working && c.command == line &&
			c.cwd == s.command.Cwd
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
	ctx context.Context, c *shadowrun.Command, activity, title string, inspect inspector,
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
