package provider

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"tenon/agent/internal/model"
)

// eventStream is a response with an event for each line.
func eventStream(lines string) *http.Response {
	var body strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		kind, data, _ := strings.Cut(line, " ")
		body.WriteString("event: " + kind + "\ndata: {\"type\":\"" + kind + "\"," + data + "}\n\n")
	}
	return &http.Response{StatusCode: http.StatusOK, Request: &http.Request{},
		Body: io.NopCloser(strings.NewReader(body.String()))}
}

func listenerTo(text *string) model.Listener {
	return model.Listener{Text: func(delta string) { *text += delta }, Thinking: func(string) {}, Other: func(string) {}}
}

func FuzzResponsesReply(f *testing.F) {
	f.Add(`response.output_text.delta "delta":"a"
response.output_item.added "output_index":1,"item":{"type":"function_call","call_id":"1","name":"view"}
response.function_call_arguments.delta "output_index":1,"delta":"{}"
response.output_item.done "output_index":2,"item":{"type":"reasoning","encrypted_content":"x","summary":[{"text":"b"}]}
response.completed "response":{"output":[{"type":"message","content":[{"text":"a"}]}],"usage":{"input_tokens":3}}`)
	f.Fuzz(func(t *testing.T, events string) {
		var streamed string
		gathered := &responsesReply{listener: listenerTo(&streamed)}
		if _, err := readEvents(eventStream(events), gathered); err != nil {
			return
		}
		if reply, err := gathered.whole(endpoint{}); err == nil && reply.Text != streamed {
			t.Errorf("%q was streamed, but the reply is %q", streamed, reply.Text)
		}
	})
}

func FuzzMessagesReply(f *testing.F) {
	f.Add(`message_start "message":{"content":[],"usage":{"input_tokens":3}}
content_block_start "index":0,"content_block":{"type":"thinking","signature":"s"}
content_block_start "index":1,"content_block":{"type":"text"}
content_block_delta "index":1,"delta":{"type":"text_delta","text":"a"}
content_block_start "index":2,"content_block":{"type":"tool_use","id":"1","name":"view","input":{}}
content_block_delta "index":2,"delta":{"type":"input_json_delta","partial_json":"{\"pa"}
content_block_stop "index":2
message_delta "delta":{"stop_reason":"tool_use"}`)
	f.Add(`error "error":{"type":"overloaded_error","message":"Busy"}`)
	f.Fuzz(func(t *testing.T, events string) {
		var streamed string
		x := exchange{listener: listenerTo(&streamed)}
		decoder := ssestream.NewDecoder(eventStream(events))
		reply, err := x.readMessage(ssestream.NewStream[anthropic.MessageStreamEventUnion](decoder, nil))
		if err == nil && streamed == "" && reply.Text != "" && !strings.Contains(events, "message_start") {
			t.Errorf("nothing was streamed of %q", reply.Text)
		}
	})
}
