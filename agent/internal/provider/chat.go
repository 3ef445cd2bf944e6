package provider

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"

	"tenon/agent/internal/model"
)

type chatMessage = openai.ChatCompletionMessageParamUnion

// chat speaks chat completions, to OpenAI or to any server that imitates it.
func (x *exchange) chat(ctx context.Context) (model.Reply, error) {
	params, err := x.chatParams()
	if err != nil {
		return model.Reply{}, err
	}
	var response *http.Response
	service := openai.NewChatCompletionService(x.openaiOptions(&response)...)
	if _, err := service.New(ctx, params); err != nil {
		return model.Reply{}, err
	}
	reply := newChatReply(x.listener)
	marked, err := readEvents(response, reply)
	if err != nil {
		return model.Reply{}, err
	}
	return reply.whole(x.endpoint, marked)
}

func (x *exchange) chatParams() (openai.ChatCompletionNewParams, error) {
	params := openai.ChatCompletionNewParams{Model: x.model, Messages: x.chatMessages()}
	if !x.needs(noStreamOptions) {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	// OpenAI's reasoning models refuse the older field, and many other servers ignore the newer one.
	if x.maxOutput > 0 && x.needs(needsNewLimit) && !x.needs(needsOldLimit) {
		params.MaxCompletionTokens = openai.Int(int64(x.maxOutput))
	} else if x.maxOutput > 0 {
		params.MaxTokens = openai.Int(int64(x.maxOutput))
	}
	if x.effort != "" && !x.needs(noEffort) {
		params.ReasoningEffort = openai.ReasoningEffort(x.effort)
	}
	if x.hosted && x.request.Conversation != "" && !x.needs(noCacheKey) {
		params.PromptCacheKey = openai.String(x.request.Conversation)
	}
	for _, tool := range x.request.Tools {
		schema, err := parameters(tool)
		if err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: schema,
		}))
	}
	return params, nil
}

func (x *exchange) chatMessages() []chatMessage {
	var messages []chatMessage
	if x.request.System != "" {
		messages = append(messages, openai.SystemMessage(x.request.System))
	}
	// Some chat templates refuse two user messages in a row.
	var said model.Message
	addSaid := func() {
		if said.Text == "" && said.Images == nil {
			return
		}
		if last := len(messages) - 1; last >= 0 && messages[last].OfTool != nil && x.needs(needsReplyAfterResults) {
			messages = append(messages, openai.AssistantMessage("I have the results."))
		}
		messages, said = append(messages, chatUser(said)), model.Message{}
	}
	for _, message := range x.request.Messages {
		if message.Role == model.Assistant {
			addSaid()
			messages = append(messages, x.chatAssistant(message))
			continue
		}
		for _, result := range message.Results {
			messages = append(messages, openai.ToolMessage(result.Text, x.callID(result.CallID)))
		}
		said.Text = strings.Trim(said.Text+"\n\n"+message.Text, "\n")
		said.Images = append(said.Images, message.Images...)
	}
	addSaid()
	// Claude is cached only where a request says so, behind a gateway too.
	if strings.Contains(strings.ToLower(x.model), "claude") && len(x.request.Tools) > 0 && !x.needs(noCacheControl) {
		markChatCache(&messages[0])
		markChatCache(&messages[len(messages)-1])
	}
	return messages
}

func chatUser(message model.Message) chatMessage {
	if message.Images == nil {
		return openai.UserMessage(message.Text)
	}
	var parts []openai.ChatCompletionContentPartUnionParam
	for _, image := range message.Images {
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{
			URL: dataURL(image),
		}))
	}
	return openai.UserMessage(append(parts, openai.TextContentPart(message.Text)))
}

// markChatCache makes the end of a message a breakpoint, which only a text part can carry.
func markChatCache(message *chatMessage) {
	mark := map[string]any{"cache_control": map[string]string{"type": "ephemeral"}}
	marked := func(text string) []openai.ChatCompletionContentPartTextParam {
		part := openai.ChatCompletionContentPartTextParam{Text: text}
		part.SetExtraFields(mark)
		return []openai.ChatCompletionContentPartTextParam{part}
	}
	switch {
	case message.OfSystem != nil:
		*message = openai.SystemMessage(marked(message.OfSystem.Content.OfString.Value))
	case message.OfTool != nil:
		*message = openai.ToolMessage(marked(message.OfTool.Content.OfString.Value), message.OfTool.ToolCallID)
	case message.OfUser != nil:
		parts := message.OfUser.Content.OfArrayOfContentParts
		if parts == nil {
			parts = append(parts, openai.TextContentPart(message.OfUser.Content.OfString.Value))
		}
		parts[len(parts)-1].OfText.SetExtraFields(mark)
		*message = openai.UserMessage(parts)
	}
}

func (x *exchange) chatAssistant(message model.Message) chatMessage {
	var echo chatEcho
	x.readEcho(message, &echo)
	if echo.Message == nil {
		echo.Message = map[string]any{}
	}
	if _, has := echo.Message["reasoning_content"]; !has && x.needs(needsReasoningField) {
		echo.Message["reasoning_content"] = ""
	}
	var assistant openai.ChatCompletionAssistantMessageParam
	assistant.Content.OfString = openai.String(message.Text)
	if len(echo.Message) > 0 && !x.needs(noReasoningField) {
		assistant.SetExtraFields(echo.Message)
	}
	for i, call := range message.Calls {
		function := &openai.ChatCompletionMessageFunctionToolCallParam{ID: x.callID(call.ID)}
		function.Function.Name, function.Function.Arguments = call.Name, string(call.Object())
		if extra := echo.Calls[i]; extra != nil {
			function.SetExtraFields(map[string]any{"extra_content": extra})
		}
		assistant.ToolCalls = append(assistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: function,
		})
	}
	return chatMessage{OfAssistant: &assistant}
}

// callID is a call's id in a form that the server takes. Mistral's refuses those that other providers made.
func (x *exchange) callID(id string) string {
	const length = 9
	fits := len(id) == length && !slices.ContainsFunc([]byte(id), func(b byte) bool { return b == '_' || b == '-' })
	if fits || !x.needs(needsShortIDs) {
		return id
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:length]
}
