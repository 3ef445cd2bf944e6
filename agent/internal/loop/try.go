package loop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
)

// Try asks a model for one tool call, as a turn would. The remark is empty if the call came the native way.
func Try(ctx context.Context, client *model.Client) (remark string, err error) {
	tools := []model.Tool{{
		Name: "list_dir", Description: "List a folder.",
		Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`),
	}}
	request := model.Request{Messages: []model.Message{{Role: model.User, Text: prompt.TryCall.String()}}, Tools: tools}
	var reply model.Reply
	textTools := client.Provider.Inspect(ctx).NoTools
	if !textTools {
		reply, err = client.Ask(ctx, request, model.Listener{})
	}
	if textTools || model.RefusesTools(err) {
		remark = "Its server can't pass tools, so they are described in the prompt."
		reply, err = client.Ask(ctx, asText(request), model.Listener{})
	}
	if err != nil {
		return "", err
	}
	if len(reply.Calls) == 0 {
		_, reply.Calls = model.CallsInText(reply.Text, tools)
	}
	wellFormed := func(call model.Call) bool { return call.Name == tools[0].Name && argumentsOf(call)["path"] != nil }
	if !slices.ContainsFunc(reply.Calls, wellFormed) {
		return "", fmt.Errorf("%s at %s answered %.80q, but made no well-formed tool call. "+
			"Tasks need a model that can call tools: check model.name",
			client.Name, client.Host, reply.Text)
	}
	return remark, nil
}
