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
func (c *Client) Settings() settings.Settings {
	c.configuring.Lock()
	defer c.configuring.Unlock()
	if c.reload() {
		c.configure()
	}
	return c.settings
}

// ConfigFile is the path of the client's settings file, which need not exist.
func (c *Client) ConfigFile() string { return settings.ConfigFileIn(c.options.Environ) }

// ChangeSettings takes the settings of a didChangeConfiguration.
func (c *Client) ChangeSettings(changed any) {
	c.configuring.Lock()
	defer c.configuring.Unlock()
	c.sources.Change(changed)
	c.reload()
	c.configure()
}

func (c *Client) reload() (changed bool) {
	data, err := c.readRepositoryFile()
	if workspace.KindOf(err) == workspace.NotFound {
		err = nil
	}
	return c.sources.Reload(data, err)
}

func (c *Client) readRepositoryFile() ([]byte, error) {
	document, err := c.Workspace.View().Read(settings.RepositoryFile)
	if err != nil {
		return nil, err
	}
	return []byte(document.Text), nil
}

// configure hands the agent, the workspace and the tools their settings, and warns once of each new problem.
func (c *Client) configure() {
	known := c.settings.Problems
	c.settings = c.sources.Merge()
	v := c.settings.Values

	model := agent.Settings{
		Provider: v.Provider, API: v.API, Effort: v.Effort, Model: v.Model, BaseURL: v.BaseURL, APIKeyEnv: v.APIKeyEnv,
		ContextTokens: v.ContextTokens, MaxOutputTokens: v.MaxOutputTokens,
		StallTimeout: time.Duration(v.StallSeconds) * time.Second, MaxSteps: v.MaxSteps,
	}
	c.Agent.Configure(model)
	files := workspace.Settings{Encoding: v.Encoding, Private: v.Private, Readable: v.Readable}
	if err := c.Workspace.Configure(files); err != nil {
		c.settings.Problems = append(c.settings.Problems, err.Error())
	}
	c.Tools.Configure(tools.Settings{
		Allow: v.Allow, Ask: v.Ask, Deny: v.Deny, PassEnv: v.PassEnv, Env: v.Env,
		ExposeFiles: v.ExposeFiles, ExposePorts: v.ExposePorts, Shadow: v.Shadow, ShadowMB: v.ShadowMB,
		Limits: tools.Limits{MemoryMB: v.MemoryMB, CPUSeconds: v.CPUSeconds, Processes: v.Processes,
			WriteMB: v.WriteMB},
		ExposeSockets: v.ExposeSockets, Writable: v.Writable,
		ContainerImage: v.ContainerImage, ContainerEngine: v.ContainerEngine, MCPServers: v.MCPServers,
		Check: v.Check, CheckSeconds: v.CheckSeconds, Format: v.Format, Secrets: c.Agent.Secrets(),
		Environ: c.options.Environ,
	})
	for _, problem := range c.settings.Problems {
		if !slices.Contains(known, problem) {
			c.options.Warn(problem)
		}
	}
}

// CheckModel refuses the use of a model while a faulty setting may hide which one the person chose.
func (c *Client) CheckModel() error {
	if doubt := c.Settings().ModelDoubt; doubt != "" {
		return workspace.Errorf(workspace.Failed,
			"No model is used until model.provider and model.baseUrl are certain. %s", doubt)
	}
	return nil
}
