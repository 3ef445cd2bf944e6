package verdict

import (
	"context"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/shadowrun"
	"tenon/workspace"
)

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
		c := e.Memory.recordedAs(e.Changeset.ID(), run.ID)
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
