package loop

import (
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tenon/agent/internal/history"
	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
	"tenon/internal/api"
	"tenon/tools"
	"tenon/workspace"
)

const (
	parallelReads = 8
	// maxStreamed bounds the output of one call that is sent as events and stored. Its result still has the end.
	maxStreamed = 1 << 20
)

// job is one of a reply's calls on its way through the dispatcher.
type job struct {
	model.Call
	// cut is set for a call that the end of the reply interrupted.
	cut    bool
	seen   *tools.Seen
	result tools.Result
	took   time.Duration
}

// runCalls answers a reply's calls in order, running each stretch of read-only ones in parallel.
func (t *turn) runCalls(ctx context.Context, reply model.Reply) *ending {
	jobs := t.jobs(reply)
	for next := 0; next < len(jobs); {
		batch := t.batch(jobs[next:])
		t.runBatch(ctx, batch)
		for _, j := range batch {
			t.Emit(resultEvent(j.ID, j.result))
			t.repeats.note(j)
			next++
			t.answer(j, len(jobs), next == len(jobs) && t.repeats.step() >= repeatsToWarn)
		}
	}
	if t.repeats.streak >= repeatsToStop && !t.steered() {
		return end(api.Limit, "The model is stuck, repeating %s with the same result. Send a hint to go on.", jobs[0].Name)
	}
	return nil
}

func (t *turn) jobs(reply model.Reply) []*job {
	var jobs []*job
	for i, call := range reply.Calls {
		j := &job{Call: call, seen: t.seen(), cut: reply.Stop == model.Truncated && i == len(reply.Calls)-1}
		// The model has not yet seen what a view shows when it writes the same file in the same reply.
		if t.reads(call) && slices.ContainsFunc(reply.Calls[i:], func(later model.Call) bool {
			return later.Name == "write_file" && slices.Equal(t.paths(later), t.paths(call))
		}) {
			j.seen = new(tools.Seen)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// batch is the first job, or the stretch of read-only ones that starts with it.
func (t *turn) batch(jobs []*job) []*job {
	if other := slices.IndexFunc(jobs, func(j *job) bool { return !t.reads(j.Call) }); other >= 0 {
		return jobs[:max(other, 1)]
	}
	return jobs
}

func (t *turn) reads(call model.Call) bool {
	return slices.ContainsFunc(t.specs, func(spec tools.Spec) bool { return spec.Name == call.Name && spec.Reads })
}

func (t *turn) runBatch(ctx context.Context, batch []*job) {
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for _, j := range batch {
		t.Emit(callEvent(j.Call))
		if j.cut {
			j.result = tools.Result{Kind: workspace.InvalidArgument, Text: prompt.CallCutOff.String()}
			continue
		}
		group.Go(func() error {
			began := time.Now()
			j.result = t.dispatch(ctx, j.Call, tools.Call{Seen: j.seen})
			j.took = time.Since(began)
			return nil
		})
	}
	_ = group.Wait() // a failure is a result
}

// dispatch runs a call in the task's changeset, with the options already in request.
func (t *turn) dispatch(ctx context.Context, call model.Call, request tools.Call) tools.Result {
	request.Name, request.Arguments = call.Name, json.RawMessage(call.Arguments)
	request.Changeset, request.TaskID, request.ReadOnly = t.Changeset, t.ID, t.Mode == Ask || t.planning
	var streamed atomic.Int64
	request.Output = func(delta string) {
		switch total := streamed.Add(int64(len(delta))); {
		case delta == "" || total-int64(len(delta)) > maxStreamed:
			return
		case total > maxStreamed:
			delta += "\n[No more is shown until the command ends.]\n"
		}
		t.Emit(api.TaskEvent{Type: api.EventToolOutput, CallID: call.ID, Delta: delta})
	}
	// Output that comes after the result, as a background job's might, belongs to no turn.
	defer streamed.Store(maxStreamed + 1)
	return t.Tools.Call(ctx, request)
}

// answer gives the model the result of one of a reply's calls, with the rules of any folder that it first touched.
func (t *turn) answer(j *job, calls int, warn bool) {
	// One result may take a quarter of the window, and several share a half.
	text := clip(j.result.Text, t.window.share(2*min(max(calls, 2), parallelReads)))
	if len(text) != len(j.result.Text) {
		t.forgetSeen() // the record would vouch for lines that were cut
	}
	rules, digests := t.rules(t.folders(j.Call), t.Log.Transcript().Rules)
	if rules != nil {
		text += "\n\n" + prompt.NestedRules.With(rules)
	}
	if warn {
		text += "\n\n" + prompt.Repeating.String()
	}
	if text == "" {
		text = "Done."
	}
	result := model.Result{CallID: j.ID, Text: text, Failed: !j.result.OK()}
	t.Log.Add(history.Addition{Message: model.Message{Role: model.User, Results: []model.Result{result}}, Rules: digests})
}

func (t *turn) seen() *tools.Seen {
	if t.Memory.seen == nil {
		t.Memory.seen = new(tools.Seen)
	}
	return t.Memory.seen
}

func (t *turn) forgetSeen() {
	t.Memory.seen = nil
}

func callEvent(call model.Call) api.TaskEvent {
	return api.TaskEvent{Type: api.EventToolCall, CallID: call.ID, Name: call.Name, Arguments: call.Object()}
}

func resultEvent(callID string, result tools.Result) api.TaskEvent {
	return api.TaskEvent{Type: api.EventToolResult, CallID: callID, OK: result.OK(), Kind: string(result.Kind), Text: result.Text}
}
