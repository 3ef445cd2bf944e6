package loop

import (
	"context"
	"strings"

	"tenon/agent/internal/event"
	"tenon/agent/internal/history"
	"tenon/agent/internal/model"
	"tenon/agent/internal/plan"
	"tenon/agent/internal/prompt"
)

// ask gets the model's next reply into the history, after making room and delivering what the person has said.
func (t *turn) ask(ctx context.Context) (model.Reply, error) {
	if t.window.crowded(t.request(), t.Model.MaxOutput) {
		if err := t.compact(ctx); err != nil {
			return model.Reply{}, err
		}
	}
	t.brief(ctx)
	if err := t.Log.Err(); err != nil {
		return model.Reply{}, err
	}
	listener := model.Listener{
		Text:     func(delta string) { t.Emit(event.Event{Type: event.Text, Delta: delta}) },
		Thinking: func(delta string) { t.Emit(event.Event{Type: event.Thinking, Delta: delta}) },
		Notice:   t.notice,
	}
	request := t.request()
	reply, err := t.Model.Ask(ctx, request, listener)
	// One summary may not be enough, when it is itself too long for the real window.
	for tries := 0; model.IsOverflow(err) && tries < secondChances && len(request.Messages)+tries > 1; tries++ {
		t.window.overflowed(request)
		if err = t.compact(ctx); err == nil {
			request = t.request()
			reply, err = t.Model.Ask(ctx, request, listener)
		}
	}
	if err != nil {
		return model.Reply{}, err
	}
	t.count(reply.Usage)
	if warning := t.window.measured(request, reply.Usage); warning != "" {
		t.notice(warning)
	}
	t.findCalls(&reply, request)
	if reply.Stop != model.Refused && (len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) != "") {
		t.Log.Add(history.Addition{Message: reply.Message})
	}
	return reply, nil
}

func (t *turn) request() model.Request {
	request := model.Request{System: prompt.System(t.Mode), Messages: t.Log.Transcript().Messages}
	for _, spec := range t.specs {
		if t.Mode != Ask || !spec.Stages {
			request.Tools = append(request.Tools, model.Tool{Name: spec.Name, Description: spec.Description, Schema: spec.InputSchema})
		}
	}
	return request
}

// findCalls turns calls that the model wrote as text into real ones. A proposed plan only looks like them.
func (t *turn) findCalls(reply *model.Reply, request model.Request) {
	if len(reply.Calls) > 0 {
		return
	}
	if t.planning {
		if steps, err := plan.Extract(reply.Text); steps != nil || err != nil {
			return
		}
	}
	words, calls := model.CallsInText(reply.Text, request.Tools)
	reply.Text, reply.Calls = words, model.Repair(calls, request.Messages)
}

func (t *turn) count(usage model.Usage) {
	if usage != (model.Usage{}) {
		t.Emit(event.Event{Type: event.Usage, InputTokens: usage.Input, OutputTokens: usage.Output, CachedTokens: usage.Cached})
	}
}
