package verdict

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/lazy"
	"tenon/internal/policy"
	"tenon/internal/shadow"
	"tenon/internal/shadowrun"
	"tenon/internal/toolchain"
	"tenon/internal/words"
	"tenon/workspace"
)

// observer follows a command that a model, a plan or a plugin runs.
type observer struct {
	*Judge
	command *shadowrun.Command
	byModel bool
	check   projectCheck
	role    finding.Role // "" for a command that is no test
}

// compound matches a line that does more than run one program.
var compound = lazy.Regexp("[;|\n`]|&&|\\$\\(|>\\s*[^&\\s]")

// Classify sets what a command's shadow needs to know of it.
func (j *Judge) Classify(c *shadowrun.Command) error {
	_, err := j.observe(c, false)
	return err
}

func (j *Judge) observe(c *shadowrun.Command, byModel bool) (*observer, error) {
	o, line := &observer{Judge: j, command: c, byModel: byModel}, policy.Parse(c.Line)
	mayTest := !line.ReadOnly() && (toolchain.MayRunDetected(c.Line) || line.IsTest("", j.place(c.Cwd)))
	if c.Settings.Check == nil && !mayTest {
		return o, nil
	}
	view, err := c.View()
	if err != nil {
		return nil, err
	}
	o.check = j.projectCheck(c.Settings, view)
	if c.IsTest = line.IsTest(o.check.line, j.place(c.Cwd)); c.IsTest {
		o.role = j.roleOf(c.Line, c.Cwd, o.check, byModel)
		c.IsCheck = o.role == finding.Check || o.role == finding.StandIn && !compound().MatchString(c.Line)
	}
	return o, nil
}

// Run runs a command that has been approved, and records it with what it shows by itself. It compares nothing.
func (j *Judge) Run(ctx context.Context, c *shadowrun.Command, byModel bool) (*Run, error) {
	o, err := j.observe(c, byModel)
	if err != nil {
		return nil, err
	}
	if c.Mode == shadow.Capture {
		c.Install = j.soleInstall(c)
	}
	run, err := j.run(ctx, c, o.inspect)
	if err == nil && c.IsTest && run.CheckID != "" && !run.cell.failed() {
		run.Note(standingFailures(ctx, c.Changeset)...)
	}
	return run, err
}

func (o *observer) inspect(ctx context.Context, run *Run) *workspace.Check {
	c := o.command
	if run.cell.byModel = o.byModel; o.role == finding.Check {
		run.cell.command, run.cell.cwd = o.Runner.Secrets.Text(o.check.line), "."
	}
	if c.Changeset == nil || run.Exit.Cancelled {
		return nil
	}
	if o.byModel {
		o.Memory.hear(c.Changeset.ID(), namesOf(listed(run.Report.Failing()))...)
	}
	if c.Place == shadowrun.Baseline {
		return nil
	}
	if c.Mode == shadow.Capture && o.recordInstalls(ctx, c, run) {
		run.cell.installs = o.installsDigest(c.Changeset)
	}
	if !c.IsTest {
		return o.recordOther(run)
	}
	found, doubt := o.firstLook(ctx, run)
	found.Committed = run.Committed()
	check := o.record(c, run, &found)
	check.Doubt = cmp.Or(check.Doubt, doubt)
	if doubt = check.Doubt; len(run.Staged) > 0 {
		doubt = cmp.Or(doubt, "it changed files, so it didn't see them as they are now")
	}
	if check.ExitCode == 0 && doubt != "" {
		run.Note("This run doesn't count as a pass: " + doubt + "." + o.whatCounts(found))
	}
	return check
}

func (o *observer) recordOther(run *Run) *workspace.Check {
	namesCheck := o.check.line != "" && strings.HasPrefix(o.command.Line, o.check.line)
	if o.byModel && (run.cell.ran() > 0 || namesCheck) {
		run.Note("This run doesn't count as a test: its exit status needn't be that of the tests, " +
			"as after a pipe, `;` or `|| true`, or in a script that Tenon doesn't know.")
	}
	check := o.record(o.command, run, nil)
	if run.Committed() {
		check.Finding = &finding.Finding{Committed: true}
	}
	return check
}

// whatCounts tells a model whose pass doesn't count what will.
func (o *observer) whatCounts(found finding.Finding) string {
	if !o.byModel || o.check.line == "" || found.Failed() {
		return ""
	}
	return fmt.Sprintf(" When you finish, Tenon runs %s on only what an apply would leave.",
		finding.Quote(o.check.line))
}

// firstLook also says why a pass doesn't count, if it doesn't.
func (o *observer) firstLook(ctx context.Context, run *Run) (found finding.Finding, doubt string) {
	seen, role := run.cell, o.role
	if again, asRole := o.repeatClean(ctx, run); again != nil {
		seen, role = again, asRole
	}
	found = seen.firstLook(role)
	switch {
	case seen != run.cell && seen.doubt != "":
		return found, seen.doubt
	case seen != run.cell && !seen.passed():
		doubt = "it doesn't pass in a clean shadow"
		found.Warnings = append(found.Warnings, leftBehind(run.cell.extra))
		run.Note(fmt.Sprintf("In a clean shadow, %s ends like this:\n%s", finding.Quote(seen.command),
			lastLines(seen.told, 20)))
		if role == finding.StandIn {
			found.Outcome, found.Cause, found.NewFailures, found.CheckFailed = api.OutcomeUntested, doubt, nil, false
		}
	case found.Outcome != api.OutcomePassed:
	case role == finding.Other:
		return found, "it isn't the project's check"
	case !seen.clean:
		doubt = "the shadow may hold more than an apply would leave"
		if len(seen.extra) > 0 {
			doubt = "the shadow holds more than an apply would leave (" + words.Some(seen.extra, 3) + ")"
		}
		found.Outcome, found.Cause = api.OutcomeUntested, "it has yet to run in a clean shadow"
		return found, doubt
	}
	if role != finding.Other && len(run.Staged) == 0 {
		change := readChange(ctx, o.command.Changeset, nil, run.View, o.Runner.Workspace.View(), seen.command)
		o.annotate(&found, seen, change, o.knownOld(ctx, o.command, seen))
	}
	return found, doubt
}

// repeatClean runs again, in the clean shadow, a pass that leftovers may have helped. The model's is left to the end
// of its turn, but a plugin or a plan has no such end. It returns nil if there is no need, or no way.
func (o *observer) repeatClean(ctx context.Context, run *Run) (*cell, finding.Role) {
	again, role := *o.command, o.role
	isStep := func(step string) bool { return strings.TrimSpace(step) == o.check.line }
	if role == finding.Check || again.Cwd == "." && slices.ContainsFunc(strings.Split(again.Line, "&&"), isStep) {
		again.Line, again.Cwd, role = o.check.line, ".", finding.Check
	}
	if o.byModel || role == finding.Other || !run.cell.passed() || run.cell.clean || run.cell.content == "" {
		return nil, ""
	}
	again.Place, again.Mode, again.IsCheck = shadowrun.Clean, shadow.Check, true
	again.Install, again.Output, again.NoOffers = "", nil, true
	if err := o.restoreInstalls(ctx, &again, nil); err != nil {
		run.Note(err.Error())
		return nil, ""
	}
	repeated, err := o.run(ctx, &again, recordNothing)
	if err != nil || repeated.Exit.Cancelled || repeated.cell.content != run.cell.content {
		o.warn("repeating a test in the clean shadow", err)
		return nil, ""
	}
	return repeated.cell, role
}

func recordNothing(context.Context, *Run) *workspace.Check { return nil }

// standingFailures keeps a pass of one command from suggesting that another's failure has gone.
func standingFailures(ctx context.Context, changeset *workspace.Changeset) (notes []string) {
	for _, run := range finding.Standing(testRuns(ctx, changeset)) {
		if !run.Failed() || run.Outcome == api.OutcomeNoNewFailures || run.ExitCode == 0 {
			continue
		}
		which := ""
		if len(run.NewFailures) > 0 {
			which = " (" + finding.Names(run.NewFailures) + ")"
		}
		notes = append(notes, fmt.Sprintf("%s failed on these same files%s, and that failure still stands.",
			finding.Quote(run.Command), which))
	}
	return notes
}
