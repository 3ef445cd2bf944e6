package provider

import (
	"cmp"
	"errors"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"tenon/agent/internal/model"
)

func (x *exchange) readMessage(stream *ssestream.Stream[anthropic.MessageStreamEventUnion]) (model.Reply, error) {
	var message anthropic.Message
	// The accumulator swaps broken arguments for {}, which would run a call that the model never made.
	arguments := map[int][]byte{}
	for stream.Next() {
		event := stream.Current()
		if event.Type == "message" {
			return x.wholeMessage(event.RawJSON())
		}
		if event.Delta.Type == "input_json_delta" {
			arguments[int(event.Index)] = append(arguments[int(event.Index)], event.Delta.PartialJSON...)
			x.listener.Other(event.Delta.PartialJSON)
			continue
		}
		if err := message.Accumulate(event); err != nil {
			return model.Reply{}, err
		}
		x.listener.Other(event.ContentBlock.Type)
		x.listener.Text(event.ContentBlock.Text + event.Delta.Text)
		x.listener.Thinking(event.ContentBlock.Thinking + event.Delta.Thinking)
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
	return x.messageReply(message, arguments)
}

// wholeMessage reads the answer of a server that doesn't stream.
func (x *exchange) wholeMessage(body string) (model.Reply, error) {
	var message anthropic.Message
	if err := message.UnmarshalJSON([]byte(body)); err != nil {
		return model.Reply{}, err
	}
	for _, block := range message.Content {
		x.listener.Thinking(block.Thinking)
		x.listener.Text(block.Text)
	}
	return x.messageReply(message, map[int][]byte{})
}

// anthropicBlock is one block of a reply in the echo.
// Thinking is signed, and has to go back unchanged and in its place.
type anthropicBlock struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
}

func (x *exchange) messageReply(message anthropic.Message, arguments map[int][]byte) (model.Reply, error) {
	usage := message.Usage
	reply := model.Reply{Usage: model.Usage{
		Input:  int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens),
		Output: int(usage.OutputTokens),
		Cached: int(usage.CacheReadInputTokens), CacheWritten: int(usage.CacheCreationInputTokens),
	}}
	var err error
	if reply.Stop, err = stopOf(cmp.Or(string(message.StopReason), "end_turn")); err != nil {
		return model.Reply{}, err
	}
	reply.Explanation = message.StopDetails.Explanation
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
			reply.Calls = append(reply.Calls, model.Call{
				ID: block.ID, Name: block.Name, Arguments: string(arguments[i]),
			})
			blocks = append(blocks, anthropicBlock{Type: block.Type})
		case block.Type == "redacted_thinking" || block.Type == "thinking" && (block.Signature != "" || !x.hosted):
			thought = true
			blocks = append(blocks, anthropicBlock{
				Type: block.Type, Text: block.Thinking + block.Data, Signature: block.Signature,
			})
		}
	}
	if !thought {
		return reply, nil
	}
	err = x.setEcho(&reply, blocks)
	reply.Echo.Setup = x.setup()
	return reply, err
}
