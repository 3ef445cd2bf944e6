package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"tenon/agent/internal/model"
)

// chatChunk is one event of a chat-completions stream. The SDK's own type and accumulator follow OpenAI alone:
// they have no reasoning, and they merge calls that share an index.
type chatChunk struct {
	Error   any
	Choices []struct {
		// A server that doesn't stream sends Message.
		Delta, Message *chatDelta
		FinishReason   string `json:"finish_reason"`
		// NativeReason is that of the provider behind OpenRouter.
		NativeReason string `json:"native_finish_reason"`
	}
	Usage *struct {
		Prompt     int          `json:"prompt_tokens"`
		Completion int          `json:"completion_tokens"`
		Details    cacheDetails `json:"prompt_tokens_details"`
	}
}

type cacheDetails struct {
	Cached  int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens"`
}

func (d cacheDetails) with(input, output int) model.Usage {
	return model.Usage{Input: input, Output: output, Cached: d.Cached, CacheWritten: d.Written}
}

type chatDelta struct {
	Content            looseText
	Refusal, Reasoning looseText
	ReasoningContent   *looseText       `json:"reasoning_content"`
	ReasoningDetails   []map[string]any `json:"reasoning_details"`
	ExtraContent       any              `json:"extra_content"`
	ToolCalls          []chatCallDelta  `json:"tool_calls"`
}

type chatCallDelta struct {
	Index    *int
	ID       string
	Function struct {
		Name      string
		Arguments json.RawMessage
	}
	ExtraContent any `json:"extra_content"`
}

// looseText is a string, or a list of parts that have text.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, (*string)(t)) != nil && json.Unmarshal(data, &parts) == nil {
		for _, part := range parts {
			*t += looseText(part.Text)
		}
	}
	return nil
}

// chatEcho holds the fields outside OpenAI's format that go back with a reply.
type chatEcho struct {
	Message map[string]any `json:"message,omitempty"`
	// Calls has each call's extra_content, where Gemini puts its thought signature.
	Calls map[int]any `json:"calls,omitempty"`
}

// chatReply gathers a reply from its chunks.
type chatReply struct {
	listener model.Listener
	splitter thinkSplitter
	text     strings.Builder
	// reasoning is keyed by the name of the field that it came in.
	reasoning map[string][]byte
	details   []map[string]any
	extra     any
	calls     []*chatCall
	finish    string
	refused   bool
	// unstreamed is set for a reply that came in one piece.
	unstreamed bool
	usage      model.Usage
}

type chatCall struct {
	index     *int
	id, name  string
	arguments []byte
	extra     any
}

func newChatReply(listener model.Listener) *chatReply {
	r := &chatReply{listener: listener, reasoning: map[string][]byte{}}
	r.splitter = thinkSplitter{thinking: listener.Thinking, text: func(delta string) {
		r.text.WriteString(delta)
		listener.Text(delta)
	}}
	return r
}

func (r *chatReply) add(data []byte) error {
	var chunk chatChunk
	if err := json.Unmarshal(data, &chunk); err != nil {
		return fmt.Errorf("the server sent a chunk that is not a chat completion: %w", err)
	}
	if chunk.Error != nil {
		return model.ParseRefusal(0, data)
	}
	if usage := chunk.Usage; usage != nil {
		r.usage = usage.Details.with(usage.Prompt, usage.Completion)
	}
	if len(chunk.Choices) > 0 {
		choice := chunk.Choices[0]
		r.finish, r.unstreamed = cmp.Or(choice.FinishReason, r.finish), choice.Delta == nil && choice.Message != nil
		if strings.Contains(choice.NativeReason, "MALFORMED") {
			r.finish = choice.NativeReason
		}
		if delta := cmp.Or(choice.Delta, choice.Message); delta != nil {
			r.addDelta(delta)
		}
	}
	return nil
}

func (r *chatReply) ended() bool {
	return r.finish != ""
}

func (r *chatReply) addDelta(delta *chatDelta) {
	thought := delta.Reasoning
	if thought != "" {
		r.reasoning["reasoning"] = append(r.reasoning["reasoning"], thought...)
	}
	// DeepSeek wants this field back even when it is empty.
	if content := delta.ReasoningContent; content != nil {
		thought = cmp.Or(*content, thought)
		r.reasoning["reasoning_content"] = append(r.reasoning["reasoning_content"], *content...)
	}
	r.listener.Thinking(string(thought))
	for _, detail := range delta.ReasoningDetails {
		r.addDetail(detail)
	}
	if delta.ExtraContent != nil {
		r.extra = delta.ExtraContent
	}
	r.splitter.add(string(delta.Content + delta.Refusal))
	r.refused = r.refused || delta.Refusal != ""
	for _, piece := range delta.ToolCalls {
		r.addCall(piece)
	}
}

// addDetail joins the pieces of one of OpenRouter's reasoning details, whose signature covers the whole text.
func (r *chatReply) addDetail(piece map[string]any) {
	field := map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}[fmt.Sprint(piece["type"])]
	key := func(detail map[string]any) string { return fmt.Sprint(detail["type"], detail["index"]) }
	if last := len(r.details) - 1; field != "" && last >= 0 && key(r.details[last]) == key(piece) {
		before, _ := r.details[last][field].(string)
		more, _ := piece[field].(string)
		maps.DeleteFunc(piece, func(_ string, value any) bool { return value == nil || value == "" })
		maps.Copy(r.details[last], piece)
		r.details[last][field] = before + more
	} else if piece != nil {
		r.details = append(r.details, piece)
	}
}

func (r *chatReply) addCall(piece chatCallDelta) {
	var arguments string
	if raw := piece.Function.Arguments; json.Unmarshal(raw, &arguments) != nil {
		arguments = string(raw) // an object
	}
	r.listener.Other(piece.Function.Name + arguments)
	call := r.continued(piece, arguments)
	if call == nil {
		call = &chatCall{index: piece.Index}
		r.calls = append(r.calls, call)
	}
	call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
	if string(call.arguments) == "{}" && arguments != "" {
		call.arguments = nil // a placeholder that some servers open with
	}
	call.arguments = append(call.arguments, arguments...)
	if piece.ExtraContent != nil {
		call.extra = piece.ExtraContent
	}
}

// continued finds the call that a piece belongs to, or nil if it starts one. Neither index nor id can be relied on:
// servers leave either out, or give every call the same.
func (r *chatReply) continued(piece chatCallDelta, arguments string) *chatCall {
	for i := len(r.calls) - 1; i >= 0; i-- {
		call := r.calls[i]
		otherIndex := piece.Index != nil && call.index != nil && *piece.Index != *call.index
		otherID := piece.ID != "" && call.id != "" && piece.ID != call.id
		if otherIndex || otherID {
			continue
		}
		// A name after a whole call starts the next one, unless it merely repeats that call's id.
		repeat := piece.ID != "" && arguments == ""
		if piece.Function.Name != "" && call.name != "" && !repeat && json.Valid(call.arguments) {
			return nil
		}
		return call
	}
	return nil
}

// stops has the finish reasons, in lower case, after which a reply can be used. Servers have their own words for each.
var stops = map[string]model.Stop{
	"stop": model.Finished, "tool_calls": model.Finished, "tool_call": model.Finished, "function_call": model.Finished,
	"end_turn": model.Finished, "tool_use": model.Finished, "stop_sequence": model.Finished, "eos": model.Finished,
	"eos_token": model.Finished, "complete": model.Finished,

	"length": model.Truncated, "max_tokens": model.Truncated, "model_length": model.Truncated,
	"model_context_window_exceeded": model.Truncated,

	"content_filter": model.Refused, "refusal": model.Refused, "safety": model.Refused, "recitation": model.Refused,
	"prohibited_content": model.Refused, "sensitive": model.Refused,
}

func stopOf(reason string) (model.Stop, error) {
	// Gemini adds the filter's name.
	kind, _, _ := strings.Cut(strings.ToLower(reason), ":")
	if stop, known := stops[kind]; known && !strings.Contains(reason, "MALFORMED") {
		return stop, nil
	}
	return 0, model.EndedBadly(reason)
}

// whole ends the reply. marked is set if the stream had its end marker, which makes up for a missing finish reason.
func (r *chatReply) whole(e endpoint, marked bool) (model.Reply, error) {
	r.splitter.flush()
	reply := model.Reply{Message: model.Message{Text: r.text.String()}, Usage: r.usage}
	if r.finish == "" && (!marked && !r.unstreamed || reply.Text == "" && len(r.calls) == 0) {
		return model.Reply{}, model.ErrIncomplete
	}
	var err error
	if reply.Stop, err = stopOf(cmp.Or(r.finish, "stop")); err != nil {
		return model.Reply{}, err
	}
	if r.refused {
		reply.Stop = model.Refused
	}
	echo := chatEcho{Message: map[string]any{}, Calls: map[int]any{}}
	for i, call := range r.calls {
		reply.Calls = append(reply.Calls, model.Call{ID: call.id, Name: call.name, Arguments: string(call.arguments)})
		if call.extra != nil {
			echo.Calls[i] = call.extra
		}
	}
	for field, text := range r.reasoning {
		echo.Message[field] = string(text)
	}
	if r.details != nil {
		echo.Message["reasoning_details"] = r.details
	}
	if r.extra != nil {
		echo.Message["extra_content"] = r.extra
	}
	if len(echo.Message)+len(echo.Calls) == 0 {
		return reply, nil
	}
	return reply, e.setEcho(&reply, echo)
}
