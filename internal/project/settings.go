package project

import (
	"slices"
	"time"

	"tenon/agent"
	"tenon/internal/settings"
	"tenon/tools"
	"tenon/workspace"
)

// Settings returns the settings in force, after taking in any change to the two
// files. That costs two small reads, so it comes before all that they govern.
func (p *Project) Settings() settings.Settings {
	p.configuring.Lock()
	defer p.configuring.Unlock()
	if p.reload() {
		p.configure()
	}
	return p.settings
}

// ChangeSettings takes the settings of a didChangeConfiguration.
func (p *Project) ChangeSettings(changed any) {
	p.configuring.Lock()
	defer p.configuring.Unlock()
	p.sources.Change(changed)
	p.reload()
	p.configure()
}

func (p *Project) reload() (changed bool) {
	data, err := p.readRepositoryFile()
	if workspace.KindOf(err) == workspace.NotFound {
		err = nil
	}
	return p.sources.Reload(data, err)
}

func (p *Project) readRepositoryFile() ([]byte, error) {
	document, err := p.Workspace.View().Read(settings.RepositoryFile)
	if err != nil {
		return nil, err
	}
	return []byte(document.Text), nil
}

// configure hands each room its settings, and warns once of each new problem.
func (p *Project) configure() {
	known := p.settings.Problems
	p.settings = p.sources.Merge()
	v := p.settings.Values

	model := agent.Settings{
		Provider: v.Provider, API: v.API, Effort: v.Effort, Model: v.Model, BaseURL: v.BaseURL, APIKeyEnv: v.APIKeyEnv,
		ContextTokens: v.ContextTokens, MaxOutputTokens: v.MaxOutputTokens,
		StallTimeout: time.Duration(v.StallSeconds) * time.Second, MaxSteps: v.MaxSteps,
	}
	p.Agent.Configure(model)
	if err := p.Workspace.Configure(workspace.Settings{Encoding: v.Encoding, Private: v.Private, Readable: v.Readable}); err != nil {
		p.settings.Problems = append(p.settings.Problems, err.Error())
	}
	p.Tools.Configure(tools.Settings{
		Allow: v.Allow, Ask: v.Ask, Deny: v.Deny, PassEnv: v.PassEnv, Env: v.Env,
		ExposeFiles: v.ExposeFiles, ExposePorts: v.ExposePorts, Shadow: v.Shadow, ShadowMB: v.ShadowMB,
		Limits:        tools.Limits{MemoryMB: v.MemoryMB, CPUSeconds: v.CPUSeconds, Processes: v.Processes, WriteMB: v.WriteMB},
		ExposeSockets: v.ExposeSockets, Writable: v.Writable,
		ContainerImage: v.ContainerImage, ContainerEngine: v.ContainerEngine,
		Check: v.Check, CheckSeconds: v.CheckSeconds, Format: v.Format, Secrets: model.Secrets(),
	})
	for _, problem := range p.settings.Problems {
		if !slices.Contains(known, problem) {
			p.options.Warn(problem)
		}
	}
}

// CheckModel refuses the use of a model while a faulty setting may hide which one the person chose.
func (p *Project) CheckModel() error {
	if doubt := p.Settings().ModelDoubt; doubt != "" {
		return workspace.Errorf(workspace.Failed, "No model is used until model.provider and model.baseUrl are certain. %s", doubt)
	}
	return nil
}

// StartTask starts a task under the latest settings.
func (p *Project) StartTask(request agent.Request) (agent.Summary, error) {
	if err := p.CheckModel(); err != nil && request.Prompt != "" {
		return agent.Summary{}, err
	}
	p.Tools.Warm()
	return p.Agent.Start(request)
}

// SendPrompt steers a task or starts its next turn, under the latest settings.
func (p *Project) SendPrompt(taskID, prompt string) error {
	if err := p.CheckModel(); err != nil {
		return err
	}
	return p.Agent.Send(taskID, prompt)
}
