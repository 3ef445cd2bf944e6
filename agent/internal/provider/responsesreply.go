package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"tenon/agent/internal/model"
)

// responsesEvent is one event of a Responses stream. A server that doesn't stream sends the response by itself.
type responsesEvent struct {
	Type        string
	Delta       looseText
	OutputIndex int `json:"output_index"`
	Item        *outputItem
	Response    *wholeResponse
	wholeResponse
}

type wholeResponse struct {
	Status     string
	Error      json.RawMessage
	Output     []outputItem
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int          `json:"input_tokens"`
		Output  int          `json:"output_tokens"`
		Details cacheDetails `json:"input_tokens_details"`
	}
}

// outputItem is a message, some reasoning or a call. Its JSON form is also that of the item sent back.
type outputItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id,omitempty"`
	Role      string          `json:"role,omitempty"`
	Status    string          `json:"status,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	Summary   json.RawMessage `json:"summary,omitempty"`
	Encrypted string          `json:"encrypted_content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
}

// parts joins the text and the refusals in a list of parts.
func parts(list json.RawMessage) (text, refusal string) {
	var decoded []struct{ Text, Refusal string }
	_ = json.Unmarshal(list, &decoded) // an item may have none
	for _, part := range decoded {
		text, refusal = text+part.Text, refusal+part.Refusal
	}
	return text, refusal
}

// responsesReply gathers a reply from its events.
type responsesReply struct {
	listener model.Listener
	// items and arguments are by their place in the output. arguments serve for a call that never ends.
	items     map[int]outputItem
	arguments map[int][]byte
	text      strings.Builder
	thought   bool
	end       *wholeResponse
}

func (r *responsesReply) ended() bool {
	return r.end != nil
}

func (r *responsesReply) add(data []byte) error {
	var event responsesEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return fmt.Errorf("the server sent an event that is not of the Responses API: %w", err)
	}
	if r.items == nil {
		r.items, r.arguments = map[int]outputItem{}, map[int][]byte{}
	}
	switch delta := string(event.Delta); strings.TrimPrefix(event.Type, "response.") {
	case "output_text.delta":
		r.say(delta)
	case "reasoning_summary_part.added":
		if r.thought {
			r.listener.Thinking("\n\n")
		}
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		r.thought = true
		r.listener.Thinking(delta)
	case "function_call_arguments.delta", "refusal.delta":
		r.arguments[event.OutputIndex] = append(r.arguments[event.OutputIndex], delta...)
		r.listener.Other(delta)
	case "output_item.added", "output_item.done":
		if event.Item != nil {
			r.items[event.OutputIndex] = *event.Item
			r.listener.Other(event.Item.Type)
		}
	case "completed", "incomplete", "failed", "cancelled":
		r.end = cmp.Or(event.Response, &wholeResponse{})
		r.end.Status = cmp.Or(r.end.Status, strings.TrimPrefix(event.Type, "response."))
		return io.EOF
	case "error":
		return model.ParseRefusal(0, data)
	case "":
		r.end = &event.wholeResponse
	}
	return nil
}

func (r *responsesReply) say(delta string) {
	r.text.WriteString(delta)
	r.listener.Text(delta)
}

func (r *responsesReply) whole(e endpoint) (model.Reply, error) {
	stop, err := r.stop()
	if err != nil {
		return model.Reply{}, err
	}
	usage := r.end.Usage
	reply := model.Reply{Stop: stop, Usage: usage.Details.with(usage.Input, usage.Output)}
	streamed := r.text.Len() > 0
	items := r.output()
	for _, item := range items {
		text, refusal := parts(item.Content)
		switch {
		case item.Type == "function_call":
			reply.Calls = append(reply.Calls, model.Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
		case refusal != "":
			reply.Stop, reply.Explanation = model.Refused, refusal
		case item.Type == "message" && !streamed:
			r.say(text)
		case item.Type == "reasoning" && !r.thought:
			summary, _ := parts(item.Summary)
			r.listener.Thinking(cmp.Or(summary, text))
		}
	}
	reply.Text = r.text.String()
	if layout := echoOf(items, reply.Text); layout != nil {
		return reply, e.setEcho(&reply, layout)
	}
	return reply, nil
}

func (r *responsesReply) stop() (model.Stop, error) {
	switch {
	case r.end == nil:
		return 0, model.ErrIncomplete
	case len(r.end.Error) > 0 && string(r.end.Error) != "null":
		return 0, model.ParseRefusal(0, r.end.Error)
	case r.end.Status == "completed":
		return model.Finished, nil
	case r.end.Incomplete.Reason == "max_output_tokens":
		return model.Truncated, nil
	case r.end.Incomplete.Reason == "content_filter":
		return model.Refused, nil
	}
	return 0, model.EndedBadly(cmp.Or(r.end.Incomplete.Reason, r.end.Status))
}

// output prefers the streamed items: some servers end with an empty list.
func (r *responsesReply) output() (items []outputItem) {
	if len(r.items) < len(r.end.Output) {
		return r.end.Output
	}
	for _, place := range slices.Sorted(maps.Keys(r.items)) {
		item := r.items[place]
		if item.Type == "function_call" && item.Arguments == "" {
			item.Arguments = string(r.arguments[place])
		}
		items = append(items, item)
	}
	return items
}

// echoOf lists the items to send back, or none if they don't hold all of the reply's text.
func echoOf(items []outputItem, said string) (layout []outputItem) {
	whole, kept := true, ""
	for _, item := range items {
		text, _ := parts(item.Content)
		switch {
		case item.Type == "function_call":
			layout = append(layout, outputItem{Type: item.Type, ID: item.ID})
		case item.Type == "message" && text != "":
			layout, kept = append(layout, item), kept+text
		case item.Type == "reasoning" && (item.Encrypted != "" || text != ""):
			item.Status = ""
			if item.Summary == nil {
				item.Summary = json.RawMessage("[]")
			}
			layout = append(layout, item)
		case item.Type == "reasoning":
			whole = false // a server that stores nothing can't find it by its id
		}
	}
	// Reasoning that nothing follows is refused, and so is an id whose reasoning is missing.
	for len(layout) > 0 && layout[len(layout)-1].Type == "reasoning" {
		layout = layout[:len(layout)-1]
	}
	if !whole || kept != said || len(layout) == 0 {
		return nil
	}
	return layout
}
