package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

var (
	callMarker  = lazy.Regexp(`<tool_call>|<function[=_]|<invoke |\[TOOL_CALLS\]|<\|python_tag\|>`)
	callTag     = lazy.Regexp(`<(?:function=|invoke name=")([\w.-]+)"?>|\[TOOL_CALLS\]([\w.-]+)(?:\[ARGS\])?`)
	callEnd     = lazy.Regexp(`</(?:tool_call|function|invoke)>`)
	parameter   = lazy.Regexp(`(?s)<parameter(?:=| name=")([\w-]+)"?>\n?(.*?)\n?</parameter>`)
	valueStart  = lazy.Regexp(`(?m)(?:^|: )[ \t]*((?:` + "```" + `\w*\s*)?[{\[])`)
	namedObject = lazy.Regexp(`"(?:name|tool)"\s*:\s*"([^"]*)"(\s*})?`)
	separators  = lazy.Regexp(`^(?:[\s;,]|` + "```" + `\w*|</?(?:tool_call|function_calls?)>|` +
		`\[TOOL_CALLS\]|<\|python_tag\|>)*`)
)

// CallsInText finds the calls that a model wrote as JSON or tags in its text, and returns the words before them.
// Bare JSON counts only if it names a tool and ends the text: anywhere else it is an example.
func CallsInText(text string, tools []Tool) (words string, calls []Call) {
	if marker := callMarker().FindStringIndex(text); marker != nil && !quoted(text, marker[0]) {
		if calls = markedCalls(text[marker[0]:], tools); calls != nil {
			return strings.TrimSpace(text[:marker[0]]), calls
		}
	}
	const mostStarts = 100 // each try may read the rest of the text
	for _, start := range valueStart().FindAllStringSubmatchIndex(text, mostStarts) {
		calls, rest := jsonCalls(text[start[2]:])
		unknown := func(call Call) bool { return find(tools, call.Name) == nil }
		if calls != nil && rest == "" && !slices.ContainsFunc(calls, unknown) {
			return strings.TrimSpace(text[:start[2]]), calls
		}
	}
	return text, nil
}

// LastCallIsClosed reports whether the last call that a text opens with a tag also has its closing tag.
func LastCallIsClosed(text string) bool {
	opened := callMarker().FindAllStringIndex(text, -1)
	return opened != nil && callEnd().MatchString(text[opened[len(opened)-1][1]:])
}

// quoted reports whether an offset is in Markdown code that the text then talks about.
func quoted(text string, offset int) bool {
	before := text[:offset]
	if strings.Count(before, "```")%2 == 1 {
		return !strings.HasSuffix(strings.TrimSpace(text), "```")
	}
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return strings.Count(line, "`")%2 == 1
}

// markedCalls reads calls from the marker that text starts with to its end. One that is broken is still
// returned, so that the model hears what is wrong with it.
func markedCalls(text string, tools []Tool) []Call {
	var calls []Call
	for {
		found, rest := jsonCalls(text)
		whole := found != nil
		if tag := callTag().FindStringIndex(text); found == nil && tag != nil && !strings.Contains(text[:tag[0]], "{") {
			return append(calls, taggedCalls(text, tools)...)
		}
		if name := namedObject().FindStringSubmatch(rest); found == nil && name != nil {
			found = []Call{{Name: name[1], Arguments: rest}}
			if nameAlone := name[2] != ""; nameAlone {
				found[0].Arguments = "{}"
			}
		}
		calls = append(calls, found...)
		if read := strings.TrimSpace(text[:len(text)-len(rest)]); whole && strings.HasSuffix(read, "<tool_call>") {
			text = rest // the next call is open already
			continue
		}
		var more bool
		if _, text, more = strings.Cut(rest, "<tool_call>"); !more {
			return calls
		}
	}
}

// jsonCalls reads a run of JSON calls, or of lists of them, and returns the text after it.
func jsonCalls(text string) (calls []Call, rest string) {
	for {
		text = text[len(separators().FindString(text)):]
		decoder := json.NewDecoder(strings.NewReader(text))
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return calls, text
		}
		var list []json.RawMessage
		if json.Unmarshal(value, &list) != nil {
			list = []json.RawMessage{value}
		}
		for _, item := range list {
			call, ok := jsonCall(item)
			if !ok {
				return calls, text
			}
			calls = append(calls, call)
		}
		text = text[decoder.InputOffset():]
	}
}

func jsonCall(value json.RawMessage) (Call, bool) {
	var fields struct {
		Name, Tool                                   string
		Arguments, Parameters, Args, Input, Function json.RawMessage
	}
	if json.Unmarshal(value, &fields) != nil {
		return Call{}, false
	}
	if fields.Function != nil {
		return jsonCall(fields.Function)
	}
	call := Call{
		Name: cmp.Or(fields.Name, fields.Tool),
		Arguments: cmp.Or(string(fields.Arguments), string(fields.Parameters),
			string(fields.Args), string(fields.Input)),
	}
	return call, call.Name != "" && call.Arguments != ""
}

// taggedCalls reads calls whose name is in a tag, followed by a JSON object or by a tag for each argument.
func taggedCalls(text string, tools []Tool) []Call {
	var calls []Call
	tags := callTag().FindAllStringIndex(text, -1)
	for i, tag := range tags {
		body := text[tag[1]:]
		if i+1 < len(tags) {
			body = text[tag[1]:tags[i+1][0]]
		}
		names := callTag().FindStringSubmatch(text[tag[0]:tag[1]])
		call := Call{Name: names[1] + names[2], Arguments: strings.TrimSpace(body)}
		var object json.RawMessage
		isJSON := strings.HasPrefix(call.Arguments, "{")
		if isJSON && json.NewDecoder(strings.NewReader(body)).Decode(&object) == nil {
			call.Arguments = string(object)
		} else if !isJSON && strings.Count(body, "<parameter") <= strings.Count(body, "</parameter>") {
			call.Arguments = taggedArguments(body, find(tools, call.Name))
		}
		calls = append(calls, call)
	}
	return calls
}

// taggedArguments makes a JSON object of parameter tags. Tags have no types, so the tool's schema supplies them.
func taggedArguments(body string, tool *Tool) string {
	var schema struct {
		Properties map[string]struct{ Type string }
	}
	if tool != nil {
		_ = json.Unmarshal(tool.Schema, &schema) // without it, every argument is a string
	}
	arguments := map[string]any{}
	for _, match := range parameter().FindAllStringSubmatch(body, -1) {
		name, value := match[1], match[2]
		arguments[name] = value
		kind := schema.Properties[name].Type
		if kind == "boolean" {
			value = strings.ToLower(value)
		}
		if kind != "" && kind != "string" && json.Valid([]byte(value)) {
			arguments[name] = json.RawMessage(value)
		}
	}
	encoded, _ := json.Marshal(arguments) // strings and valid JSON always encode
	return string(encoded)
}

func find(tools []Tool, name string) *Tool {
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return &tools[i]
	}
	return nil
}
