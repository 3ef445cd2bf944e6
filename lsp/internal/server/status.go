package server

import (
	"context"
	"runtime"

	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/settings"
	"tenon/lsp/internal/wire"
	"tenon/tools"
)

// none is the params of a method that takes none, and the answer of one that has nothing to say.
type none struct{}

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

type settingsReport struct {
	File     string           `json:"file"`
	Settings []settings.Entry `json:"settings"`
	Problems []string         `json:"problems"`
}

func (s *session) settings(context.Context, none) (settingsReport, error) {
	current := s.project.Settings()
	return settingsReport{settings.ConfigFile(), current.Entries, current.Problems}, nil
}

type settingsChange struct {
	Settings any `json:"settings"`
}

// changeSettings ignores a change that is only about other servers.
func (s *session) changeSettings(params settingsChange) error {
	sections, _ := params.Settings.(map[string]any)
	if own, ok := sections["tenon"]; ok {
		s.project.ChangeSettings(own)
	}
	return nil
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
