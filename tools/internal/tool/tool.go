// Package tool is what every tool is made of: a typed definition, the request it gets and the result it gives.
package tool

import (
	"context"
	"encoding/json"
	"sync"

	"tenon/internal/schema"
	"tenon/workspace"
)

// Effect is the most that a tool can do.
type Effect int

const (
	// Reads changes nothing, so such calls may run in parallel.
	Reads Effect = iota
	// Stages edits a changeset. The dispatcher refuses it in a read-only call.
	Stages
	// Runs starts processes. The tool itself must honour Call.ReadOnly.
	Runs
)

// Tool is one entry of the registry. Make it with Define.
type Tool struct {
	Name        string
	Description string
	Effect      Effect

	schema func() *schema.Schema
	run    func(context.Context, *Request, json.RawMessage) Result
}

// Define makes a tool whose schema comes from the fields of Args. A field is required unless its json tag
// has omitempty; a `jsonschema` tag describes it, and an `enum:"a,b"` tag lists its values.
// Run is only called with arguments that fit the schema.
func Define[Args any](name, description string, effect Effect, run func(context.Context, *Request, Args) Result) Tool {
	return define(name, description, effect, sync.OnceValue(schema.For[Args]), run)
}

// WithSchema makes a tool whose schema another program wrote.
func WithSchema(
	name, description string, effect Effect, s *schema.Schema, run func(context.Context, *Request, map[string]any) Result,
) Tool {
	return define(name, description, effect, func() *schema.Schema { return s }, run)
}

func define[Args any](
	name, description string, effect Effect, s func() *schema.Schema, run func(context.Context, *Request, Args) Result,
) Tool {
	t := Tool{Name: name, Description: description, Effect: effect, schema: s}
	t.run = func(ctx context.Context, request *Request, raw json.RawMessage) Result {
		var args Args
		if err := s().Decode(raw, request.IsByModel(), &args); err != nil {
			return Failf(workspace.InvalidArgument,
				"Bad arguments for %s: %w. Nothing was done. Call it again with %s.",
				name, err, s().Usage())
		}
		return run(ctx, request, args)
	}
	return t
}

// InputSchema is the JSON Schema of the tool's arguments.
func (t Tool) InputSchema() json.RawMessage {
	return t.schema().JSON
}

// Run validates the request's arguments and runs the tool. Only the dispatcher calls it.
func (t Tool) Run(ctx context.Context, request *Request) Result {
	return t.run(ctx, request, request.Arguments)
}
