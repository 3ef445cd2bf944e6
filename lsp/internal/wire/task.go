package wire

import (
	"bytes"
	"strings"

	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
	"tenon/workspace"
)

// RequestOf resolves the params against the view that their positions refer to.
func RequestOf(t api.TaskStart, e *editor.Editor, view *workspace.View) (agent.Request, error) {
	steps, err := stepsOf(t)
	if err != nil {
		return agent.Request{}, rpc.InvalidParams("%v", err)
	}
	request := agent.Request{Prompt: t.Prompt, Plan: steps, Mode: agent.Mode(t.Mode)}
	for _, location := range t.Context {
		selection, err := selectionOf(location, e, view)
		if err != nil {
			return agent.Request{}, rpc.InvalidParams("The task's context can't be used: %v", err)
		}
		request.Context = append(request.Context, selection)
	}
	return request, nil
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

func selectionOf(l api.Location, e *editor.Editor, view *workspace.View) (agent.Selection, error) {
	path, inRoot := e.Path(l.URI)
	if !inRoot {
		var isFile bool
		if path, isFile = editor.FilePath(l.URI); !isFile {
			return agent.Selection{}, workspace.Errorf(workspace.InvalidArgument, "%.200q is not a file. Save it in the project first.", l.URI)
		}
	}
	if l.Range == nil {
		return agent.Selection{Path: path}, nil
	}
	document, err := view.Read(path)
	if err != nil {
		return agent.Selection{}, err
	}
	start, end := e.Rules.Map(document.Text).Span(*l.Range)
	// A position after the last line end is on no line that tools know.
	first := 1 + strings.Count(document.Text[:min(start, max(0, len(document.Text)-1))], "\n")
	selected := document.Text[start:end]
	last := first + strings.Count(strings.TrimSuffix(selected, "\n"), "\n")
	return agent.Selection{Path: document.Path, StartLine: first, EndLine: last, Text: selected}, nil
}
