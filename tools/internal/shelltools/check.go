package shelltools

import (
	"cmp"

	"tenon/internal/policy"
	"tenon/internal/runner/output"
	"tenon/internal/shadow"
	"tenon/internal/toolchain"
	"tenon/internal/verdict/report"
	"tenon/workspace"
)

// checkOutputBytes is how much of a run's output its check keeps.
const checkOutputBytes = 4 << 10

func (c *command) check(a *attempt) workspace.Check {
	check := workspace.Check{
		Command: c.Secrets.Text(c.line), Cwd: c.cwd, ExitCode: a.status(), IsTest: c.isTest(a.view),
		Summary: cmp.Or(a.report.Summary, c.interruption(a.exit)), Output: output.Tail(a.printed.both(), checkOutputBytes),
		Doubt: cmp.Or(a.lacked.Doubt(), a.doubt()),
	}
	for _, failure := range a.report.Failures {
		check.Failures = append(check.Failures, workspace.Failure(failure))
	}
	return check
}

func (c *command) isTest(view *workspace.View) bool {
	return c.isVerification || c.parsed.IsTest(c.CheckCommand(view), policy.Place{Root: c.Workspace.Root(), Cwd: c.cwd})
}

// doubt says why an attempt's success would prove nothing about its view.
func (a *attempt) doubt() string {
	switch {
	case a.outcome.Doubt != "":
		return a.outcome.Doubt
	case a.status() != 0:
		return ""
	case a.report.NoTests:
		return "it ran no tests"
	case len(a.outcome.AboveRoot) > 0:
		return "it changed files above the workspace's root, which can't be applied"
	case a.inputs.Mode == shadow.Discard && len(a.changed(false)) > 0:
		return "it changed the files that it was testing"
	}
	return ""
}

func (c *command) readReport(view *workspace.View, printed printed) report.Report {
	if printed.stdout == "" && printed.stderr == "" {
		return report.Report{}
	}
	return report.Parse(report.Run{Command: c.line, Output: printed.both(), Root: c.Workspace.Root(), Cwd: c.cwd, Files: toolchain.In(view)})
}
