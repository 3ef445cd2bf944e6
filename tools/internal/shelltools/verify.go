package shelltools

import (
	"context"

	"tenon/internal/api"
	"tenon/internal/verdict"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

type verifyData struct {
	runData
	Evidence api.Evidence `json:"evidence"`
}

// Verify judges the chosen hunks. Its result is that of the check's run, with the evidence added.
func (s *Shell) Verify(ctx context.Context, request verdict.Request) tool.Result {
	ctx, release := s.hold(ctx)
	defer release()
	if request.Command != "" {
		if err := checkLine(request.Command); err != nil {
			return tool.Fail(err)
		}
	}
	judged, err := s.judge.Judge(ctx, s.Settings(), request)
	if err != nil {
		return tool.Fail(err)
	}
	c := &command{Shell: s, Command: judged.Command, isVerification: true}
	description := verdict.Describe(judged.Evidence)
	result, data := tool.Result{Text: description, Changeset: request.Changeset}, runData{}
	if judged.Run != nil {
		result = c.shadowResult(judged.Run, description)
		data, _ = result.Data.(runData)
	}
	if result.OK() && judged.Failed {
		result.Kind = workspace.Failed
	}
	result.Data = verifyData{data, judged.Evidence}
	return result
}
