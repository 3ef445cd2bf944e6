package loop

import (
	"bytes"
	"context"
	"strings"

	"tenon/agent/internal/history"
	"tenon/agent/internal/model"
	"tenon/agent/internal/plan"
	"tenon/agent/internal/prompt"
	"tenon/internal/api"
)

// ask gets the model's next reply into the history, after making room and delivering what the person has said.
func (t *turn) ask(ctx context.Context) (model.Reply, error) {
	prompts := t.Log.Take()
	if err := t.follow(ctx); err != nil {
		return model.Reply{}, err
	}
	if t.window.crowded(t.request(), t.client.MaxOutput) {
		if err := t.compact(ctx, windowFull); err != nil {
			return model.Reply{}, err
		}
	}
	t.brief(ctx, prompts)
	if err := t.Log.Err(); err != nil {
		return model.Reply{}, err
	}
	request, reply, err := t.send(ctx)
	if err != nil {
		return model.Reply{}, err
	}
	t.count(reply.Usage, reply.Usage.Input+reply.Usage.Output)
	if warning := t.window.measured(request, reply.Usage); warning != "" {
		t.notice(warning)
	}
	t.findCalls(&reply)
	if reply.Stop != model.Refused && (len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) != "") {
		t.Log.Add(history.Addition{Message: reply.Message})
	}
	return reply, nil
}

// follow takes up the mode and the model that the person last chose.
func (t *turn) follow(ctx context.Context) error {
	header := t.Log.Header()
	if header.Mode != t.Mode {
		t.Mode, t.planning = header.Mode, header.Mode == Plan
	}
	if t.client != nil && header.ChosenModel == t.chosen {
		return nil
	}
	client, err := t.Connect(header.ChosenModel)
	if err != nil {
		return err
	}
	t.client, t.chosen, t.textTools = client, header.ChosenModel, false
	t.Log.UseModel(client.Model)
	t.inspect(ctx)
	return nil
}

// send makes a request, and again in another form if the server refuses its tools, its size or its reasoning.
func (t *turn) send(ctx context.Context) (model.Request, model.Reply, error) {
	listener := model.Listener{
		Text:     func(delta string) { t.Emit(api.TaskEvent{Type: api.EventText, Delta: delta}) },
		Thinking: func(delta string) { t.Emit(api.TaskEvent{Type: api.EventThinking, Delta: delta}) },
		Notice:   t.notice,
	}
	for summaries := 0; ; {
		request := t.request()
		reply, err := t.client.Ask(ctx, request, listener)
		// A summary may itself be too long for the real window, but a lone prompt can't be made shorter.
		canShrink := summaries < secondChances && (len(request.Messages) > 1 || summaries > 0)
		switch {
		case err == nil && t.droppedTools(ctx, request):
			t.count(reply.Usage, reply.Usage.Input)
		case model.RefusesTools(err) && !t.textTools:
			t.useTextTools()
		case model.IsOverflow(err) && canShrink:
			summaries++
			t.window.overflowed(request)
			if err := t.compact(ctx, windowFull); err != nil {
				return request, reply, err
			}
		case model.RefusesReasoning(err) && summaries == 0:
			summaries++
			if err := t.compact(ctx, staleReasoning); err != nil {
				return request, reply, err
			}
		default:
			return request, reply, err
		}
	}
}

func (t *turn) request() model.Request {
	request := model.Request{
		System: prompt.System(t.Mode), Messages: t.Log.Transcript().Messages, Tools: t.offered(), Conversation: t.ID,
	}
	if t.textTools {
		return asText(request)
	}
	return request
}

func (t *turn) offered() []model.Tool {
	var offered []model.Tool
	for _, spec := range t.specs {
		if t.Mode != Ask || !spec.Stages {
			// The dispatcher refuses an unknown argument anyway, and models assume as much.
			schema := bytes.Replace(spec.InputSchema, []byte(`"additionalProperties":false,`), nil, 1)
			offered = append(offered, model.Tool{
				Name: spec.Name, Description: spec.Description, Schema: schema,
			})
		}
	}
	return offered
}

// findCalls turns calls that the model wrote as text into real ones. A proposed plan only looks like them.
func (t *turn) findCalls(reply *model.Reply) {
	if len(reply.Calls) > 0 {
		return
	}
	if t.planning {
		if steps, err := plan.Extract(reply.Text); steps != nil || err != nil {
			return
		}
	}
	words, calls := model.CallsInText(reply.Text, t.offered())
	if calls != nil && reply.Stop == model.Truncated && model.LastCallIsClosed(reply.Text) {
		reply.Stop = model.Finished // only the words after it were cut off
	}
	reply.Text, reply.Calls = words, model.Repair(calls, t.Log.Transcript().Messages)
}

// count reports what a model call used, and the tokens that the conversation holds after it.
func (t *turn) count(usage model.Usage, conversation int) {
	if usage == (model.Usage{}) {
		return
	}
	t.Emit(api.TaskEvent{
		Type: api.EventUsage, InputTokens: usage.Input, OutputTokens: usage.Output, CachedTokens: usage.Cached,
		Cost: t.client.Price.Of(usage), Total: &api.Usage{ContextTokens: conversation, Window: t.window.size},
	})
}
