package server

import (
	"context"

	"tenon/internal/settings"
)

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
