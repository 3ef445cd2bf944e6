package rpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// Request adapts a function that runs beside later messages.
func Request[Params, Result any](answer func(context.Context, Params) (Result, error)) Handler {
	return InOrder(func(ctx context.Context, params Params) (Result, error) {
		Release(ctx)
		return answer(ctx, params)
	})
}

// InOrder adapts a function that holds later messages back until it returns or
// calls Release, so that it can take the snapshot that its positions refer to.
func InOrder[Params, Result any](answer func(context.Context, Params) (Result, error)) Handler {
	return func(ctx context.Context, raw jsonrpc2.RawMessage) (any, error) {
		params, err := Decode[Params](raw)
		if err != nil {
			return nil, err
		}
		return answer(ctx, params)
	}
}

// Notification adapts a function that finishes before the next message is read.
func Notification[Params any](take func(Params) error) Handler {
	return InOrder(func(_ context.Context, params Params) (any, error) { return nil, take(params) })
}

// InvalidParams is JSON-RPC error -32602.
func InvalidParams(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, format, args...)
}

// Decode reads params, or says what is wrong with them. It takes absent params
// as an empty object, and [] too, as Lua sends one.
func Decode[Params any](raw jsonrpc2.RawMessage) (params Params, err error) {
	if raw = bytes.TrimSpace(raw); len(raw) == 0 || string(raw) == "[]" {
		return params, nil
	}
	if err := protocol.Unmarshal(raw, &params); err != nil {
		return params, InvalidParams("Malformed params: %s.", explain(err))
	}
	return params, nil
}

// explain words a decoding error in terms of JSON, not of Go.
func explain(err error) string {
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok || mismatch.GoType == nil {
		return err.Error()
	}
	wanted := "an integer"
	switch mismatch.GoType.Kind() {
	case reflect.Struct, reflect.Map:
		wanted = "an object"
	case reflect.Slice:
		wanted = "an array"
	case reflect.String:
		wanted = "a string"
	case reflect.Bool:
		wanted = "true or false"
	}
	if field := strings.TrimPrefix(string(mismatch.JSONPointer), "/"); field != "" {
		return fmt.Sprintf("%.100q must be %s", field, wanted)
	}
	return "they must be " + wanted
}

// codec encodes LSP's union types, which encoding/json can't, and writes a nil slice as [].
type codec struct{}

func (codec) Marshal(value any) ([]byte, error) {
	if raw, ok := value.(jsonrpc2.RawMessage); ok {
		return raw, nil
	}
	return protocol.Marshal(value)
}

func (codec) Unmarshal(data []byte, value any) error {
	if raw, ok := value.(*jsonrpc2.RawMessage); ok {
		*raw = bytes.Clone(data)
		return nil
	}
	return protocol.Unmarshal(data, value)
}
