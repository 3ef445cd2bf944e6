package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/internal/words"
	"tenon/workspace"
)

// followedTask is a task that was started or resumed by a command. Review.mu guards it.
type followedTask struct {
	title string
	// edits is the person's count of changes when they last spoke to the task. A
	// page opens by itself only if that still holds: it takes the keyboard's focus.
	edits  int64
	events chan agent.Event // of the running turn, or nil
	unread bool             // it gave an answer that hasn't been shown
}

// OnEvent takes a task's event. It never blocks: it drops progress reports that
// would pile up, and so always has room for the end of the turn.
func (r *Review) OnEvent(event agent.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	task := r.tasks[event.TaskID]
	switch {
	case task == nil || task.events == nil:
		if event.Type == agent.EventDone && r.editor.Can.CodeActions && !r.editor.Can.Review {
			r.project.Go(func(ctx context.Context) { r.mention(ctx, event.TaskID) })
		}
	case event.Type == agent.EventDone:
		task.events <- event
		task.events = nil
	case describeEvent(event) != "" && len(task.events) < cap(task.events)-1:
		task.events <- event
	}
}

// follow shows the progress and the outcome of a task's running turn.
func (r *Review) follow(taskID string) {
	task, _, err := r.project.Agent.Get(taskID)
	if err != nil || r.editor.Can.Review {
		return
	}
	r.editor.Inform(fmt.Sprintf(`Working on "%s"…`, shorten(task.Title, 50)))
	r.mu.Lock()
	defer r.mu.Unlock()
	if followed := r.tasks[taskID]; followed != nil && followed.events != nil {
		followed.edits = r.edits.Load()
		return
	}
	events := make(chan agent.Event, 64)
	r.tasks[taskID] = &followedTask{title: task.Title, edits: r.edits.Load(), events: events}
	r.project.Go(func(ctx context.Context) { r.watch(ctx, task, events) })
}

func (r *Review) watch(ctx context.Context, task agent.Summary, events <-chan agent.Event) {
	// The turn may have ended before it was followed.
	if now, history, _ := r.project.Agent.Get(task.ID); now.Status != agent.Running && len(history) > 0 {
		r.OnEvent(history[len(history)-1])
	}
	progress := r.beginProgress(ctx, shorten(task.Title, titleWidth), func() { _ = r.project.Agent.Cancel(task.ID) })
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			if event.Type == agent.EventDone {
				progress.end()
				r.present(ctx, task, event)
				return
			}
			progress.report(describeEvent(event))
		}
	}
}

// describeEvent is "" for an event that is not worth a progress report.
func describeEvent(event agent.Event) string {
	return shorten(cmp.Or(event.Activity, event.Message), 40)
}

func describePending(summary workspace.Summary) string {
	hunks, files := words.Count(summary.Hunks, "hunk"), words.Count(summary.Files, "file")
	return fmt.Sprintf("%s in %s, %s.", hunks, files, outcomes[summary.Outcome])
}

// mention says that a task which was started elsewhere, such as in the terminal, has left something to review.
func (r *Review) mention(ctx context.Context, taskID string) {
	r.starting.Lock() // by then, a task that a command has just started is followed
	r.mu.Lock()
	_, followed := r.tasks[taskID]
	r.mu.Unlock()
	r.starting.Unlock()
	if followed {
		return
	}
	for _, summary := range r.project.Workspace.Changesets(ctx) {
		if summary.TaskID == taskID {
			r.editor.Inform(fmt.Sprintf(`"%s": %s`, shorten(summary.Title, titleWidth), describePending(summary)))
		}
	}
}

// present opens a finished turn's diff or answer, or says where to find it.
func (r *Review) present(ctx context.Context, task agent.Summary, done agent.Event) {
	pending := r.project.Workspace.Changesets(ctx)
	at := slices.IndexFunc(pending, func(summary workspace.Summary) bool { return summary.ID == task.ChangesetID })

	r.mu.Lock()
	followed := r.tasks[task.ID]
	followed.unread = at < 0 && done.Status != agent.Cancelled
	mayOpen := followed.edits == r.edits.Load() && done.Status != agent.Cancelled
	r.mu.Unlock()

	var err error
	message := "The answer is ready."
	if at >= 0 {
		message = describePending(pending[at])
	}
	switch {
	case !mayOpen:
		message += " See the code actions."
	case at >= 0:
		_, err = r.review(ctx, target{Choice: api.Choice{ChangesetID: task.ChangesetID}}, "")
	default:
		_, err = r.read(ctx, reply{TaskID: task.ID}, "")
	}
	switch {
	case err != nil:
		r.editor.Warn(message + " " + err.Error())
	case done.Status != agent.Completed:
		r.editor.Warn(cmp.Or(done.Message, "The task ended: "+string(done.Status)))
	default:
		r.editor.Inform(message)
	}
}
