package wire

import (
	"bytes"

	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/lsp/internal/rpc"
)

// Request resolves the params of a task's start.
func (m Moment) Request(t api.TaskStart) (agent.Request, error) {
	steps, err := stepsOf(t)
	if err != nil {
		return agent.Request{}, rpc.InvalidParams("%v", err)
	}
	context, err := m.Selections(t.Context)
	return agent.Request{Prompt: t.Prompt, Plan: steps, Mode: agent.Mode(t.Mode), Model: t.Model, Context: context}, err
}

// stepsOf takes the plan as a list, or as the text of a plan file.
func stepsOf(t api.TaskStart) ([]agent.Step, error) {
	var text string
	switch {
	case len(t.Plan) == 0 || bytes.Equal(t.Plan, []byte("null")):
		return nil, nil
	case protocol.Unmarshal(t.Plan, &text) == nil:
		return agent.ParsePlan([]byte(text))
	}
	return agent.ParsePlan(t.Plan)
}
