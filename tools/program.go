package tools

import (
	"context"
	"encoding/json"

	"tenon/internal/api"
	"tenon/tools/internal/tool"
)

// Program is a program that the person has asked to run in a shadow.
type Program = api.RunParams

// RunProgram runs it, and stages what it writes in a new changeset. Only what always asks needs an approval.
func (d *Dispatcher) RunProgram(ctx context.Context, program Program) Result {
	arguments, _ := json.Marshal(program.Args) // strings always marshal
	call := Call{Name: "run", Arguments: arguments, Approved: true}
	return d.call(ctx, call, func(ctx context.Context, request *tool.Request) Result {
		return d.shell.RunProgram(ctx, request, program)
	})
}
