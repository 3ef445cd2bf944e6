package wire

import (
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/workspace"
)

// Error gives a lower room's error its JSON-RPC code, with its kind as data.
func Error(err error) error {
	if _, hasCode := errors.AsType[*jsonrpc2.Error](err); err == nil || hasCode || errors.Is(err, context.Canceled) {
		return err
	}
	code, kind := jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), workspace.KindOf(err)
	if errors.Is(err, workspace.ErrUnknownID) || kind == workspace.InvalidArgument || kind == workspace.NotFound {
		code = jsonrpc2.InvalidParams
	}
	return &jsonrpc2.Error{Code: code, Message: err.Error(), Data: jsonrpc2.RawMessage(`{"kind":"` + kind + `"}`)}
}
