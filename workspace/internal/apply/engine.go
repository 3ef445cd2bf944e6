package apply

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tenon/internal/fault"
	"tenon/internal/statefile"
	"tenon/workspace/internal/journal"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/store"
)

// lockPatience outlasts another server's wait for its editor.
const lockPatience = 90 * time.Second

// Editor changes the files that are open in the person's editor.
type Editor interface {
	// Edit sends one workspace edit and returns once the editor has answered. The workspace
	// then waits for SetBuffer and CloseBuffer to confirm it.
	Edit(ctx context.Context, edits []render.FileEdit) error
}

// Engine runs the plans of one workspace.
type Engine struct {
	Disk    *layer.Disk
	Buffers *layer.Buffers
	Store   store.Store
	Editor  Editor
	// Others, if set, lists the engines of the project's other clients, which differ in Buffers and Editor.
	Others func() []*Engine
	Report func(problem string)
	// Patience is how long the editor's text may take to follow its answer.
	Patience time.Duration
	// Probe is for tests: see journal.Journal.
	Probe func(point string) error
}

func (e *Engine) journalFile() string { return filepath.Join(e.Store.Dir, "journal") }
func (e *Engine) lockFile() string    { return filepath.Join(e.Store.Dir, "apply.lock") }

// Lock keeps other applies out of the project, in every process, and rolls back one that a crash cut short.
func (e *Engine) Lock(ctx context.Context) (unlock func(), err error) {
	_ = os.MkdirAll(e.Store.Dir, 0o700) // it may have been deleted; if it can't be made, the lock says so
	wait, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock, err := statefile.Acquire(wait, e.lockFile(), statefile.Exclusive)
	if ctx.Err() != nil && err != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("the project can't be locked for an apply: %w", err)
	}
	if err := e.recover(); err != nil {
		lock.Release()
		return nil, err
	}
	return lock.Release, nil
}

// Run carries out a plan under Lock. commit must durably store the journal's id in the changeset's record:
// that is the moment at which the apply has happened. After an error nothing has changed, unless the error says so.
func (e *Engine) Run(ctx context.Context, changeset string, plan *Plan, commit func(journalID string) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	editors, err := e.route(ctx, plan.open)
	if err != nil {
		return err
	}
	j := journal.New(e.Disk, e.journalFile(), changeset, plan.steps)
	j.Probe = e.Probe
	for _, c := range plan.open {
		if removes(c) && c.Before.Unsaved() {
			dropped := journal.Step{Path: c.Source(), Before: c.Before.Closed(), After: layer.Nothing}
			j.Unsaved = append(j.Unsaved, dropped)
		}
	}
	if err := j.Begin(); err != nil {
		return fmt.Errorf("the journal can't be written, so nothing was changed: %w", err)
	}
	ctx = context.WithoutCancel(ctx) // finishing is quicker and safer than going back
	err = editors.send(ctx)
	if err == nil {
		err = e.write(j, plan)
	}
	if err == nil && e.Probe != nil {
		err = e.Probe("commit")
	}
	if err == nil {
		err = commit(j.ID)
	}
	if err != nil {
		return fmt.Errorf("%w. %s", err, rollBack(ctx, j, editors))
	}
	if err := j.End(); err != nil {
		e.Report(fmt.Sprintf("An apply succeeded, but its journal can't be removed: %v.", err))
	}
	editors.finish(ctx, changeset)
	return nil
}

func (e *Engine) write(j *journal.Journal, plan *Plan) error {
	return j.RunAll(func(i int) (bool, error) {
		step := plan.steps[i]
		switch open := e.isOpen(step.Path) || e.isOpen(step.From); {
		case plan.roles[i] == byEditor, plan.roles[i] == ifClosed && open:
			return false, nil
		case open && !step.IsChmod():
			return false, fault.Errorf(fault.Stale,
				"%s was opened in the editor just as it was to be written; try again", step.Path)
		}
		return true, nil
	})
}

// rollBack returns a sentence on how it went.
func rollBack(ctx context.Context, j *journal.Journal, editors routes) string {
	doubtful := editors.takeBack(ctx)
	spared, err := j.Rollback()
	if err == nil {
		err = editors.rescue(j.Changeset)
	}
	switch doubtful = append(doubtful, spared...); {
	case err != nil:
		return fmt.Sprintf("Rolling back failed too (%v); Tenon tries again at the next apply or start.", err)
	case len(doubtful) > 0:
		return "Everything was rolled back, except that these changed meanwhile and need a look: " +
			strings.Join(doubtful, ", ") + "."
	}
	return "Nothing was changed."
}
