package server

import (
	"context"
	"os"
	"runtime"

	"tenon/internal/api"
	"tenon/lsp/internal/wire"
	"tenon/tools"
)

func (s *session) status(ctx context.Context, _ api.Empty) (api.Status, error) {
	p := s.project
	answer := api.Status{
		Version: s.version, Protocol: 1, PID: os.Getpid(),
		Root: p.Workspace.Root(), StateDir: p.Workspace.StateDir(), Problems: p.Problems(),
	}
	if p.CheckModel() == nil {
		answer.Model = p.Agent.Model()
	}
	running := p.Tools.Status(ctx)
	answer.Shadow, answer.ShadowReason = running.Shadow, running.ShadowReason
	if running.ShadowRefused {
		answer.Problems = append(answer.Problems, "No command can run. "+running.ShadowReason)
	}
	answer.Index.Ready, answer.Index.Dir = running.IndexReady, running.IndexDir
	return answer, nil
}

func (s *session) testModel(ctx context.Context, _ api.Empty) (api.Result, error) {
	var result tools.Result
	err := s.project.CheckModel()
	if err == nil {
		result.Text, err = s.project.Agent.TryModel(ctx)
	}
	if err != nil {
		result = tools.Fail(err)
		result.Data = wire.RemedyOf(err)
	}
	return wire.ResultOf(ctx, s.editor, result, api.Detail{}), nil
}

func usage(context.Context, api.Empty) (api.Resources, error) {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return api.Resources{Goroutines: runtime.NumGoroutine(), HeapBytes: memory.HeapAlloc}, nil
}
