package model

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"
)

var someTools = []Tool{{Name: "view", Schema: json.RawMessage(`{"properties":{"path":{"type":"string"},"around":{"type":"integer"}}}`)}}

const viewCall = `{"name": "view", "arguments": {"path":"a"}}`

var textCalls = map[string]string{
	viewCall:                                                     `|view{"path":"a"}`,
	"Look:\n```json\n" + viewCall + "\n```":                      `Look:|view{"path":"a"}`,
	"[" + viewCall + ", " + viewCall + "]":                       `|view{"path":"a"}view{"path":"a"}`,
	viewCall + "\n" + viewCall:                                   `|view{"path":"a"}view{"path":"a"}`,
	"[TOOL_CALLS] [" + viewCall + "]":                            `|view{"path":"a"}`,
	`[TOOL_CALLS]view[ARGS]{"path":"a"}`:                         `|view{"path":"a"}`,
	`<function=view>{"path":"a"}</function>`:                     `|view{"path":"a"}`,
	"Let me see <tool_call>" + viewCall:                          `Let me see|view{"path":"a"}`,
	`<tool_call>{"name": "view", "argum`:                         `|view{"name": "view", "argum`,
	`<tool_call>{"name":"nope","args":{}}`:                       `|nope{}`,
	`<tool_call>{"name":"view"}</tool_call>`:                     `|view{}`,
	`{"type":"function","function":` + viewCall + `}`:            `|view{"path":"a"}`,
	`<|python_tag|>{"name": "view", "parameters": {"path":"a"}}`: `|view{"path":"a"}`,
	"So.<tool_call>\n" + viewCall + "\n</tool_call> and <tool_call>" + viewCall + "</tool_call> Bye.":                                   `So.|view{"path":"a"}view{"path":"a"}`,
	"<tool_call>\n<function=view>\n<parameter=path>\n12\n</parameter>\n<parameter=around>\n12\n</parameter>\n</function>\n</tool_call>": `|view{"around":12,"path":"12"}`,
	"<function_calls>\n<invoke name=\"view\">\n<parameter name=\"path\">a</parameter>\n</invoke>\n</function_calls>":                    `|view{"path":"a"}`,
	"<tool_call><function=view><parameter=path>half of a":                                                                               `|view<parameter=path>half of a`,
	"<tool_call>" + viewCall + `</tool_call><tool_call>{"name": "view", "argum`:                                                         `|view{"path":"a"}view{"name": "view", "argum`,

	// These are only words.
	"Done.":                                  "",
	viewCall + "\nis how a call looks.":      "",
	`{"name": "app", "arguments": {}}`:       "",
	`{"name": "view", "version": "1.0"}`:     "",
	"Write `<tool_call>" + viewCall + "` so": "",
	"It has a <tool_call> tag.":              "",
	"```\n<tool_call>" + viewCall + "</tool_call>\n```\nis the format.": "",
}

func TestCallsInText(t *testing.T) {
	for text, want := range textCalls {
		words, calls := CallsInText(text, someTools)
		got := words + "|"
		for _, call := range calls {
			got += call.Name + call.Arguments
		}
		if want == "" {
			want = text + "|"
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func FuzzCallsInText(f *testing.F) {
	for text := range textCalls {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		words, calls := CallsInText(text, someTools)
		if !strings.Contains(text, words) || calls == nil && words != text {
			t.Errorf("the words became %q", words)
		}
		for _, call := range Repair(calls, nil) {
			if !soundID().MatchString(call.ID) || call.Name == "" || notInName().MatchString(call.Name) || !json.Valid(call.Object()) {
				t.Errorf("a provider would refuse %+v", call)
			}
		}
	})
}

func TestRefusalsAreClassified(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{400, `{"error":{"code":"context_length_exceeded","message":"Too much."}}`, "overflow"},
		{400, `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}}`, "overflow"},
		{500, `{"error":{"code":500,"message":"the request exceeds the available context size, try increasing it"}}`, "overflow"},
		{400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`, "overflow"},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens."}`, "overflow"},
		{413, `<html>`, "overflow"},
		{429, `{"error":{"message":"Rate limit: reduce the length of your prompts, or wait."}}`, "retry"},
		{408, ``, "retry"},
		{529, `{"error":{"type":"overloaded_error"}}`, "retry"},
		{0, `{"error":{"type":"overloaded_error"}}`, "retry"},
		{0, `{"error":{"code":401,"message":"No."}}`, "fail"},
		{0, `{"error":{"type":"authentication_error"}}`, "fail"},
		{429, `{"error":{"code":"insufficient_quota"}}`, "fail"},
		{403, `Forbidden`, "fail"},
		{400, `{"detail":"Unknown field."}`, "fail"},
	} {
		refusal, got := ParseRefusal(c.status, []byte(c.body)), "fail"
		if _, again := backoff(refusal, 0); again {
			got = "retry"
		} else if IsOverflow(refusal) {
			got = "overflow"
		}
		if got != c.want {
			t.Errorf("%d %s: got %s, want %s", c.status, c.body, got, c.want)
		}
	}
}

func TestBackoffObeysRetryAfterWithinReason(t *testing.T) {
	for header, want := range map[string]time.Duration{"7": 7 * time.Second, "0.5": time.Second / 2, "86400": 0} {
		refusal := &Refusal{Status: http.StatusTooManyRequests, RetryAfter: retryAfter(http.Header{"Retry-After": {header}})}
		if wait, again := backoff(refusal, 3); wait != want || again != (want > 0) {
			t.Errorf("Retry-After %s: wait %v, retry %v", header, wait, again)
		}
	}
}

func TestTheWaitsForAQuotaOutlastItsMinute(t *testing.T) {
	var total time.Duration
	for retries := range 5 {
		wait, _ := backoff(ParseRefusal(http.StatusTooManyRequests, []byte("Quota exceeded")), retries)
		total += wait
	}
	named, _ := backoff(ParseRefusal(http.StatusTooManyRequests, []byte("Please try again in 1m2.5s.")), 0)
	if total <= time.Minute || total > longestWait || named != 62500*time.Millisecond {
		t.Errorf("the waits add up to %v, and the one that the server named is %v", total, named)
	}
}
