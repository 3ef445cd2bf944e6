package agent

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"tenon/agent/internal/history"
	"tenon/agent/internal/loop"
	"tenon/agent/internal/model"
	"tenon/workspace"
)

const defaultMaxSteps = 100

// task is what this server remembers of a task that it has run.
type task struct {
	// speaking is held from numbering an event to delivering it, which keeps events in order. Take it before Agent.mu.
	speaking sync.Mutex
	// memory belongs to the running turn, if there is one.
	memory loop.Memory

	// Agent.mu guards the rest. log and cancel are set while a turn runs.
	log    *history.Log
	cancel context.CancelFunc
	// next is the model for another turn, should this one end before it reads a prompt that was sent during it.
	next *model.Client
}

func (t *task) stop() {
	if t.log != nil {
		t.next = nil
		t.cancel()
	}
}

// begin starts a turn, which then owns the log. The caller holds a.mu.
func (a *Agent) begin(log *history.Log, changeset *workspace.Changeset, client *model.Client, steps []Step) error {
	if log.Begin(); log.Err() != nil {
		log.Close()
		return log.Err()
	}
	header := log.Header()
	t := cmp.Or(a.tasks[header.ID], &task{})
	a.tasks[header.ID] = t
	ctx, cancel := context.WithCancel(context.Background())
	t.log, t.cancel, t.next = log, cancel, nil

	ended := false // guarded by t.speaking
	work := loop.Task{
		ID: header.ID, Mode: header.Mode, Workspace: a.workspace, Changeset: changeset, Tools: a.tools,
		Log: log, Memory: &t.memory, Model: client, MaxSteps: cmp.Or(max(a.settings.Load().MaxSteps, 0), defaultMaxSteps),
		Emit: func(e Event) {
			t.speaking.Lock()
			defer t.speaking.Unlock()
			if !ended {
				a.onEvent(log.Record(e))
			}
		},
	}
	a.working.Go(func() {
		defer cancel()
		done := a.run(ctx, work, steps)
		mark := a.mark(changeset)
		t.speaking.Lock()
		defer t.speaking.Unlock()
		ended = true
		a.onEvent(a.end(t, changeset, done, mark))
	})
	return nil
}

// run turns a panic into a failed turn, so that the server and its other tasks carry on.
func (a *Agent) run(ctx context.Context, work loop.Task, steps []Step) (done Event) {
	defer func() {
		if cause := recover(); cause != nil {
			a.log.Error("a task panicked", "task", work.ID, "cause", cause, "stack", string(debug.Stack()))
			done = Event{Type: EventDone, Status: Failed, Tested: string(workspace.Untested), Message: fmt.Sprintf(
				"The task hit a fault in Tenon itself (%v); the server's log has the details. Staged edits are kept, and are not tested.", cause)}
		}
	}()
	return loop.Run(ctx, work, steps)
}

// end records the end of a turn and frees the task, before anyone hears of it and sends or rewinds.
func (a *Agent) end(t *task, changeset *workspace.Changeset, done Event, mark string) Event {
	a.mu.Lock()
	defer a.mu.Unlock()
	log := t.log
	done, t.log = log.End(done, mark), nil
	a.retire(done.TaskID)
	if t.next == nil || len(log.Transcript().Waiting) == 0 {
		log.Close()
	} else if err := a.begin(log, changeset, t.next, nil); err != nil {
		done.Message += fmt.Sprintf(" Your last prompt was not started: %v.", err)
	}
	return done
}

func (a *Agent) mark(changeset *workspace.Changeset) string {
	mark, err := changeset.Mark()
	if err != nil {
		a.log.Warn("the end of a turn can't be marked for rewinding", "changeset", changeset.ID(), "error", err)
	}
	return mark
}
