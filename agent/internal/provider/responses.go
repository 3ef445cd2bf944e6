package provider

import (
	"context"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"tenon/agent/internal/model"
)

type inputItem = responses.ResponseInputItemUnionParam

// respond speaks the Responses API. The server stores nothing, so each request holds the whole conversation.
func (x *exchange) respond(ctx context.Context) (model.Reply, error) {
	// What this API wants back means nothing to chat completions.
	x.identity += " (responses)"
	// Azure has the API once for a resource, not for each deployment.
	if resource, deployment, found := strings.Cut(x.baseURL, "/openai/deployments/"); found {
		x.baseURL, x.model = resource+"/openai", strings.Trim(deployment, "/")
	}
	params, err := x.responsesParams()
	if err != nil {
		return model.Reply{}, err
	}
	var response *http.Response
	service := responses.NewResponseService(x.openaiOptions(&response)...)
	if _, err := service.New(ctx, params); err != nil {
		return model.Reply{}, err
	}
	reply := &responsesReply{listener: x.listener}
	if _, err := readEvents(response, reply); err != nil {
		return model.Reply{}, err
	}
	return reply.whole(x.endpoint)
}

func (x *exchange) responsesParams() (responses.ResponseNewParams, error) {
	params := responses.ResponseNewParams{Model: x.model, Store: openai.Bool(false)}
	if x.request.System != "" {
		params.Instructions = openai.String(x.request.System)
	}
	if x.maxOutput > 0 {
		params.MaxOutputTokens = openai.Int(int64(x.maxOutput))
	}
	if x.effort != "" && !x.needs(noEffort) {
		params.Reasoning.Effort = openai.ReasoningEffort(x.effort)
	}
	mayReason := x.facts.Reasons || x.facts.Name == ""
	if mayReason && !x.needs(noSummary) {
		params.Reasoning.Summary = openai.ReasoningSummaryAuto
	}
	if mayReason && !x.needs(noEncrypted) {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if x.request.Conversation != "" && !x.needs(noCacheKey) {
		params.PromptCacheKey = openai.String(x.request.Conversation)
	}
	for _, tool := range x.request.Tools {
		schema, err := parameters(tool)
		if err != nil {
			return params, err
		}
		// A strict tool would make the model fill in every optional argument.
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: schema,
			Strict: openai.Bool(false),
		}})
	}
	for _, message := range x.request.Messages {
		items := userItems
		if message.Role == model.Assistant {
			items = x.assistantItems
		}
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, items(message)...)
	}
	return params, nil
}

func userItems(message model.Message) (items []inputItem) {
	for _, result := range message.Results {
		item := responses.ResponseInputItemParamOfFunctionCallOutput(result.Text)
		item.OfFunctionCallOutput.CallID = openai.String(result.CallID)
		items = append(items, item)
	}
	var parts responses.ResponseInputMessageContentListParam
	for _, image := range message.Images {
		parts = append(parts, responses.ResponseInputContentUnionParam{OfInputImage: &responses.ResponseInputImageParam{
			ImageURL: openai.String(dataURL(image)), Detail: responses.ResponseInputImageDetailAuto,
		}})
	}
	if message.Text != "" {
		parts = append(parts, responses.ResponseInputContentParamOfInputText(message.Text))
	}
	if parts != nil {
		items = append(items, responses.ResponseInputItemParamOfMessage(parts, responses.EasyInputMessageRoleUser))
	}
	return items
}

// assistantItems are those of a reply as they came, if this model wrote it: each reasoning item must come back
// ahead of the item that followed it, and each message with its phase.
func (x *exchange) assistantItems(message model.Message) (items []inputItem) {
	var layout []outputItem
	if !x.readEcho(message, &layout) && message.Text != "" {
		items = append(items,
			responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRoleAssistant))
	}
	calls := message.Calls
	addCall := func(itemID string) {
		item := responses.ResponseInputItemParamOfFunctionCall(string(calls[0].Object()), calls[0].ID, calls[0].Name)
		if itemID != "" {
			item.OfFunctionCall.ID = openai.String(itemID)
		}
		items, calls = append(items, item), calls[1:]
	}
	for _, item := range layout {
		if item.ID != "" && x.needs(noItemIDs) {
			item.ID = ""
		}
		switch {
		case item.Type != "function_call":
			items = append(items, param.Override[inputItem](item))
		case len(calls) > 0:
			addCall(item.ID)
		}
	}
	for len(calls) > 0 {
		addCall("")
	}
	return items
}
