package agenttest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

type requestBody struct {
	Messages []message
	Input    []inputItem
	Tools    []json.RawMessage
}

// offersTools reports whether a request is a step of a task. Its tools may be described in a system message.
func (b requestBody) offersTools() bool {
	return len(b.Tools) > 0 || len(b.Messages) > 0 && b.Messages[0].Role == "system"
}

type message struct {
	Role       string
	Content    json.RawMessage
	ToolCallID string     `json:"tool_call_id"`
	ToolCalls  []chatCall `json:"tool_calls"`
}

type chatCall struct {
	ID       string
	Function struct{ Name, Arguments string }
}

// inputItem is a part of a request to the Responses API.
type inputItem struct {
	Type, Role, Name, Arguments string
	CallID                      string `json:"call_id"`
	Content                     json.RawMessage
}

// asChat turns items into the messages of chat completions, which has the same rules about calls.
func asChat(items []inputItem) (messages []message) {
	for _, item := range items {
		switch item.Type {
		case "function_call":
			if len(messages) == 0 || messages[len(messages)-1].Role != "assistant" {
				messages = append(messages, message{Role: "assistant"})
			}
			call := chatCall{ID: item.CallID}
			call.Function.Name, call.Function.Arguments = item.Name, item.Arguments
			last := &messages[len(messages)-1]
			last.ToolCalls = append(last.ToolCalls, call)
		case "function_call_output":
			messages = append(messages, message{Role: "tool", ToolCallID: item.CallID})
		case "message", "":
			messages = append(messages, message{Role: item.Role, Content: item.Content})
		}
	}
	return messages
}

type contentBlock struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
}

var (
	identifier    = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	errUnanswered = errors.New("a tool call has no result")
)

// callIDs are the ids that a history has used.
type callIDs map[string]bool

func (used callIDs) add(id, name string, arguments []byte) error {
	switch {
	case used[id] || !identifier.MatchString(id):
		return fmt.Errorf("the call id %q is repeated or malformed", id)
	case !identifier.MatchString(name):
		return fmt.Errorf("%q is not a tool's name", name)
	case !json.Valid(arguments) || !bytes.HasPrefix(bytes.TrimSpace(arguments), []byte("{")):
		return fmt.Errorf("the arguments of %s are not a JSON object", id)
	}
	used[id] = true
	return nil
}

func checkOpenAI(messages []message) error {
	var waiting []string
	used := callIDs{}
	for _, m := range messages {
		if m.Role == "tool" {
			n := slices.Index(waiting, m.ToolCallID)
			if n < 0 {
				return errors.New("a tool message answers no call")
			}
			waiting = slices.Delete(waiting, n, n+1)
			continue
		}
		if len(waiting) > 0 {
			return errUnanswered
		}
		if m.Content == nil && len(m.ToolCalls) == 0 {
			return errors.New("a message has neither content nor calls")
		}
		for _, call := range m.ToolCalls {
			if err := used.add(call.ID, call.Function.Name, []byte(call.Function.Arguments)); err != nil {
				return err
			}
			waiting = append(waiting, call.ID)
		}
	}
	if len(waiting) > 0 {
		return errUnanswered
	}
	return nil
}

func checkAnthropic(messages []message) error {
	if len(messages) == 0 || messages[0].Role != "user" || messages[len(messages)-1].Role != "user" {
		return errors.New("the first and last messages must be the user's")
	}
	var waiting []string
	used := callIDs{}
	for _, m := range messages {
		var blocks []contentBlock
		if err := json.Unmarshal(m.Content, &blocks); err != nil || len(blocks) == 0 {
			return errors.New("a message has no content blocks")
		}
		for n, id := range waiting {
			if n >= len(blocks) || blocks[n].ToolUseID != id {
				return errUnanswered
			}
		}
		rest := blocks[len(waiting):]
		waiting = nil
		for _, block := range rest {
			switch {
			case block.Type == "text" && strings.TrimSpace(block.Text) == "":
				return errors.New("a text block is empty")
			case block.Type == "tool_result":
				return errors.New("a tool result answers no call")
			case block.Type == "tool_use":
				if err := used.add(block.ID, block.Name, block.Input); err != nil {
					return err
				}
				waiting = append(waiting, block.ID)
			}
		}
	}
	return nil
}

// textOf joins the strings of a request's system prompt and messages.
func textOf(body []byte) string {
	var parts struct{ System, Messages, Instructions, Input json.RawMessage }
	_ = json.Unmarshal(body, &parts)
	var text strings.Builder
	all := slices.Concat(parts.System, parts.Messages, parts.Instructions, parts.Input)
	decoder := json.NewDecoder(bytes.NewReader(all))
	for {
		token, err := decoder.Token()
		if err != nil {
			return text.String()
		}
		if s, ok := token.(string); ok {
			text.WriteString(s + "\n")
		}
	}
}
