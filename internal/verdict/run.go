package verdict

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"tenon/internal/finding"
	"tenon/internal/runner"
	"tenon/internal/runner/output"
	"tenon/internal/shadowrun"
	"tenon/internal/toolchain"
	"tenon/internal/verdict/report"
	"tenon/workspace"
)

const (
	// recordedBytes is how much of a run's output its check keeps, and toldBytes how much the model may be sent.
	recordedBytes = 4 << 10
	toldBytes     = 12 << 10
	// maxCrashes is how many times a run is continued past a crash.
	maxCrashes = 3
)

// Run is a run of a command, with what its output says.
type Run struct {
	*shadowrun.Result
	Report report.Report
	cell   *cell
}

// Read finds the tests and the errors in what a command printed.
func (j *Judge) Read(c *shadowrun.Command, view *workspace.View, exit runner.Exit, printed string) report.Report {
	if printed == "" && !c.IsTest {
		return report.Report{}
	}
	return report.Parse(report.Run{
		Command: c.Spelling(), Output: printed, ExitCode: exit.Code, Interrupted: !exit.Finished(),
		Root: j.Runner.Workspace.Root(), Cwd: c.Cwd, Files: toolchain.In(view),
	})
}

// inspector is called each time that a command has run. It may add to the run, and return a check to record.
type inspector func(context.Context, *Run) *workspace.Check

// run runs an approved command, and remembers it if it is a test.
func (j *Judge) run(ctx context.Context, c *shadowrun.Command, inspect inspector) (*Run, error) {
	var run *Run
	c.Inspect = func(ctx context.Context, result *shadowrun.Result) *workspace.Check {
		run = &Run{Result: result, Report: j.Read(c, result.View, result.Exit, result.Printed())}
		run.cell = j.newCell(ctx, c, run)
		return inspect(ctx, run)
	}
	if _, err := j.Runner.Run(ctx, c); err != nil {
		return nil, err
	}
	if c.Place != shadowrun.Working && c.IsTest {
		j.goPastCrashes(ctx, *c, run)
	}
	if run.cell.checkID = run.CheckID; c.IsTest && !run.Exit.Cancelled {
		j.Memory.remember(run.cell)
	}
	return run, nil
}

// goPastCrashes adds to a run's report the tests that a crash kept from running. Otherwise one test that has always
// panicked would leave every change to its package beyond comparison.
func (j *Judge) goPastCrashes(ctx context.Context, c shadowrun.Command, run *Run) {
	line := c.Spelling()
	c.Inspect, c.Output, c.NoOffers = nil, nil, true
	for range maxCrashes {
		if c.Variant = run.Report.PastCrash(line); c.Variant == "" || !run.Exit.Finished() {
			return
		}
		result, err := j.Runner.Run(ctx, &c)
		if err != nil || result.View.Saw(ctx) != run.cell.content {
			return // the report stays incomplete
		}
		whole, more := run.Report.Continued(j.Read(&c, result.View, result.Exit, result.Printed()))
		run.Report = whole
		if run.cell.setReport(whole); !more {
			return
		}
	}
}

func (j *Judge) newCell(ctx context.Context, c *shadowrun.Command, run *Run) *cell {
	made := &cell{
		command: j.Runner.Secrets.Text(c.Line), cwd: c.Cwd, network: c.Network, timeout: c.Timeout,
		ended: time.Now(), took: run.Took, place: c.Place, extra: run.Extra(),
		clean: c.Place == shadowrun.Clean || c.IsCheck && len(run.Extra()) == 0,
		exit:  run.Exit, lacked: run.Lacked, doubt: run.Doubt(),
	}
	if made.setReport(run.Report); c.Changeset != nil {
		made.changesetID = c.Changeset.ID()
	}
	if c.IsTest {
		made.setting = j.settingOf(run.View.Saw(ctx), c)
		made.altered = run.Altered()
		brief, _ := run.Report.Brief(report.Run{
			Command: c.Spelling(), Output: run.Printed(), ExitCode: made.status(), Interrupted: !run.Exit.Finished(),
		})
		// A copy, so that the rest of the output can be freed.
		made.told = strings.Clone(cmp.Or(output.Head(brief, toldBytes), output.Tail(run.Printed(), toldBytes)))
	}
	return made
}

func (j *Judge) settingOf(content string, c *shadowrun.Command) setting {
	s := setting{content: content, conditions: j.Runner.Conditions(c.Settings)}
	if c.Place != shadowrun.Baseline {
		s.installs = j.installsDigest(c.Changeset)
	}
	return s
}

// record is a run as the changeset keeps it. Found is nil for a command that is no test.
func (j *Judge) record(c *shadowrun.Command, run *Run, found *finding.Finding) *workspace.Check {
	check := &workspace.Check{
		Command: j.Runner.Secrets.Text(c.Line), Cwd: c.Cwd, ExitCode: run.cell.status(), IsTest: found != nil,
		Summary: run.Report.Summary, Output: output.Tail(run.Printed(), recordedBytes),
		Doubt: cmp.Or(run.Lacked.Doubt(), run.cell.doubt), Finding: found,
	}
	if interruption := run.cell.interruption(); check.Summary == "" && interruption != "" {
		check.Summary = capitalised(interruption)
	}
	switch {
	case check.Doubt != "" || check.ExitCode != 0:
	case run.Report.NoTests:
		check.Doubt = "it ran no tests"
	case run.Report.Failed > 0:
		check.Doubt = fmt.Sprintf("its output reports %d failed", run.Report.Failed)
	case run.Report.Piped:
		check.Doubt = hiddenByPipe
	default:
		check.Doubt = run.Altered()
	}
	for _, failure := range run.Report.Failures {
		check.Failures = append(check.Failures, workspace.Failure(failure))
	}
	return check
}
