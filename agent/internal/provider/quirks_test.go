package provider

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/agent/internal/model"
)

func events(chunks ...string) (stream string) {
	for _, chunk := range chunks {
		stream += "data: " + chunk + "\n\n"
	}
	return stream
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func piece(head, name, arguments string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]`, head, name, arguments))
}

func finish(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

var stop = finish("stop")

// ask renders a reply as "thinking|text|calls", or its error.
func ask(t *testing.T, client *model.Client) string {
	var thinking, text string
	reply, err := client.Ask(t.Context(), hello, model.Listener{Text: func(d string) { text += d }, Thinking: func(d string) { thinking += d }})
	if err != nil {
		return "error: " + err.Error()
	}
	if text != reply.Text {
		t.Errorf("%q was streamed, but the reply is %q", text, reply.Text)
	}
	got, ids := thinking+"|"+text+"|", map[string]bool{"": true}
	for _, call := range reply.Calls {
		if got += call.Name + call.Arguments; ids[call.ID] {
			t.Errorf("the id %q is no good", call.ID)
		}
		ids[call.ID] = true
	}
	return got
}

func TestChatStreams(t *testing.T) {
	setEnv(t, nil)
	const two = `||a{"x":1}b{"y":2}`
	for name, c := range map[string]struct{ stream, want string }{
		"no index":         {events(piece(`"id":"1",`, "a", `{"x"`), piece("", "", `:1}`), piece(`"id":"2",`, "b", `{"y":2}`), stop), two},
		"one index":        {events(piece(`"index":0,"id":"1",`, "a", `{"x":1}`), piece(`"index":0,"id":"2",`, "b", `{"y"`), piece(`"index":0,`, "", `:2}`), stop), two},
		"no id or index":   {events(piece("", "a", `{"x":1}`), piece("", "b", `{"y":2}`), stop), two},
		"one id":           {events(piece(`"index":0,"id":"1",`, "a", `{"x":1}`), piece(`"index":1,"id":"1",`, "b", `{"y":2}`), stop), two},
		"interleaved":      {events(piece(`"index":0,"id":"1",`, "a", `{"x"`), piece(`"index":1,"id":"2",`, "b", `{"y"`), piece(`"index":0,`, "", `:1}`), piece(`"index":1,`, "", `:2}`), stop), two},
		"repeated head":    {events(piece(`"id":"1",`, "a", `{"x"`), piece(`"id":"1",`, "a", `:1}`), piece(`"id":"1",`, "a", ""), stop), `||a{"x":1}`},
		"placeholder":      {events(piece(`"id":"1",`, "a", `{}`), piece("", "", `{"x":1}`), stop), `||a{"x":1}`},
		"object arguments": {events(delta(`"tool_calls":[{"function":{"name":"a","arguments":{"x":1}}}]`), stop), `||a{"x":1}`},
		"encoded twice":    {events(piece("", "a", `"{\"x\":1}"`), stop), `||a{"x":1}`},
		"no arguments":     {events(delta(`"tool_calls":[{"function":{"name":"a","arguments":null}}]`), stop), `||a{}`},
		"comments":         {": keep-alive\n\n" + events(delta(`"content":"Hi"`), `{"error":null,"choices":[]}`, stop, `{"usage":{"prompt_tokens":1}}`), "|Hi|"},
		"keep-alives":      {events("", delta(`"content":"Hi"`)) + "event: ping\ndata: ping\n\n" + events(stop), "|Hi|"},
		"no finish reason": {events(delta(`"content":"Hi"`), "[DONE]"), "|Hi|"},
		"no last newline":  {events(delta(`"content":"Hi"`)) + "data: " + stop, "|Hi|"},
		"no end at all":    {events(delta(`"content":"Hi"`)), "ended before the reply"},
		"unknown reason":   {events(delta(`"content":"Hi"`), finish("insufficient_system_resource"), "[DONE]"), "insufficient_system"},
		"malformed call":   {events(finish("function_call_filter: MALFORMED_FUNCTION_CALL"), "[DONE]"), "MALFORMED"},
		"hidden reason":    {events(`{"choices":[{"finish_reason":"stop","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`), "MALFORMED"},
		"another word":     {events(delta(`"content":"Hi"`), finish("EOS")), "|Hi|"},
		"content in parts": {events(delta(`"content":[{"type":"text","text":"Hi"}]`), stop), "|Hi|"},
		"reasoning":        {events(delta(`"reasoning":"Hm","content":null`), delta(`"content":"Hi"`), stop), "Hm|Hi|"},
		"think tags":       {events(delta(`"content":"\n<thi"`), delta(`"content":"nk>a<b</th"`), delta(`"content":"ink>Hi <think>"`), stop), "a<b|Hi <think>|"},
		"not a think tag":  {events(delta(`"content":"<th"`), delta(`"content":">Hi"`), stop), "|<th>Hi|"},
		"error":            {events(delta(`"content":"Hi"`), `{"error":{"message":"upstream died","code":502}}`), "upstream died (HTTP 502)"},
		"nothing":          {events("[DONE]"), "ended before the reply"},
	} {
		server := agenttest.New(t, agenttest.Reply{Raw: c.stream})
		got := ask(t, open(t, "openai", server.BaseURL("openai")))
		if got != c.want && (!strings.HasPrefix(got, "error: ") || !strings.Contains(got, c.want)) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	setEnv(t, nil)
	block := func(index int, content string) string {
		return fmt.Sprintf("event: content_block_start\ndata: {\"type\":\"content_block_start\",\"index\":%d,\"content_block\":%s}\n\n", index, content)
	}
	for name, c := range map[string]struct{ provider, stream, want string }{
		"Gemini": {"openai", events(piece(`"extra_content":{"google":{"thought_signature":"c2ln"}},`, "view", "{}"), stop),
			`"extra_content":{"google":{"thought_signature":"c2ln"}}`},
		"DeepSeek": {"openai", events(delta(`"reasoning_content":""`), piece("", "view", "{}"), stop), `"reasoning_content":""`},
		"OpenRouter": {"openai", events(
			delta(`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"Lo"}]`),
			delta(`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"ok","signature":"c2ln"},{"type":"reasoning.encrypted","data":"x"}]`),
			piece("", "view", "{}"), stop),
			`"reasoning_details":[{"index":0,"signature":"c2ln","text":"Look","type":"reasoning.text"},{"data":"x","type":"reasoning.encrypted"}]`},
		"Anthropic": {"anthropic", block(0, `{"type":"thinking","thinking":"","signature":"c2ln"}`) + block(1, `{"type":"tool_use","id":"a","name":"view","input":{}}`) +
			block(2, `{"type":"redacted_thinking","data":"x"}`) + "event: message_delta\n" + events(`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`),
			`[{"signature":"c2ln","thinking":"","type":"thinking"},{"id":"a","input":{},"name":"view","type":"tool_use"},{"data":"x","type":"redacted_thinking"}]`},
	} {
		server := agenttest.New(t, agenttest.Reply{Raw: c.stream}, agenttest.Say("Done."))
		client := open(t, c.provider, server.BaseURL(c.provider))
		reply, err := client.Ask(t.Context(), hello, model.Listener{})
		if err != nil {
			t.Fatal(name, err)
		}
		next := hello
		next.Messages = append(next.Messages, reply.Message, model.Message{Role: model.User, Results: []model.Result{{CallID: reply.Calls[0].ID, Text: "x"}}})
		if _, err := client.Ask(t.Context(), next, model.Listener{}); err != nil || !strings.Contains(server.Requests()[1].Body, c.want) {
			t.Errorf("%s: %v, after sending %s", name, err, server.Requests()[1].Body)
		}
	}
}

func TestAnswersThatAreNotStreams(t *testing.T) {
	setEnv(t, nil)
	for _, c := range []struct {
		provider   string
		status     int
		kind, body string
		want       string
	}{
		{"openai", 200, "application/json", "{\n\"choices\":[{\"message\":{\"content\":\"Hi\"},\"finish_reason\":\"stop\"}]}", "|Hi|"},
		{"openai", 200, "application/json", events(delta(`"content":"Hi"`), stop), "|Hi|"},
		{"openai", 200, "application/json", `{"error":{"message":"no credit"}}`, ": no credit."},
		{"anthropic", 200, "application/json", `{"type":"message","content":[{"type":"text","text":"Hi"},{"type":"tool_use","id":"a","name":"a","input":{"x":1}}]}`, `|Hi|a{"x":1}`},
		{"anthropic", 200, "application/json", `{"type":"error","error":{"message":"no credit"}}`, ": no credit."},
		{"anthropic", 200, "text/event-stream", "event: error\n" + events(`{"error":{"type":"overloaded_error","message":"Overloaded"}}`), ": Overloaded."},
		{"openai", 200, "text/html", "<html>Sign in</html>", "web page"},
		{"openai", 404, "application/json", `{"error":"model not found"}`, ": model not found (HTTP 404). Check model.name"},
		{"openai", 502, "text/plain", "Bad gateway", ": Bad gateway (HTTP 502)"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		if got := ask(t, open(t, c.provider, server.URL)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.body, got, c.want)
		}
		server.Close()
	}
}

func FuzzChatReply(f *testing.F) {
	f.Add(piece(`"index":0,"id":"1",`, "a", "{}"), delta(`"content":"<think>a</think>b"`))
	f.Add(delta(`"reasoning_details":[{"type":"reasoning.text"},null]`), stop)
	f.Fuzz(func(t *testing.T, first, second string) {
		var streamed string
		gathered := newChatReply(model.Listener{Text: func(d string) { streamed += d }, Thinking: func(string) {}, Other: func(string) {}})
		_, _ = gathered.add([]byte(first)), gathered.add([]byte(second))
		if reply, err := gathered.whole(endpoint{}, true); err == nil && reply.Text != streamed {
			t.Errorf("%q was streamed, but the reply is %q", streamed, reply.Text)
		}
	})
}
