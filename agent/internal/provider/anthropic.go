package provider

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"tenon/agent/internal/model"
)

var anthropicVendor = vendor{
	name: "anthropic", host: "api.anthropic.com", keyEnv: "ANTHROPIC_API_KEY", urlEnv: "ANTHROPIC_BASE_URL",
	model: anthropic.ModelClaudeSonnet5_5, family: "claude-", requiredLimit: 32_000, speak: speakAnthropic,
}

// speakAnthropic speaks the Messages API.
func speakAnthropic(ctx context.Context, x *exchange) (model.Reply, error) {
	options := []option.RequestOption{
		option.WithBaseURL(x.baseURL), option.WithHTTPClient(x.httpClient()), option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(),
	}
	if x.isVertex() {
		options = append(options, option.WithJSONDel("model"), option.WithMiddleware(x.toVertex))
	}
	// Azure takes X-Api-Key, Anthropic and the other clouds a bearer token, and any other server may want either.
	if x.key != "" && !x.isAzure() {
		options = append(options, option.WithAPIKey(x.key))
	}
	if x.key != "" && !x.hosted && !x.isBedrock() && !x.isVertex() {
		options = append(options, option.WithHeader("X-Api-Key", x.key))
	}
	service := anthropic.NewMessageService(options...)
	stream := service.NewStreaming(ctx, x.messageParams())
	defer stream.Close()
	return x.readMessage(stream)
}

func (x *exchange) messageParams() anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: x.model, MaxTokens: int64(x.maxOutput)}
	// Left to itself, Claude shows neither its thinking nor its notes between calls. Adaptive thinking came with
	// the same models as the effort "max".
	if adaptive := x.facts.Name == "" || slices.Contains(x.facts.Efforts, "max"); adaptive && !x.needs(noThinking) {
		params.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{
			Display: anthropic.ThinkingConfigAdaptiveDisplaySummarized,
		}
	}
	if x.effort != "" && !x.needs(noEffort) {
		params.OutputConfig.Effort = anthropic.OutputConfigEffort(x.effort)
	}
	if x.request.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: x.request.System}}
	}
	for _, tool := range x.request.Tools {
		described := &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema),
		}
		// Otherwise a long argument is held back until it is whole, which looks like a stall.
		if !x.needs(noEagerInput) {
			described.EagerInputStreaming = anthropic.Bool(true)
		}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: described})
	}
	turns := x.turns()
	// A request with no tools is made once, and writing the cache costs extra.
	if len(x.request.Tools) > 0 && !x.needs(noCacheControl) {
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

// setup is a digest of what a thinking block's signature covers besides the conversation. It changes with the mode.
func (x *exchange) setup() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s %s", x.request.System, x.request.Tools)))
}

// anthropicTurn is a run of messages with one role. The results of a reply's calls must all be in the next one.
type anthropicTurn struct {
	role   model.Role
	blocks []anthropic.ContentBlockParamUnion
}

func (x *exchange) turns() []anthropicTurn {
	var turns []anthropicTurn
	setup := x.setup()
	for _, message := range x.request.Messages {
		blocks := x.blocks(message, setup)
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

func (x *exchange) blocks(message model.Message, setup string) []anthropic.ContentBlockParamUnion {
	var blocks []anthropic.ContentBlockParamUnion
	for _, result := range message.Results {
		blocks = append(blocks, anthropic.NewToolResultBlock(result.CallID, result.Text, result.Failed))
	}
	for _, image := range message.Images {
		data := base64.StdEncoding.EncodeToString(image.Data)
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.MediaType, data))
	}
	var layout []anthropicBlock
	if !x.readEcho(message, &layout) || message.Echo.Setup != "" && message.Echo.Setup != setup {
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
