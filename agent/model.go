package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tenon/agent/internal/loop"
	"tenon/agent/internal/model"
	"tenon/agent/internal/provider"
	"tenon/workspace"
)

// Secrets are the keys in the environment that output and logs must not show.
func (s Settings) Secrets() []string {
	return provider.Secrets(s.provider())
}

func (s Settings) provider() provider.Settings {
	return provider.Settings{
		Provider: s.Provider, Model: s.Model, BaseURL: s.BaseURL, APIKeyEnv: s.APIKeyEnv,
		ContextTokens: max(s.ContextTokens, 0), MaxOutputTokens: max(s.MaxOutputTokens, 0), StallTimeout: max(s.StallTimeout, 0),
	}
}

func (a *Agent) client() (*model.Client, error) {
	return provider.Open(a.settings.Load().provider())
}

// Model names the model that a prompt would go to, as "provider/name", or is "" if there is none.
func (a *Agent) Model() string {
	client, err := a.client()
	if err != nil {
		return ""
	}
	return client.Name
}

// TryModel asks the model for one tool call, with no retries, and says what came of it.
// The error has the kind workspace.NotFound only if no model has been chosen at all.
func (a *Agent) TryModel(ctx context.Context) (string, error) {
	client, err := a.client()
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
		return "", errors.New(a.tools.Redact(err.Error()))
	}
	took := time.Since(began).Round(time.Millisecond)
	return strings.TrimSpace(fmt.Sprintf("%s at %s made a tool call in %v. %s", client.Name, client.Host, took, remark)), nil
}
