package loop

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/tools"
	"tenon/workspace"
)

// checkMemory is what a task keeps of its checks between turns.
type checkMemory struct {
	// remark is what the last turn had to say beyond its evidence, such as that a commit was only in the shadow.
	remark string
	// lastTurn is when the previous turn ended, and lastCheck the latest check that it saw.
	lastTurn  time.Time
	lastCheck string
}

// test has the pending hunks judged. It returns what the model should be sent back with, or "".
func (t *turn) test(ctx context.Context) (news string) {
	t.untested = ""
	if summary := t.Changeset.Summary(ctx); t.Mode == Ask || summary.Hunks == summary.Conflicts {
		return ""
	}
	since := t.Memory.checked.lastTurn
	if since.IsZero() {
		since = time.Unix(0, 0) // all that the changeset has run is of this turn
	}
	result := t.Tools.Verify(ctx, tools.Verification{
		Changeset: t.Changeset, TaskID: t.ID, Final: true, Since: since, Progress: t.Emit,
		Tell: func(text string) { news = clip(text, t.window.share(4)) },
	})
	if result.Data == nil && ctx.Err() == nil {
		_, first := utf8.DecodeRuneInString(result.Text)
		t.untested = t.Tools.Redact(strings.ToLower(result.Text[:first]) + result.Text[first:])
	}
	return news
}

// verdict returns the changeset's verdict, and the text that ends the turn's message: the command, the headline and
// the warnings. That is "" if there is nothing to judge.
func (t *turn) verdict(ctx context.Context) (workspace.Tested, string) {
	snapshot := t.Changeset.SnapshotOf(ctx, workspace.Parts{Checks: true})
	evidence := snapshot.Evidence()
	lines := []string{t.noteCommits(snapshot.Checks)}
	t.Memory.checked.lastTurn, t.Memory.checked.remark = time.Now(), lines[0]
	detail := evidence.Detail
	if t.untested != "" && strings.EqualFold(t.untested, detail) {
		detail = "" // the lead says it
	} else if t.untested != "" && evidence.Outcome.Tested() != api.TestsFailed &&
		evidence.Outcome != api.OutcomePassed {
		t.Memory.checked.remark = strings.TrimSpace(lines[0] + "\n" + t.lead(evidence))
	}
	ranNow := snapshot.Tested == workspace.TestsPassed || snapshot.Tested == workspace.TestsFailed
	if ranNow || t.Changeset.Summary(ctx).Hunks > 0 {
		lines = append(lines, t.lead(evidence), detail, evidence.Summary())
	}
	return snapshot.Tested, strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// lead names the command behind the verdict, or says why there is none.
func (t *turn) lead(evidence api.Evidence) string {
	command := finding.Quote(evidence.Command)
	switch {
	case evidence.Outcome == api.OutcomePassed:
		return "Tests passed: " + command + "."
	case evidence.Outcome == api.OutcomeNoNewFailures:
		return "Tests ran: " + command + "."
	case evidence.Outcome.Tested() == api.TestsFailed:
		return "Tests failed: " + command + "."
	case t.untested != "":
		return "The changes are not tested: " + t.untested
	case evidence.Outcome == api.OutcomeUntested && evidence.Command != "":
		return "The changes are not tested by " + command + "."
	}
	return "The changes are not tested."
}

// noteCommits corrects a model that may have told the person of a commit that it made in this turn.
func (t *turn) noteCommits(checks []workspace.Check) string {
	last := slices.IndexFunc(checks, func(c workspace.Check) bool { return c.ID == t.Memory.checked.lastCheck })
	checks = checks[last+1:]
	if len(checks) > 0 {
		t.Memory.checked.lastCheck = checks[len(checks)-1].ID
	}
	if !slices.ContainsFunc(checks, func(c workspace.Check) bool { return c.Finding != nil && c.Finding.Committed }) {
		return ""
	}
	return "A command made a commit, but only in the shadow: your repository doesn't have it."
}
