package agenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

const outputTokens = 20

type object = map[string]any

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// pieces splits text the way a stream does: anywhere between characters.
func pieces(text string) []string {
	var all []string
	for piece := range slices.Chunk([]rune(text), 7) {
		all = append(all, string(piece))
	}
	return all
}

func (r Reply) finish(withCalls, without string) string {
	if len(r.Calls) > 0 {
		return cmp.Or(r.Finish, withCalls)
	}
	return cmp.Or(r.Finish, without)
}

func (m *Model) streamOpenAI(reply Reply, inputTokens int) []string {
	var events []string
	chunk := func(body object) { events = append(events, "data: "+encode(body)+"\n\n") }
	delta := func(delta object) { chunk(object{"choices": []object{{"index": 0, "delta": delta}}}) }

	delta(object{"role": "assistant", "content": ""})
	for _, piece := range pieces(reply.Reasoning) {
		delta(object{"reasoning_content": piece})
	}
	for _, piece := range pieces(reply.Text) {
		delta(object{"content": piece})
	}
	for n, call := range reply.Calls {
		delta(object{"tool_calls": []object{{
			"index": n, "id": m.newCallID(), "type": "function", "function": object{"name": call.Name},
		}}})
		for _, piece := range pieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": n, "function": object{"arguments": piece}}}})
		}
	}
	chunk(object{"choices": []object{
		{"index": 0, "delta": object{}, "finish_reason": reply.finish("tool_calls", "stop")},
	}})
	chunk(object{
		"choices": []object{}, "usage": object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens},
	})
	return append(events, "data: [DONE]\n\n")
}

func (m *Model) streamAnthropic(reply Reply, inputTokens int) []string {
	var events []string
	event := func(kind string, body object) {
		body["type"] = kind
		events = append(events, fmt.Sprintf("event: %s\ndata: %s\n\n", kind, encode(body)))
	}
	index := 0
	block := func(start object, deltaType, field, text string, last ...object) {
		event("content_block_start", object{"index": index, "content_block": start})
		for _, piece := range pieces(text) {
			event("content_block_delta", object{"index": index, "delta": object{"type": deltaType, field: piece}})
		}
		for _, delta := range last {
			event("content_block_delta", object{"index": index, "delta": delta})
		}
		event("content_block_stop", object{"index": index})
		index++
	}

	event("message_start", object{"message": object{
		"role": "assistant", "content": []object{}, "usage": object{"input_tokens": inputTokens},
	}})
	if reply.Reasoning != "" {
		block(object{"type": "thinking"}, "thinking_delta", "thinking", reply.Reasoning,
			object{"type": "signature_delta", "signature": "c2lnbmVk"})
	}
	if reply.Text != "" {
		block(object{"type": "text"}, "text_delta", "text", reply.Text)
	}
	for _, call := range reply.Calls {
		block(object{"type": "tool_use", "id": m.newCallID(), "name": call.Name, "input": object{}},
			"input_json_delta", "partial_json", call.Arguments)
	}
	event("message_delta", object{
		"delta": object{"stop_reason": reply.finish("tool_use", "end_turn")},
		"usage": object{"output_tokens": outputTokens},
	})
	event("message_stop", object{})
	return events
}

func (m *Model) streamResponses(reply Reply, inputTokens int) []string {
	var events []string
	event := func(kind string, body object) {
		body["type"] = "response." + kind
		events = append(events, fmt.Sprintf("event: response.%s\ndata: %s\n\n", kind, encode(body)))
	}
	index := 0
	item := func(whole object, deltaType, text string) {
		whole["id"] = fmt.Sprint("item_", index)
		event("output_item.added", object{
			"output_index": index, "item": object{"type": whole["type"], "id": whole["id"]},
		})
		for _, piece := range pieces(text) {
			event(deltaType+".delta", object{"output_index": index, "delta": piece})
		}
		event("output_item.done", object{"output_index": index, "item": whole})
		index++
	}

	event("created", object{"response": object{"status": "in_progress"}})
	if reply.Reasoning != "" {
		summary := []object{{"type": "summary_text", "text": reply.Reasoning}}
		item(object{"type": "reasoning", "summary": summary, "encrypted_content": "c2VhbGVk"},
			"reasoning_summary_text", reply.Reasoning)
	}
	if reply.Text != "" {
		content := []object{{"type": "output_text", "text": reply.Text}}
		item(object{"type": "message", "role": "assistant", "content": content}, "output_text", reply.Text)
	}
	for _, call := range reply.Calls {
		whole := object{
			"type": "function_call", "call_id": m.newCallID(), "name": call.Name, "arguments": call.Arguments,
		}
		item(whole, "function_call_arguments", call.Arguments)
	}
	status := "completed"
	if reply.Finish != "" {
		status = "incomplete"
	}
	event(status, object{"response": object{
		"status": status, "incomplete_details": object{"reason": reply.Finish},
		"usage": object{"input_tokens": inputTokens, "output_tokens": outputTokens},
	}})
	return events
}
