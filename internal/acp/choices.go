package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coder/acp-go-sdk"

	"tenon/internal/api"
)

// The mode is offered both as a mode and as a config option, since editors are moving from the one to the other.

var modes = []acp.SessionMode{
	{Id: "edit", Name: "Edit", Description: new("Stage a change and test it")},
	{Id: "ask", Name: "Ask", Description: new("Only look, and answer")},
	{Id: "plan", Name: "Plan", Description: new("Propose steps, and act once they are approved")},
}

func (s *session) modes() *acp.SessionModeState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &acp.SessionModeState{AvailableModes: modes, CurrentModeId: acp.SessionModeId(s.mode)}
}

func (s *session) configOptions(ctx context.Context) []acp.SessionConfigOption {
	var listed api.ModelList
	_ = s.tenon.Call(ctx, "tenon/model/list", api.Empty{}, &listed) // the first prompt says why there is no model
	s.mu.Lock()
	mode, model := s.mode, cmp.Or(s.model, listed.Current)
	s.mu.Unlock()
	var modeChoices, modelChoices acp.SessionConfigSelectOptionsUngrouped
	for _, m := range modes {
		modeChoices = append(modeChoices, acp.SessionConfigSelectOption{
			Name: m.Name, Description: m.Description, Value: acp.SessionConfigValueId(m.Id),
		})
	}
	options := []acp.SessionConfigOption{choice(acp.SessionConfigOptionCategoryMode, "Mode", string(mode), modeChoices)}
	if model == "" {
		return options
	}
	if !slices.ContainsFunc(listed.Models, func(m api.ModelInfo) bool { return m.Name == model }) {
		listed.Models = append(listed.Models, api.ModelInfo{Name: model})
	}
	for _, m := range listed.Models {
		modelChoices = append(modelChoices, acp.SessionConfigSelectOption{
			Name: m.Name, Value: acp.SessionConfigValueId(m.Name),
		})
	}
	return append(options, choice(acp.SessionConfigOptionCategoryModel, "Model", model, modelChoices))
}

func choice(category acp.SessionConfigOptionCategory, name, current string,
	choices acp.SessionConfigSelectOptionsUngrouped) acp.SessionConfigOption {
	return acp.SessionConfigOption{Select: &acp.SessionConfigOptionSelect{
		Type: "select", Id: acp.SessionConfigId(category), Category: &category, Name: name,
		CurrentValue: acp.SessionConfigValueId(current), Options: acp.SessionConfigSelectOptions{Ungrouped: &choices},
	}}
}

// choose takes a value for the next prompt.
func (s *session) choose(category acp.SessionConfigOptionCategory, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	isMode := slices.ContainsFunc(modes, func(m acp.SessionMode) bool { return string(m.Id) == value })
	switch {
	case category == acp.SessionConfigOptionCategoryModel:
		s.model = value
	case category == acp.SessionConfigOptionCategoryMode && isMode:
		s.mode = api.Mode(value)
	default:
		return refusal(fmt.Errorf("there is no %.40s %.40q. The modes are edit, ask and plan", category, value))
	}
	return nil
}

func (a *agent) SetSessionMode(_ context.Context,
	params acp.SetSessionModeRequest) (response acp.SetSessionModeResponse, _ error) {
	s, err := a.session(params.SessionId)
	if err != nil {
		return response, err
	}
	return response, s.choose(acp.SessionConfigOptionCategoryMode, string(params.ModeId))
}

func (a *agent) SetSessionConfigOption(ctx context.Context,
	params acp.SetSessionConfigOptionRequest) (response acp.SetSessionConfigOptionResponse, _ error) {
	if params.ValueId == nil {
		return response, refusal(errors.New("the options are mode and model, and each takes a name"))
	}
	s, err := a.session(params.ValueId.SessionId)
	if err != nil {
		return response, err
	}
	category := acp.SessionConfigOptionCategory(params.ValueId.ConfigId)
	if err := s.choose(category, string(params.ValueId.Value)); err != nil {
		return response, err
	}
	return acp.SetSessionConfigOptionResponse{ConfigOptions: s.configOptions(ctx)}, nil
}

func (s *session) offerCommands() {
	offered := []acp.AvailableCommand{
		{Name: "pending", Description: "Show the change that is pending, and ask whether to apply it"},
		{Name: "undo", Description: "Take back the latest apply or reject"},
	}
	var listed api.CommandList
	_ = s.tenon.Call(context.Background(), "tenon/command/list", api.Empty{}, &listed) // the session may have closed
	for _, command := range listed.Commands {
		offered = append(offered, acp.AvailableCommand{Name: command.Name, Description: command.Description})
	}
	commands := &acp.SessionAvailableCommandsUpdate{AvailableCommands: offered}
	s.update(acp.SessionUpdate{AvailableCommandsUpdate: commands})
}
