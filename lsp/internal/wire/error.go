package wire

import (
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/workspace"
)

// Error gives another package's error its JSON-RPC code, with its kind as data.
func Error(err error) error {
	if _, hasCode := errors.AsType[*jsonrpc2.Error](err); err == nil || hasCode || errors.Is(err, context.Canceled) {
		return err
	}
	code, kind := jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), workspace.KindOf(err)
	if errors.Is(err, workspace.ErrUnknownID) || kind == workspace.InvalidArgument || kind == workspace.NotFound {
		code = jsonrpc2.InvalidParams
	}
	data, _ := protocol.Marshal(struct { // only strings
		Kind workspace.Kind `json:"kind"`
		api.Remedy
	}{kind, RemedyOf(err)})
	return &jsonrpc2.Error{Code: code, Message: err.Error(), Data: data}
}

// RemedyOf says how a failure to reach the model can be put right, if that is known.
func RemedyOf(err error) (remedy api.Remedy) {
	remedy.Fix, remedy.Advice = agent.Remedy(err)
	return remedy
}
