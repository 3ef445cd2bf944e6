package verdict

import (
	"context"
	"slices"
	"time"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/shadowrun"
	"tenon/internal/toolchain"
	"tenon/workspace"
)

// projectCheck is the command that tests the project. Its line is "" if there is none.
type projectCheck struct {
	line string
	// chosen says that the person set it, so that nothing stands in for it.
	chosen bool
}

// projectCheck prefers what the files say without the hunks, so that a change can't pick its own check.
func (j *Judge) projectCheck(settings *shadowrun.Settings, changed *workspace.View) projectCheck {
	if settings.Check != nil {
		return projectCheck{*settings.Check, *settings.Check != ""}
	}
	env := runner.EnvironmentOf(settings.Environ, settings.PassEnv, settings.Env)
	if settings.Shadow == "container" {
		env = nil // the programs are the image's, not this machine's
	}
	check := projectCheck{line: toolchain.Detect(toolchain.In(j.Runner.Workspace.View()), env)}
	if check.line == "" {
		check.line = toolchain.Detect(toolchain.In(changed), env)
	}
	return check
}

// roleOf gives the say that a test command has. A person's or a plugin's may pass where the model's may not.
func (j *Judge) roleOf(line, cwd string, check projectCheck, byModel bool) finding.Role {
	switch {
	case policy.Parse(line).IsCheck(check.line, j.place(cwd)):
		return finding.Check
	case check.chosen || byModel && check.line != "":
		return finding.Other
	}
	return finding.StandIn
}

func (j *Judge) place(cwd string) policy.Place {
	return policy.Place{Root: j.Runner.Workspace.Root(), Cwd: cwd}
}

// choose picks the command that the request is about.
func (e *experiment) choose(ctx context.Context) (*subject, error) {
	named := func(line, cwd string) *subject {
		role := e.roleOf(line, cwd, e.check, false)
		if role == finding.Check {
			line, cwd = e.check.line, "."
		}
		return e.subject(line, cwd, role)
	}
	if e.Command != "" {
		return named(e.Command, "."), nil
	}
	runs := testRuns(ctx, e.Changeset)
	if !e.check.chosen && !e.Final {
		for _, run := range slices.Backward(runs) {
			if run.Role != finding.Other {
				return named(run.Command, run.Cwd), nil
			}
		}
	}
	if e.check.line != "" {
		return e.subject(e.check.line, ".", finding.Check), nil
	}
	// Where the person wants no check, only a test that is current is looked into.
	if run, ok := lastTest(runs); ok && (e.settings.Check == nil || !e.Final || run.Current) {
		return named(run.Command, run.Cwd), nil
	}
	// It is bound to fail, but how it fails tells the person what is missing, and keeps a script from applying.
	if named := toolchain.TestCommand(toolchain.In(e.view)); named != "" && e.settings.Check == nil {
		return e.subject(named, ".", finding.Check), nil
	}
	return nil, workspace.Errorf(workspace.InvalidArgument,
		"There is no test command: none has run, and the project's files name none. Set task.check.")
}

// lastTest is the latest run of a command other than the project's check, passing over any that couldn't run.
func lastTest(runs []finding.Run) (finding.Run, bool) {
	for _, run := range slices.Backward(runs) {
		if run.Role != finding.Check && (run.Outcome != api.OutcomeUntested || run.ExitCode == 0) {
			return run, true
		}
	}
	return finding.Run{}, false
}

// standInFor is what to judge in place of a detected check that has turned out not to run here, or nil.
func (e *experiment) standInFor(ctx context.Context, main *subject) *subject {
	if !main.detected || e.Command != "" || main.record.Outcome != api.OutcomeUntested || main.record.Withheld != "" {
		return nil
	}
	if run, ok := lastTest(testRuns(ctx, e.Changeset)); ok {
		return e.subject(run.Command, run.Cwd, finding.StandIn)
	}
	return nil
}

func checkTimeout(settings *shadowrun.Settings) time.Duration {
	if settings.CheckSeconds > 0 {
		return time.Duration(settings.CheckSeconds) * time.Second
	}
	return defaultTimeout
}
