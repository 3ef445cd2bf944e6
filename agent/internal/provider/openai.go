package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"tenon/agent/internal/model"
)

var openaiVendor = vendor{
	name: "openai", host: "api.openai.com", path: "/v1", keyEnv: "OPENAI_API_KEY", urlEnv: "OPENAI_BASE_URL",
	// The model that the SDK's own guide uses with chat completions. No output limit is sent unless one is set.
	model: openai.ChatModelGPT5_2, window: 200_000,
	connect: connectOpenAI,
}

// openaiModel speaks chat completions, to OpenAI or to any server that imitates it.
type openaiModel struct {
	endpoint
	completions openai.ChatCompletionService
}

func connectOpenAI(e endpoint) model.Provider {
	options := []option.RequestOption{option.WithBaseURL(e.baseURL), option.WithHTTPClient(model.HTTPClient{}), option.WithMaxRetries(0)}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	return &openaiModel{e, openai.NewChatCompletionService(options...)}
}

func (m *openaiModel) Stream(ctx context.Context, request model.Request, listener model.Listener) (model.Reply, error) {
	params, err := m.params(request)
	if err != nil {
		return model.Reply{}, err
	}
	// The SDK's typed stream ends with an error at an empty keep-alive event, so only its decoder is used.
	var response *http.Response
	if _, err := m.completions.New(ctx, params, option.WithJSONSet("stream", true), option.WithResponseBodyInto(&response)); err != nil {
		return model.Reply{}, err
	}
	stream := ssestream.NewDecoder(response)
	defer stream.Close()
	reply := newChatReply(listener)
	for stream.Next() {
		data := bytes.TrimSpace(stream.Event().Data)
		if string(data) == "[DONE]" {
			break
		}
		if len(data) == 0 || stream.Event().Type == "ping" {
			continue
		}
		if err := reply.add(data); err != nil {
			return model.Reply{}, err
		}
	}
	// Only the token counts can be lost after the finish reason.
	if err := stream.Err(); err != nil && reply.finish == "" {
		return model.Reply{}, err
	}
	return reply.whole(m.endpoint)
}

func (m *openaiModel) params(request model.Request) (openai.ChatCompletionNewParams, error) {
	params := openai.ChatCompletionNewParams{
		Model:         m.model,
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	// OpenAI's reasoning models refuse the older field, and many other servers ignore the newer one.
	if m.maxOutput > 0 && m.hosted {
		params.MaxCompletionTokens = openai.Int(int64(m.maxOutput))
	} else if m.maxOutput > 0 {
		params.MaxTokens = openai.Int(int64(m.maxOutput))
	}
	for _, tool := range request.Tools {
		// Raw values keep the order of the arguments, which a server's grammar makes the model follow.
		var schema map[string]json.RawMessage
		if err := json.Unmarshal(tool.Schema, &schema); err != nil {
			return params, err
		}
		function := openai.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description), Parameters: openai.FunctionParameters{}}
		for key, value := range schema {
			function.Parameters[key] = value
		}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(function))
	}
	if request.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	}
	for _, message := range request.Messages {
		params.Messages = m.appendMessage(params.Messages, message)
	}
	return params, nil
}

func (m *openaiModel) appendMessage(messages []openai.ChatCompletionMessageParamUnion, message model.Message) []openai.ChatCompletionMessageParamUnion {
	if message.Role == model.Assistant {
		return append(messages, m.assistant(message))
	}
	for _, result := range message.Results {
		messages = append(messages, openai.ToolMessage(result.Text, result.CallID))
	}
	if message.Text == "" {
		return messages
	}
	// Some chat templates refuse two user messages in a row.
	if last := len(messages) - 1; last >= 0 && messages[last].OfUser != nil {
		return append(messages[:last], openai.UserMessage(messages[last].OfUser.Content.OfString.Value+"\n\n"+message.Text))
	}
	return append(messages, openai.UserMessage(message.Text))
}

func (m *openaiModel) assistant(message model.Message) openai.ChatCompletionMessageParamUnion {
	var echo chatEcho
	m.readEcho(message, &echo)
	var assistant openai.ChatCompletionAssistantMessageParam
	assistant.Content.OfString = openai.String(message.Text)
	assistant.SetExtraFields(echo.Message)
	for i, call := range message.Calls {
		function := &openai.ChatCompletionMessageFunctionToolCallParam{
			ID:       call.ID,
			Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: string(call.Object())},
		}
		if extra := echo.Calls[i]; extra != nil {
			function.SetExtraFields(map[string]any{"extra_content": extra})
		}
		assistant.ToolCalls = append(assistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: function})
	}
	return openai.ChatCompletionMessageParamUnion{OfAssistant: &assistant}
}
