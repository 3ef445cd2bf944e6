package shadowrun

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tenon/internal/approval"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/words"
	"tenon/workspace"
)

// ErrNotStarted marks the error of a command that never ran.
var ErrNotStarted = errors.New("nothing ran")

// Run runs a command, and again if the person grants what it lacked or the network faltered.
func (r *Runner) Run(ctx context.Context, c *Command) (*Result, error) {
	lease, err := r.acquire(ctx, c)
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	notes := addNotes(nil, lease.Note)
	for retries := 0; ; {
		result, err := r.once(ctx, c, lease)
		if err != nil {
			return nil, err
		}
		notes = addNotes(notes, result.Notes...)
		switch {
		case c.Stdio == nil && !c.NoOffers && r.Offer(ctx, c, result.Lacked.Grants):
			notes = addNotes(notes, "The person granted what the command lacked, so it ran again.")
		case c.Stdio == nil && result.Transient && retries < len(backOff) && sleep(ctx, backOff[retries]):
			retries++
			notes = addNotes(notes, fmt.Sprintf(
				"The network failed in a way that may pass, so the command ran again (retry %d of %d).", retries,
				len(backOff)))
		default:
			result.Notes = addNotes(notes, result.Lacked.Notes...)
			return result, nil
		}
	}
}

// once is the only place that takes a command through its four steps. The view is pinned before the run, so that the
// record can tell whether the files changed meanwhile. Writes are captured before the record, since a run that staged
// something has not seen what the changeset now holds.
func (r *Runner) once(ctx context.Context, c *Command, lease *shadow.Lease) (*Result, error) {
	logs := r.NewLogs(c.Output)
	result, run, process, err := r.start(ctx, ctx, c, lease, logs)
	if err != nil {
		return nil, err
	}
	var waitErr error
	began := time.Now()
	result.Exit, waitErr = process.Wait()
	result.Took = time.Since(began)
	result.outcome, err = run.Finish(context.WithoutCancel(ctx))
	result.Stdout, result.Stderr = logs.Close()
	if waitErr != nil {
		return nil, waitErr
	}
	if err != nil {
		return nil, fmt.Errorf("the command ran (status %d), but what it wrote could not be read: %w", result.Exit.Code,
			err)
	}
	if result.Exit.Code != 0 && !result.Exit.Cancelled {
		result.explain(c)
		result.Transient = c.Network && result.Exit.Finished() && looksTransient(result.Printed())
	}
	if err := r.capture(ctx, c, result, lease); err != nil {
		return nil, fmt.Errorf("the command ran (status %d), but what it wrote could not be staged: %w",
			result.Exit.Code, err)
	}
	if c.Install != "" && c.Changeset != nil && Status(result.Exit) == 0 {
		if result.InstallKept, err = lease.SaveInstall(c.Install); err != nil {
			result.Note(fmt.Sprintf("What was installed could not be kept for Tenon's own check: %v.", err))
		}
	}
	if c.Inspect == nil {
		return result, nil
	}
	if check := c.Inspect(ctx, result); check != nil && c.Changeset != nil && !result.Exit.Cancelled {
		if result.CheckID, err = c.Changeset.RecordCheck(result.View, *check); err != nil {
			return nil, fmt.Errorf("the command ran (status %d), but could not be recorded: %w", result.Exit.Code, err)
		}
	}
	return result, nil
}

// start pins the view and prepares the shadow under ctx, and starts the command under life.
func (r *Runner) start(
	ctx, life context.Context, c *Command, lease *shadow.Lease, logs Logs,
) (*Result, shadow.Run, *runner.Process, error) {
	view, err := c.View()
	if err != nil {
		return nil, nil, nil, err
	}
	if err := view.Pin(ctx); err != nil {
		return nil, nil, nil, err
	}
	inputs, err := r.inputs(ctx, c, view)
	if err != nil {
		return nil, nil, nil, err
	}
	run, err := lease.Prepare(ctx, inputs)
	if err != nil {
		return nil, nil, nil, r.notStarted(c,
			fmt.Errorf("the %s shadow could not be prepared: %w", c.choice.Name(), err))
	}
	process, err := run.Start(life, r.Process(c, inputs.Env, logs))
	if err != nil {
		_, finishErr := run.Finish(context.WithoutCancel(ctx))
		return nil, nil, nil, r.notStarted(c, errors.Join(err, finishErr))
	}
	return &Result{View: view, inputs: inputs}, run, process, nil
}

// notStarted has the kind of shadow chosen anew, unless the fault may be the command's own folder.
func (r *Runner) notStarted(c *Command, err error) error {
	if view, viewErr := c.View(); viewErr == nil && workspace.KindOf(err) == workspace.Failed {
		if _, missing := view.Stat(c.Cwd); missing == nil {
			r.Shadows.Reconsider()
		}
	}
	return fmt.Errorf("%w, so %w", err, ErrNotStarted)
}

// Offer asks the person for grants that a command lacked, and reports whether they gave any.
func (r *Runner) Offer(ctx context.Context, c *Command, grants []approval.Grant) (granted bool) {
	for _, grant := range grants {
		granted = r.Gate.Offer(ctx, grant, c.Line, c.TaskID) || granted
	}
	return granted
}

// Start starts a job, which runs until it ends or life does, and stages nothing. Call finish once it has ended.
func (r *Runner) Start(
	ctx, life context.Context, c *Command, logs Logs,
) (_ *runner.Process, finish func() (notes []string), _ error) {
	c.Mode = shadow.Job
	lease, err := r.acquire(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	defer lease.Yield()
	result, run, process, err := r.start(ctx, life, c, lease, logs)
	if err != nil {
		lease.Done()
		return nil, nil, err
	}
	return process, func() []string {
		defer lease.Done()
		var err error
		if result.outcome, err = run.Finish(context.WithoutCancel(life)); err != nil {
			result.Note(fmt.Sprintf("What the job wrote could not be read: %v.", err))
		}
		result.Note(droppedWrites(result.outcome)...)
		result.Note(words.List("A job stages nothing, so its changes were dropped", result.changed(true)))
		return result.Notes
	}, nil
}
