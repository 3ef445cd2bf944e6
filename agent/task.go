package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"tenon/agent/internal/history"
	"tenon/agent/internal/loop"
	"tenon/agent/internal/model"
	"tenon/internal/words"
	"tenon/workspace"
)

const defaultMaxSteps = 100

var errTurnEnded = errors.New("the turn has ended")

// begin starts a turn, which then owns the log. The caller holds the registry's lock.
func (a *Agent) begin(log *history.Log, changeset *workspace.Changeset, steps []Step) error {
	skipped := log.Begin()
	if err := log.Err(); err != nil {
		log.Close()
		return err
	}
	header, settings := log.Header(), *a.settings.Load()
	t := a.registry.remember(header.ID)
	ctx, cancel := context.WithCancel(context.Background())
	t.owner, t.log, t.cancel, t.next = a, log, cancel, nil

	ended := false // guarded by t.outbox.mu
	work := loop.Task{
		ID: header.ID, Mode: header.Mode, Workspace: a.workspace, Changeset: changeset, Tools: a.tools,
		Log: log, Memory: &t.memory, MaxSteps: cmp.Or(max(settings.MaxSteps, 0), defaultMaxSteps),
		ConfigDir: a.options.ConfigDir,
		Connect:   func(name string) (*model.Client, error) { return a.connect(settings, name) },
		Emit: func(e Event) {
			_ = t.outbox.add(a.options.OnEvent, func() (Event, error) { // what comes late belongs to no turn
				if ended {
					return e, errTurnEnded
				}
				return log.Record(e), nil
			})
			t.outbox.flush()
		},
	}
	a.working.Go(func() {
		defer cancel()
		if skipped > 0 {
			work.Emit(Event{Type: EventNotice, Message: fmt.Sprintf(
				"This task's record is damaged, and goes on without %s of it.", words.Count(skipped, "line"))})
		}
		done := a.run(ctx, work, steps)
		mark := a.mark(changeset)
		idle := a.end(t, changeset, func() Event {
			ended = true
			return log.End(done, mark)
		})
		t.outbox.flush()
		if idle {
			a.options.OnIdle(changeset.ID())
		}
	})
	return nil
}

// run turns a panic into a failed turn, so that the server and its other tasks carry on.
func (a *Agent) run(ctx context.Context, work loop.Task, steps []Step) (done Event) {
	defer func() {
		if cause := recover(); cause != nil {
			a.log.Error("a task panicked", "task", work.ID, "cause", cause, "stack", string(debug.Stack()))
			done = Event{Type: EventDone, Status: Failed, Tested: string(workspace.Untested), Message: fmt.Sprintf(
				"The task hit a fault in Tenon itself (%v); the server's log has the details. "+
					"Staged edits are kept, and are not tested.", cause)}
			done.Remark = done.Message
		}
	}()
	return loop.Run(ctx, work, steps)
}

// end records the end of a turn and frees the task, before anyone hears of it and sends or rewinds.
// The task is idle unless a prompt that is still waiting begins another turn.
func (a *Agent) end(t *task, changeset *workspace.Changeset, record func() Event) (idle bool) {
	a.registry.mu.Lock()
	defer a.registry.mu.Unlock()
	log, next := t.log, t.next
	t.owner, t.log, t.next = nil, nil, nil
	a.registry.retire(log.Header().ID)
	_ = t.outbox.add(a.options.OnEvent, func() (Event, error) { // this can't fail
		done := record()
		if next == nil || next.closed || len(log.Transcript().Waiting) == 0 {
			log.Close()
		} else if err := next.begin(log, changeset, nil); err != nil {
			note := fmt.Sprintf("\nYour last prompt was not started: %v.", err)
			done.Message, done.Remark = done.Message+note, done.Remark+note
		}
		return done, nil
	})
	return t.log == nil
}

func (a *Agent) mark(changeset *workspace.Changeset) string {
	mark, err := changeset.Mark()
	if err != nil {
		a.log.Warn("the end of a turn can't be marked for rewinding", "changeset", changeset.ID(), "error", err)
	}
	return mark
}
