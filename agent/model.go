package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tenon/agent/internal/loop"
	"tenon/agent/internal/model"
	"tenon/agent/internal/provider"
	"tenon/internal/api"
	"tenon/internal/environ"
	"tenon/workspace"
)

// Secrets are the keys in this process's environment that output and logs must not show.
func (s Settings) Secrets() []string {
	return provider.Secrets(s.provider(nil))
}

// Secrets are the keys in the Agent's environment that output and logs must not show.
func (a *Agent) Secrets() []string {
	return provider.Secrets(a.settings.Load().provider(a.options.Environ))
}

func (s Settings) provider(env environ.Env) provider.Settings {
	return provider.Settings{
		Provider: s.Provider, API: s.API, Model: s.Model, Effort: s.Effort, BaseURL: s.BaseURL, APIKeyEnv: s.APIKeyEnv,
		ContextTokens: max(s.ContextTokens, 0), MaxOutputTokens: max(s.MaxOutputTokens, 0),
		StallTimeout: max(s.StallTimeout, 0), Env: env,
	}
}

// connect returns a client for the named model, or else for that of the settings. It contacts nothing.
func (a *Agent) connect(settings Settings, name string) (*model.Client, error) {
	settings.Model = cmp.Or(name, settings.Model)
	return provider.Open(settings.provider(a.options.Environ), a.network, &a.registry.dialects)
}

// Model names the model that a prompt would go to, as "provider/name", or is "" if there is none.
func (a *Agent) Model() string {
	client, err := a.connect(*a.settings.Load(), "")
	if err != nil {
		return ""
	}
	return client.Name
}

// Models lists those that the configured service is known to have. It contacts nothing.
func (a *Agent) Models() api.ModelList {
	return provider.Models(a.settings.Load().provider(a.options.Environ))
}

// Remedy says what the person can change to get past an error, "key" or "model", and which part of its text says how.
// Both are empty for an error that isn't of that sort.
func Remedy(err error) (fix, advice string) {
	return model.Remedy(err)
}

// TryModel asks the model for one tool call, with no retries, and says what came of it.
// The error has the kind workspace.NotFound only if no model has been chosen at all.
func (a *Agent) TryModel(ctx context.Context) (string, error) {
	client, err := a.connect(*a.settings.Load(), "")
	if errors.Is(err, provider.ErrNoModel) {
		return "", workspace.Errorf(workspace.NotFound, "%w", err)
	}
	if err != nil {
		return "", err
	}
	client.Retries = 0
	began := time.Now()
	remark, err := loop.Try(ctx, client)
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s at %s did not answer: %w", client.Name, client.Host, ctx.Err())
	case err != nil:
		return "", model.Redact(err, a.tools.Redact)
	}
	took := time.Since(began).Round(time.Millisecond)
	return strings.TrimSpace(fmt.Sprintf("%s at %s made a tool call in %v. %s",
		client.Name, client.Host, took, remark)), nil
}
