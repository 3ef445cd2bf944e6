package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"tenon/agent/internal/model"
)

var anthropicVendor = vendor{
	name: "anthropic", host: "api.anthropic.com", keyEnv: "ANTHROPIC_API_KEY", urlEnv: "ANTHROPIC_BASE_URL",
	model: anthropic.ModelClaudeSonnet5_5, window: 200_000, maxOutput: 32_000,
	connect: connectAnthropic,
}

// anthropicModel speaks the Messages API.
type anthropicModel struct {
	endpoint
	messages anthropic.MessageService
}

func connectAnthropic(e endpoint) model.Provider {
	options := []option.RequestOption{
		option.WithBaseURL(e.baseURL), option.WithHTTPClient(model.HTTPClient{}), option.WithMaxRetries(0), option.WithoutOpenTelemetry(),
	}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	return &anthropicModel{e, anthropic.NewMessageService(options...)}
}

func (m *anthropicModel) Stream(ctx context.Context, request model.Request, listener model.Listener) (model.Reply, error) {
	stream := m.messages.NewStreaming(ctx, m.params(request))
	defer stream.Close()
	var message anthropic.Message
	// The accumulator swaps broken arguments for {}, which would run a call that the model never made.
	arguments := map[int][]byte{}
	for stream.Next() {
		event := stream.Current()
		if event.Type == "message" {
			return m.wholeReply(event.RawJSON(), listener)
		}
		if event.Delta.Type == "input_json_delta" {
			arguments[int(event.Index)] = append(arguments[int(event.Index)], event.Delta.PartialJSON...)
			continue
		}
		if err := message.Accumulate(event); err != nil {
			return model.Reply{}, err
		}
		listener.Text(event.ContentBlock.Text + event.Delta.Text)
		listener.Thinking(event.ContentBlock.Thinking + event.Delta.Thinking)
	}
	if inStream, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return model.Reply{}, model.ParseRefusal(0, []byte(inStream.RawJSON()))
	}
	if err := stream.Err(); err != nil {
		return model.Reply{}, err
	}
	if message.StopReason == "" {
		return model.Reply{}, model.ErrIncomplete
	}
	return m.reply(message, arguments)
}

// wholeReply reads the answer of a server that doesn't stream.
func (m *anthropicModel) wholeReply(body string, listener model.Listener) (model.Reply, error) {
	var message anthropic.Message
	if err := message.UnmarshalJSON([]byte(body)); err != nil {
		return model.Reply{}, err
	}
	for _, block := range message.Content {
		listener.Thinking(block.Thinking)
		listener.Text(block.Text)
	}
	return m.reply(message, map[int][]byte{})
}

func (m *anthropicModel) Inspect(context.Context) model.Traits {
	return model.Traits{}
}

// anthropicBlock is one block of a reply in the echo. Thinking is signed, and has to go back unchanged and in its place.
type anthropicBlock struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
}

func (m *anthropicModel) reply(message anthropic.Message, arguments map[int][]byte) (model.Reply, error) {
	usage := message.Usage
	reply := model.Reply{Usage: model.Usage{
		Input:  int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens),
		Output: int(usage.OutputTokens),
		Cached: int(usage.CacheReadInputTokens),
	}}
	switch message.StopReason {
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		reply.Stop = model.Truncated
	case anthropic.StopReasonRefusal:
		reply.Stop, reply.Explanation = model.Refused, message.StopDetails.Explanation
	}
	var blocks []anthropicBlock
	thought := false
	for i, block := range message.Content {
		switch {
		case block.Type == "text":
			reply.Text += block.Text
			blocks = append(blocks, anthropicBlock{Type: block.Type, Text: block.Text})
		case block.Type == "tool_use":
			if len(arguments[i]) == 0 {
				arguments[i] = block.Input
			}
			reply.Calls = append(reply.Calls, model.Call{ID: block.ID, Name: block.Name, Arguments: string(arguments[i])})
			blocks = append(blocks, anthropicBlock{Type: block.Type})
		case block.Type == "redacted_thinking" || block.Type == "thinking" && (block.Signature != "" || !m.hosted):
			thought = true
			blocks = append(blocks, anthropicBlock{Type: block.Type, Text: block.Thinking + block.Data, Signature: block.Signature})
		}
	}
	if !thought {
		return reply, nil
	}
	return reply, m.setEcho(&reply, blocks)
}

func (m *anthropicModel) params(request model.Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: m.model, MaxTokens: int64(m.maxOutput)}
	if request.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: request.System}}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema),
		}})
	}
	turns := m.turns(request.Messages)
	if len(request.Tools) > 0 { // any other request is made once, and writing the cache costs extra
		markCache(params.System, turns)
	}
	for _, turn := range turns {
		newMessage := anthropic.NewUserMessage
		if turn.role == model.Assistant {
			newMessage = anthropic.NewAssistantMessage
		}
		params.Messages = append(params.Messages, newMessage(turn.blocks...))
	}
	return params
}

// anthropicTurn is a run of messages with one role. The results of a reply's calls must all be in the next one.
type anthropicTurn struct {
	role   model.Role
	blocks []anthropic.ContentBlockParamUnion
}

func (m *anthropicModel) turns(messages []model.Message) []anthropicTurn {
	var turns []anthropicTurn
	for _, message := range messages {
		blocks := m.blocks(message)
		if last := len(turns) - 1; last >= 0 && turns[last].role == message.Role {
			turns[last].blocks = append(turns[last].blocks, blocks...)
		} else if len(blocks) > 0 {
			turns = append(turns, anthropicTurn{message.Role, blocks})
		}
	}
	return turns
}

// markCache sets three of the four breakpoints allowed: after the tools and system prompt, which tasks share; where
// the last request ended, since a lookup goes back only so many blocks; and at the end, for the next request.
func markCache(system []anthropic.TextBlockParam, turns []anthropicTurn) {
	for i := range system {
		system[i].CacheControl = anthropic.NewCacheControlEphemeralParam()
	}
	for _, i := range []int{len(turns) - 3, len(turns) - 1} {
		if i < 0 {
			continue
		}
		if control := turns[i].blocks[len(turns[i].blocks)-1].GetCacheControl(); control != nil {
			*control = anthropic.NewCacheControlEphemeralParam()
		}
	}
}

func (m *anthropicModel) blocks(message model.Message) []anthropic.ContentBlockParamUnion {
	var blocks []anthropic.ContentBlockParamUnion
	for _, result := range message.Results {
		blocks = append(blocks, anthropic.NewToolResultBlock(result.CallID, result.Text, result.Failed))
	}
	var layout []anthropicBlock
	if !m.readEcho(message, &layout) {
		layout = []anthropicBlock{{Type: "text", Text: message.Text}}
	}
	calls := message.Calls
	addCall := func() {
		blocks = append(blocks, anthropic.NewToolUseBlock(calls[0].ID, calls[0].Object(), calls[0].Name))
		calls = calls[1:]
	}
	for _, block := range layout {
		switch {
		case block.Type == "thinking":
			blocks = append(blocks, anthropic.NewThinkingBlock(block.Signature, block.Text))
		case block.Type == "redacted_thinking":
			blocks = append(blocks, anthropic.NewRedactedThinkingBlock(block.Text))
		case block.Type == "tool_use" && len(calls) > 0:
			addCall()
		case strings.TrimSpace(block.Text) != "":
			blocks = append(blocks, anthropic.NewTextBlock(block.Text))
		}
	}
	for len(calls) > 0 {
		addCall()
	}
	return blocks
}
