package server

import (
	"context"

	"tenon/internal/api"
)

func (s *session) settings(context.Context, api.Empty) (api.SettingsReport, error) {
	current := s.project.Settings()
	return api.SettingsReport{
		File: s.project.ConfigFile(), Settings: current.Entries, Problems: current.Problems,
		Check: s.project.Tools.CheckCommand(s.project.Workspace.View()),
	}, nil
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
