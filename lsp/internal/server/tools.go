package server

import (
	"context"
	"encoding/json"

	"go.lsp.dev/protocol"

	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
	"tenon/tools"
)

type toolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

type toolList struct {
	Tools []toolSpec `json:"tools"`
}

func (s *session) listTools(context.Context, none) (list toolList, _ error) {
	for _, spec := range s.project.Tools.List() {
		list.Tools = append(list.Tools, toolSpec{spec.Name, spec.Description, spec.InputSchema})
	}
	return list, nil
}

type toolCall struct {
	Name        *string         `json:"name"`
	Arguments   protocol.LSPAny `json:"arguments"`
	ChangesetID string          `json:"changesetId"`
}

func (s *session) callTool(ctx context.Context, params toolCall) (tools.Result, error) {
	if params.Name == nil {
		return tools.Result{}, rpc.InvalidParams("name is missing. tenon/tool/list has the tools' names.")
	}
	if string(params.Arguments) == "[]" { // Lua's empty table
		params.Arguments = nil
	}
	return s.project.Call(ctx, params.ChangesetID, tools.Call{Name: *params.Name, Arguments: json.RawMessage(params.Arguments)})
}

type diagnosticsParams struct {
	URI         string              `json:"uri"`
	Diagnostics []editor.Diagnostic `json:"diagnostics"`
}

func (s *session) takeDiagnostics(params diagnosticsParams) error {
	// A message can quote its line, so those about a private file stay away from the model.
	if path, ok := s.editor.Path(params.URI); ok && !s.project.Workspace.Private(path) {
		s.project.Tools.SetDiagnostics(path, editor.Foreign(path, params.Diagnostics))
	}
	return nil
}

type auditQuery struct {
	Limit int `json:"limit"`
}

type auditList struct {
	Entries  any      `json:"entries"`
	Problems []string `json:"problems"`
}

func (s *session) listAudit(_ context.Context, params auditQuery) (auditList, error) {
	if params.Limit < 0 {
		return auditList{}, rpc.InvalidParams("limit must not be negative. Leave it out for every entry.")
	}
	entries, problems, err := s.project.Tools.AuditLog(params.Limit)
	return auditList{wire.Plain(entries), problems}, err
}
