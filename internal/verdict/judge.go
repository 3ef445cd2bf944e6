// Package verdict judges a changeset. It runs the project's check in a clean shadow, and compares the result with
// the code and the tests as they were:
//
//	            old tests                          new tests
//	new code    3. did the tests have to change?   1. the verdict
//	old code    2. was it failing already?         4. do the new tests notice the change?
//
// Each of those runs is a cell. Only the first always runs, and a run by the model can stand for it.
package verdict

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/shadowrun"
	"tenon/internal/verdict/installs"
	"tenon/workspace"
)

const (
	// defaultTimeout is the limit on each run of a check where task.checkSeconds sets none.
	defaultTimeout = 30 * time.Minute
	// maxOthers is how many other failing commands are compared. Any further one stays a failure.
	maxOthers = 5
)

// Judge judges changesets for one client. It is safe for concurrent use.
type Judge struct {
	Runner   *shadowrun.Runner
	Installs *installs.Record
	Memory   *Memory
	// StopJobs ends a changeset's background jobs, and waits for them.
	StopJobs func(ctx context.Context, changesetID string)
	Log      *slog.Logger
}

// Request asks for the verdict on a changeset, or on some of its hunks.
type Request struct {
	Changeset *workspace.Changeset
	// HunkIDs chooses the hunks: all for nil, none for an empty list.
	HunkIDs []string
	// Command defaults to task.check, else to the latest test that could decide, else to the detected check.
	Command string
	TaskID  string
	// Output, if set, gets the command's output as it comes.
	Output func(delta string)

	// Final is for work that is being handed in. The change is formatted first, the project's check is preferred to
	// the latest test, and a run of it that counts already is not repeated.
	Final bool
	// Since is when the work began. A failure from before then is run again before it excuses anything. Zero is now.
	Since time.Time
	// Progress, if set, gets an event of type check as each run starts, prints and ends.
	Progress func(api.TaskEvent)
	// Tell, if set, gets what the model should hear of the verdict, unless it has heard that before.
	Tell func(text string)
}

// Verdict is the answer to a Request.
type Verdict struct {
	// Evidence is the changeset's, or that of the chosen hunks alone.
	Evidence api.Evidence
	// Command is the one that was judged. Run is its run with the change, and is nil if an earlier one counted.
	Command *shadowrun.Command
	Run     *Run
	// Failed says that this command failed, or the changeset as a whole where the request was Final.
	Failed bool
}

// Judge gives the verdict, and stores it with the changeset. An error means that the check didn't run.
func (j *Judge) Judge(ctx context.Context, settings *shadowrun.Settings, request Request) (Verdict, error) {
	state, release, err := j.Memory.hold(ctx, request.Changeset.ID())
	if err != nil {
		return Verdict{}, err
	}
	defer release()
	e := &experiment{Judge: j, Request: request, settings: settings, state: state}
	e.Since = cmp.Or(e.Since, time.Now())
	if e.Final {
		e.format(ctx)
	}
	if err := e.begin(ctx); err != nil {
		return Verdict{}, err
	}
	main, err := e.choose(ctx)
	if err == nil {
		err = e.examine(ctx, main)
	}
	if err != nil {
		e.recordNotRun(ctx, err)
		return Verdict{}, err
	}
	if standIn := e.standInFor(ctx, main); standIn != nil && e.examine(ctx, standIn) == nil {
		main = standIn
	}
	verdict := Verdict{Command: &main.command, Run: main.run, Failed: main.record.CheckFailed}
	if e.HunkIDs != nil {
		verdict.Evidence = finding.Combine([]finding.Run{main.record})
		return verdict, nil
	}
	if e.Command == "" {
		e.examineOthers(ctx, main)
	}
	verdict.Evidence = e.Changeset.Evidence(context.WithoutCancel(ctx))
	if e.Final {
		verdict.Failed = verdict.Evidence.CheckFailed
	}
	if e.Tell != nil && ctx.Err() == nil {
		if text := e.news(verdict.Evidence); text != "" {
			e.Tell(text)
		}
	}
	return verdict, nil
}

// recordNotRun keeps the reason why work that was handed in has no verdict, for whoever reviews it later.
func (e *experiment) recordNotRun(ctx context.Context, reason error) {
	if !e.Final || ctx.Err() != nil {
		return
	}
	found := finding.Finding{NotRun: true}
	found.Detail = e.Runner.Secrets.Text(reason.Error())
	view := e.Changeset.View()
	err := view.Pin(ctx)
	if err == nil {
		_, err = e.Changeset.RecordCheck(view, workspace.Check{Doubt: "it didn't run", Finding: &found})
	}
	e.warn("recording why the check didn't run", err)
}

// examineOthers compares the current failures of other test commands, unless the verdict is a failure anyway.
func (e *experiment) examineOthers(ctx context.Context, main *subject) {
	if main.record.Outcome == api.OutcomeBroken || main.record.Outcome == api.OutcomeFailing {
		return
	}
	others := slices.DeleteFunc(finding.Standing(testRuns(ctx, e.Changeset)), func(run finding.Run) bool {
		return run.ID == main.record.ID || run.Final || !run.Failed()
	})
	for _, run := range others[:min(len(others), maxOthers)] {
		if e.excusedBy(main, run) {
			continue
		}
		other := e.subject(run.Command, run.Cwd, finding.Other)
		other.command.Timeout = cmp.Or(run.Timeout, other.command.Timeout)
		if err := e.examine(ctx, other); err != nil {
			e.Log.Info("a failing test command could not be compared", "error", err)
		}
	}
}

// excusedBy settles, with no run, another command whose failures the check has just shown to be known ones.
func (e *experiment) excusedBy(main *subject, run finding.Run) bool {
	isNew := func(test api.Test) bool {
		return !slices.ContainsFunc(main.record.KnownFailures, func(known api.Test) bool {
			return known.Name == test.Name && known.Path == test.Path
		})
	}
	if len(run.NewFailures) == 0 || len(run.NewFailures) == finding.MaxListed || run.Cause != "" ||
		slices.ContainsFunc(run.NewFailures, isNew) {
		return false
	}
	found := run.Finding
	found.Role, found.Outcome, found.Final = finding.Other, api.OutcomeNoNewFailures, true
	found.NewFailures, found.KnownFailures = nil, found.NewFailures
	return e.Changeset.ReviseCheck(run.ID, found) == nil
}

func testRuns(ctx context.Context, changeset *workspace.Changeset) []finding.Run {
	checks, _ := changeset.Checks(ctx)
	return workspace.Snapshot{Checks: checks}.TestRuns()
}

// warn logs a failure that shouldn't cost the caller its result.
func (j *Judge) warn(doing string, err error) {
	if err != nil {
		j.Log.Warn(doing, "error", err)
	}
}
