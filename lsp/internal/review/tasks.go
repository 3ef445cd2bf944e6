package review

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/lsp/internal/project"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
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

// reply is the argument of a command about a task: the one with that id or changeset, else the latest.
type reply struct {
	TaskID      string `json:"taskId,omitempty"`
	ChangesetID string `json:"changesetId,omitempty"`
	Prompt      string `json:"prompt,omitempty"`
}

func (r *Review) startTask(mode agent.Mode) commandFunc {
	return func(_ context.Context, in invocation) (any, error) {
		params, err := rpc.Decode[wire.TaskStart](jsonrpc2.RawMessage(in.object))
		if err != nil {
			return nil, err
		}
		params.Prompt, params.Mode = cmp.Or(params.Prompt, in.words), cmp.Or(params.Mode, mode)
		if params.Prompt == "" && params.Plan == nil {
			return nil, rpc.InvalidParams(`Say what to do after the command, in quotes: %s "Fix the tests"`, commandTask)
		}
		request, err := params.Request(r.editor, in.view)
		if err != nil {
			return nil, err
		}
		r.starting.Lock()
		defer r.starting.Unlock()
		task, err := r.project.StartTask(request)
		if err != nil {
			return nil, err
		}
		r.follow(task.ID)
		return wire.TaskStarted{TaskID: task.ID, ChangesetID: task.ChangesetID}, nil
	}
}

func (r *Review) reply(_ context.Context, to reply, words string) (any, error) {
	r.starting.Lock()
	defer r.starting.Unlock()
	taskID, err := r.taskOf(to)
	if err == nil {
		err = r.project.SendPrompt(taskID, cmp.Or(to.Prompt, words))
	}
	if err == nil {
		r.follow(taskID)
	}
	return nil, err
}

func (r *Review) taskOf(which reply) (string, error) {
	if which.TaskID != "" {
		return which.TaskID, nil
	}
	for _, task := range r.project.Agent.List() {
		if which.ChangesetID == "" || which.ChangesetID == task.ChangesetID {
			return task.ID, nil
		}
	}
	return "", workspace.Errorf(workspace.Failed, "There is no such task. Start one with %s.", commandTask)
}

// cancel stops the task named, or else every one that is running.
func (r *Review) cancel(_ context.Context, which reply, _ string) (any, error) {
	if which.TaskID != "" {
		return nil, r.project.Agent.Cancel(which.TaskID)
	}
	var err error
	for _, task := range r.project.Agent.List() {
		if task.Status == agent.Running {
			err = cmp.Or(err, r.project.Agent.Cancel(task.ID))
		}
	}
	return nil, err
}

// read opens what a task said last.
func (r *Review) read(ctx context.Context, which reply, _ string) (any, error) {
	taskID, err := r.taskOf(which)
	if err != nil {
		return nil, err
	}
	task, events, err := r.project.Agent.Get(taskID)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	if followed := r.tasks[taskID]; followed != nil {
		followed.unread = false
	}
	r.mu.Unlock()
	var p page
	p.add("", wrap(fmt.Sprintf("# %s\n\n%s", shorten(task.Title, pageWidth-2), cmp.Or(lastWords(events), "There is no answer.")), pageWidth))
	return nil, r.showPage(ctx, &p, task.Title, ".md")
}

func (r *Review) answerOf(taskID string) string {
	_, events, _ := r.project.Agent.Get(taskID) // a changeset without a task has no answer
	return lastWords(events)
}

// lastWords is the model's closing text in the latest turn, and why that turn didn't complete, if so.
func lastWords(events []agent.Event) string {
	var words strings.Builder
	for _, event := range events {
		switch {
		case event.Type == agent.EventText:
			words.WriteString(event.Delta)
		case event.Type == agent.EventPrompt || event.Type == agent.EventToolCall:
			words.Reset()
		case event.Type == agent.EventDone && event.Status != agent.Completed:
			words.WriteString("\n\n" + event.Message)
		}
	}
	return strings.TrimSpace(words.String())
}

func (r *Review) taskCommands() (commands []protocol.Command) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(r.tasks)) {
		switch task := r.tasks[id]; {
		case task.events != nil:
			commands = append(commands, command(fmt.Sprintf(`Cancel "%s"`, shorten(task.title, titleWidth)), commandCancel, reply{TaskID: id}))
		case task.unread:
			commands = append(commands, command(fmt.Sprintf(`Read the answer to "%s"`, shorten(task.title, titleWidth)), commandRead, reply{TaskID: id}))
		}
	}
	return commands
}

// OnEvent takes a task's event. It never blocks: it drops progress reports that
// would pile up, and so always has room for the end of the turn.
func (r *Review) OnEvent(event agent.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	task := r.tasks[event.TaskID]
	switch {
	case task == nil || task.events == nil:
	case event.Type == agent.EventDone:
		task.events <- event
		task.events = nil
	case (event.Type == agent.EventToolCall || event.Type == agent.EventNotice) && len(task.events) < cap(task.events)-1:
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

func describeEvent(event agent.Event) string {
	var arguments struct{ Command, Pattern, Path, Name, Action string }
	_ = json.Unmarshal(event.Arguments, &arguments) // the tool's name will do
	detail := cmp.Or(arguments.Command, arguments.Pattern, arguments.Path, arguments.Name, arguments.Action, event.Message)
	return shorten(event.Name+" "+detail, 40)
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
		summary := pending[at]
		message = fmt.Sprintf("%s in %s, %s.", project.Count(summary.Hunks, "hunk"), project.Count(summary.Files, "file"), verdicts[summary.Tested])
	}
	switch {
	case !mayOpen:
		message += " See the code actions."
	case at >= 0:
		_, err = r.review(ctx, target{Choice: project.Choice{ChangesetID: task.ChangesetID}}, "")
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
