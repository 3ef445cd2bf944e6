package server

import (
	"context"

	"tenon/internal/api"
	"tenon/internal/picture"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
	"tenon/tools"
	"tenon/workspace"
)

func (s *session) listTools(context.Context, api.Empty) (list api.ToolList, _ error) {
	for _, spec := range s.project.Tools.List() {
		list.Tools = append(list.Tools, api.ToolSpec{
			Name: spec.Name, Description: spec.Description, InputSchema: spec.InputSchema, Reads: spec.Reads,
		})
	}
	return list, nil
}

func (s *session) callTool(ctx context.Context, params api.ToolCall) (api.Result, error) {
	if params.Name == nil {
		return api.Result{}, rpc.InvalidParams("name is missing. tenon/tool/list has the tools' names.")
	}
	if string(params.Arguments) == "[]" { // Lua's empty table
		params.Arguments = nil
	}
	call := s.project.Call
	if params.AsModel {
		call = s.project.CallAsModel
	}
	result, err := call(ctx, params.ChangesetID, tools.Call{Name: *params.Name, Arguments: params.Arguments})
	if err != nil {
		return api.Result{}, err
	}
	var image picture.Image
	if params.AsModel && result.Image != nil {
		if image, err = picture.Fit(result.Image); err != nil {
			result = tools.Fail(workspace.Errorf(workspace.Unsupported, "The image %w", err))
		}
	}
	answer := wire.ResultOf(ctx, s.editor, result, params.Detail)
	answer.Image, answer.MediaType = image.Data, image.MediaType
	return answer, nil
}

func (s *session) runProgram(ctx context.Context, params api.RunParams) (api.Result, error) {
	if len(params.Args) == 0 || params.Stdio == "" {
		return api.Result{}, rpc.InvalidParams("args or stdio is missing. Nothing ran.")
	}
	s.project.Settings()
	return wire.ResultOf(ctx, s.editor, s.project.Tools.RunProgram(ctx, params), api.Detail{}), nil
}

type diagnosticsParams struct {
	URI         string              `json:"uri"`
	Diagnostics []editor.Diagnostic `json:"diagnostics"`
}

func (s *session) takeDiagnostics(params diagnosticsParams) error {
	// A message can quote its line, so those about a private file stay away from the model.
	if path, ok := s.editor.Path(params.URI); ok && !s.project.Workspace.Private(path) {
		s.diagnosed[path] = true
		s.project.Tools.SetDiagnostics(path, editor.Foreign(path, params.Diagnostics))
	}
	return nil
}

func (s *session) listAudit(_ context.Context, params api.AuditQuery) (api.AuditList, error) {
	if params.Limit < 0 {
		return api.AuditList{}, rpc.InvalidParams("limit must not be negative. Leave it out for every entry.")
	}
	entries, problems, err := s.project.Tools.AuditLog(params.Limit)
	return api.AuditList{Entries: wire.Plain(entries), Problems: problems}, err
}
