package server

import (
	"context"
	"runtime"

	"tenon/lsp/internal/wire"
	"tenon/tools"
)

type status struct {
	Version      string `json:"version"`
	Protocol     int    `json:"protocol"`
	Root         string `json:"root"`
	Model        string `json:"model"`
	Shadow       string `json:"shadow"`
	ShadowReason string `json:"shadowReason,omitempty"`
	Index        struct {
		Ready bool   `json:"ready"`
		Dir   string `json:"dir"`
	} `json:"index"`
	StateDir string   `json:"stateDir"`
	Problems []string `json:"problems"`
}

func (s *session) status(ctx context.Context, _ none) (status, error) {
	p := s.project
	answer := status{Version: s.version, Protocol: 1, Root: p.Workspace.Root(), StateDir: p.Workspace.StateDir(), Problems: p.Problems()}
	if p.CheckModel() == nil {
		answer.Model = p.Agent.Model()
	}
	running := p.Tools.Status(ctx)
	answer.Shadow, answer.ShadowReason = running.Shadow, running.ShadowReason
	answer.Index.Ready, answer.Index.Dir = running.IndexReady, running.IndexDir
	return answer, nil
}

func (s *session) testModel(ctx context.Context, _ none) (wire.Result, error) {
	var result tools.Result
	err := s.project.CheckModel()
	if err == nil {
		result.Text, err = s.project.Agent.TryModel(ctx)
	}
	if err != nil {
		result = tools.Fail(err)
	}
	return wire.ResultOf(ctx, s.editor, result), nil
}

type resources struct {
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heapBytes"`
}

func usage(context.Context, none) (resources, error) {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return resources{runtime.NumGoroutine(), memory.HeapAlloc}, nil
}
