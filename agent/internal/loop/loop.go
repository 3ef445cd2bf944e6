// Package loop runs one turn of a task: it asks the model, runs its calls and reports events, until the work is done.
package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tenon/agent/internal/history"
	"tenon/agent/internal/model"
	"tenon/agent/internal/plan"
	"tenon/agent/internal/prompt"
	"tenon/internal/api"
	"tenon/tools"
	"tenon/workspace"
)

// The modes of a task.
const (
	Edit = "edit"
	Ask  = "ask"
	Plan = "plan"
)

// secondChances is how often a turn sends the model back for one reason, such as failed tests or a bad plan.
const secondChances = 2

const keepsBeingCut = "The model's replies keep running into the limit on their length (model.maxOutputTokens)."

// Task is what a turn works with.
type Task struct {
	// Mode may change during the turn.
	ID, Mode  string
	Workspace *workspace.Workspace
	Changeset *workspace.Changeset
	Tools     *tools.Dispatcher
	Log       *history.Log
	Memory    *Memory
	// Connect returns a client for the named model, or for that of the settings if the name is empty.
	Connect func(name string) (*model.Client, error)
	// ConfigDir, if set, holds the person's own rules and skills.
	ConfigDir string
	MaxSteps  int
	// Emit records an event and passes it on. It is safe for concurrent use.
	Emit func(api.TaskEvent)
}

// Memory is what a task keeps between turns and can do without after a restart. The zero value is ready to use.
type Memory struct {
	seen    *tools.Seen
	checked checkMemory
	// problems are those with the rules that the person has been told of.
	problems []string
}

// turn is the state of one turn.
type turn struct {
	Task
	specs []tools.Spec
	// client is nil for a plan. chosen is the name that it was asked for by.
	client *model.Client
	chosen string
	// cutCalls counts the calls that have been cut off since an edit last got through.
	cutCalls int
	// planning is set in plan mode until the person approves.
	planning bool
	// briefed is set once the prompt that began the turn has been delivered.
	briefed bool
	// textTools is set when tools go in the prompt, and calls come back as text.
	textTools bool
	// inspectAgain is set while the server has yet to say what it can do.
	inspectAgain bool
	window       window
	repeats      repeats
	sentBack     map[prompt.Note]int
	warned       map[string]bool
	// latestJob is the background job that a plan last started.
	latestJob string
	// untested says why Tenon's own run of the tests gave no verdict.
	untested string
}

// ending is how a turn ends. Nil means that it goes on.
type ending struct {
	status  api.TaskStatus
	message string
	// cause is the error, if any, that the message describes.
	cause error
}

func end(status api.TaskStatus, format string, args ...any) *ending {
	return &ending{status: status, message: fmt.Sprintf(format, args...)}
}

// Run carries out the steps if there are any, and otherwise has the model answer the waiting prompts.
// It returns the event that ends the turn, for the caller to record.
func Run(ctx context.Context, task Task, steps []plan.Step) api.TaskEvent {
	t := &turn{
		Task: task, specs: task.Tools.List(), planning: task.Mode == Plan,
		sentBack: map[prompt.Note]int{}, warned: map[string]bool{},
	}
	var ended *ending
	if steps != nil {
		ended = t.runPlan(ctx, steps, nil)
	} else {
		for _, notice := range t.Tools.Connect(ctx, t.ID) {
			t.notice(notice)
		}
		t.specs = t.Tools.List()
		ended = t.converse(ctx)
	}
	if ctx.Err() != nil && ended.status != api.Cancelled {
		ended = end(api.Cancelled, "The turn was cut short.")
	}
	ctx = context.WithoutCancel(ctx)
	tested, verdict := t.verdict(ctx)
	done := api.TaskEvent{
		Type: api.EventDone, Status: ended.status, Tested: string(tested),
		Outcome: string(t.Changeset.Evidence(ctx).Outcome),
		Message: strings.TrimSpace(strings.TrimSpace(ended.message) + " " + verdict),
		Remark:  strings.TrimSpace(ended.message + "\n" + t.Memory.checked.remark),
	}
	done.Fix, done.Advice = model.Remedy(ended.cause)
	return done
}

func (t *turn) converse(ctx context.Context) *ending {
	for range t.MaxSteps {
		reply, err := t.ask(ctx)
		if err != nil {
			return t.failure(err)
		}
		if ended := t.act(ctx, reply); ended != nil {
			return ended
		}
	}
	return end(api.Limit, "The turn has used its %d model calls (task.maxSteps). Send another prompt to go on.",
		t.MaxSteps)
}

// failure ends a turn whose model gave no reply.
func (t *turn) failure(err error) *ending {
	ended := &ending{api.Failed, t.Tools.Redact(err.Error()), err}
	if errors.Is(err, model.ErrTooLong) {
		ended.status = api.Limit
	}
	if fix, _ := model.Remedy(err); fix == model.FixModel && t.chosen != "" {
		ended.message += " This task keeps the model that was chosen for it until you choose another."
	}
	return ended
}

// act does what a reply calls for.
func (t *turn) act(ctx context.Context, reply model.Reply) *ending {
	switch {
	case reply.Stop == model.Refused:
		return end(api.Failed, "The model declined to answer. Reword the prompt, or rewind the task. %s",
			reply.Explanation)
	case len(reply.Calls) > 0:
		return t.runCalls(ctx, reply)
	case reply.Stop == model.Truncated:
		if t.sendBack(prompt.CutOff, nil) {
			t.notice("The reply ran into the limit on its length, so the model is asked to go on.")
			return nil
		}
		return end(api.Limit, keepsBeingCut)
	case t.steered():
		return nil
	case t.planning:
		return t.propose(ctx, reply.Text)
	case strings.TrimSpace(reply.Text) == "":
		return t.finish(ctx, "The model ended without a word.")
	}
	return t.finish(ctx, "")
}

// finish completes the turn, unless the tests fail or the person has more to say.
func (t *turn) finish(ctx context.Context, message string) *ending {
	if failure := t.test(ctx); failure != "" && t.sendBack(prompt.TestsFailed, failure) {
		t.notice("The model is taking another look at the tests.")
		return nil
	}
	if t.steered() {
		return nil
	}
	return end(api.Completed, "%s", message)
}

// sendBack tells the model to try again, unless it has had its second chances.
func (t *turn) sendBack(note prompt.Note, data any) bool {
	if t.sentBack[note] == secondChances {
		return false
	}
	t.sentBack[note]++
	t.tell(note.With(data))
	return true
}

// steered reports whether the person has said more. The turn must then go on, so that can no longer be withdrawn.
func (t *turn) steered() bool {
	return len(t.Log.Take()) > 0
}

func (t *turn) tell(text string) {
	t.Log.Add(history.Addition{Message: model.Message{Role: model.User, Text: text}})
}

func (t *turn) notice(message string) {
	t.Emit(api.TaskEvent{Type: api.EventNotice, Message: t.Tools.Redact(message)})
}

// warn gives a notice once in a turn.
func (t *turn) warn(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !t.warned[message] {
		t.warned[message] = true
		t.notice(message)
	}
}
