//go:build live

package agent_test

import (
	"os"
	"strings"
	"testing"

	"tenon/agent"
	"tenon/internal/environ"
)

// realEnv is read before TestMain removes the keys.
var realEnv = environ.Env(os.Environ())

var services = []agent.Settings{
	{APIKeyEnv: "ANTHROPIC_API_KEY"},
	{APIKeyEnv: "OPENAI_API_KEY"},
	{APIKeyEnv: "OPENROUTER_API_KEY", Provider: "openai", BaseURL: "https://openrouter.ai/api/v1", Model: "anthropic/claude-sonnet-4.6"},
	{APIKeyEnv: "DEEPSEEK_API_KEY", Provider: "openai", BaseURL: "https://api.deepseek.com/v1", Model: "deepseek-v4-pro"},
	{APIKeyEnv: "MISTRAL_API_KEY", Provider: "openai", BaseURL: "https://api.mistral.ai/v1", Model: "mistral-large-latest"},
	{
		APIKeyEnv: "GEMINI_API_KEY", Provider: "openai", Model: "gemini-4-argon",
		BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
	},
}

func TestLive(t *testing.T) {
	var unset []string
	for _, settings := range services {
		if realEnv.Get(settings.APIKeyEnv) == "" {
			unset = append(unset, settings.APIKeyEnv)
			continue
		}
		t.Run(settings.APIKeyEnv, func(t *testing.T) {
			t.Parallel()
			s := newServer(t, nil)
			settings.MaxSteps = 12
			s.Agent = agent.New(s.workspace, s.tools, agent.Options{OnEvent: s.hear, Settings: settings, Environ: realEnv})
			task := s.smallTask()
			t.Logf("%s: %+v, and %d bytes of thinking. %s",
				task.Model, task.Usage, len(s.joined(agent.EventThinking)), s.joined(agent.EventNotice))
		})
	}
	if len(unset) == len(services) {
		t.Fatalf("no key is set. Set one or more of %s", strings.Join(unset, ", "))
	}
}
