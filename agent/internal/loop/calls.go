package loop

import (
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
	"tenon/internal/api"
	"tenon/internal/picture"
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
	images []picture.Image
	took   time.Duration
}

// runCalls answers a reply's calls in order, running each stretch of read-only ones in parallel.
func (t *turn) runCalls(ctx context.Context, reply model.Reply) *ending {
	jobs := t.jobs(reply)
	for next := 0; next < len(jobs); {
		batch := t.batch(jobs[next:])
		t.runBatch(ctx, batch)
		for _, j := range batch {
			t.Emit(resultEvent(j.Call, j.result))
			t.repeats.note(j)
			next++
			t.answer(j, len(jobs), next == len(jobs) && t.repeats.step() >= repeatsToWarn)
		}
	}
	t.supplement(jobs)
	if t.keepsCutting(jobs) && !t.steered() {
		return end(api.Limit, keepsBeingCut)
	}
	if t.repeats.streak >= repeatsToStop && !t.steered() {
		return end(api.Limit, "The model is stuck, repeating %s with the same result. Send a hint to go on.",
			jobs[0].Name)
	}
	return nil
}

// keepsCutting reports whether the model goes on making calls that are too long, without getting any edit through.
func (t *turn) keepsCutting(jobs []*job) bool {
	for _, j := range jobs {
		if j.cut {
			t.cutCalls++
		} else if j.result.OK() && t.spec(j.Call).Stages {
			t.cutCalls = 0
		}
	}
	return jobs[len(jobs)-1].cut && t.cutCalls > secondChances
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
	return t.spec(call).Reads
}

// spec is zero for a tool that doesn't exist.
func (t *turn) spec(call model.Call) tools.Spec {
	if i := slices.IndexFunc(t.specs, func(spec tools.Spec) bool { return spec.Name == call.Name }); i >= 0 {
		return t.specs[i]
	}
	return tools.Spec{}
}

func (t *turn) runBatch(ctx context.Context, batch []*job) {
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for _, j := range batch {
		t.Emit(t.callEvent(j.Call))
		if j.cut {
			j.result = tools.Result{Kind: workspace.InvalidArgument, Text: prompt.CallCutOff.String()}
			continue
		}
		group.Go(func() error {
			began := time.Now()
			j.result = t.dispatch(ctx, j.Call, tools.Call{Seen: j.seen})
			j.took = time.Since(began)
			j.images = fitImage(&j.result)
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
