package provider

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/agent/internal/model"
)

type env = map[string]string

func setEnv(t *testing.T, values env) {
	for _, v := range vendors {
		t.Setenv(v.keyEnv, "")
		t.Setenv(v.urlEnv, "")
	}
	for name, value := range values {
		t.Setenv(name, value)
	}
}

// Nothing here is contacted: opening a client only decides what would go where.
func TestWhichKeyGoesWhere(t *testing.T) {
	const other = "https://llm.example/v1"
	both := env{"ANTHROPIC_API_KEY": "a-key", "OPENAI_API_KEY": "o-key", "MINE": "my-key"}
	gateway := env{"OPENAI_API_KEY": "o-key", "OPENAI_BASE_URL": other, "MINE": "my-key"}
	for _, c := range []struct {
		env      env
		settings Settings
		want     string
	}{
		{both, Settings{}, "anthropic api.anthropic.com a-key"},
		{env{"OPENAI_API_KEY": "o-key"}, Settings{}, "openai api.openai.com o-key"},
		{both, Settings{Provider: "openai", BaseURL: "https://api.openai.com/v1/"}, "openai api.openai.com o-key"},
		{both, Settings{Provider: "openai", BaseURL: other}, "openai llm.example "},
		{both, Settings{Provider: "anthropic", BaseURL: "https://llm.example"}, "anthropic llm.example "},
		{both, Settings{BaseURL: other, APIKeyEnv: "MINE"}, "openai llm.example my-key"},
		{both, Settings{BaseURL: "http://localhost:8080/v1"}, "openai localhost:8080 o-key"},
		{env{"ANTHROPIC_API_KEY": "a-key"}, Settings{BaseURL: "http://localhost:8080/v1"}, "openai localhost:8080 "},
		{gateway, Settings{}, "openai llm.example o-key"},
		{gateway, Settings{Provider: "openai", APIKeyEnv: "MINE"}, "openai api.openai.com my-key"},
		{both, Settings{APIKeyEnv: "OPENAI_API_KEY"}, "openai api.openai.com o-key"},
		{both, Settings{Model: "gpt-6-luna"}, "openai api.openai.com o-key"},
		{both, Settings{BaseURL: "https://x.openai.azure.com/openai/deployments/d?api-version=1"}, "openai x.openai.azure.com "},
		{both, Settings{API: "rest"}, `model.api is "rest"`},
		{both, Settings{APIKeyEnv: "MINE"}, "no model is configured"},
		{nil, Settings{}, "no model is configured"},
		{nil, Settings{Provider: "anthropic"}, "ANTHROPIC_API_KEY is not set"},
		{nil, Settings{Provider: "openai", BaseURL: other, APIKeyEnv: "UNSET_KEY"}, "UNSET_KEY is not set"},
		{nil, Settings{Provider: "gemini"}, `model.provider is "gemini"`},
		{nil, Settings{Provider: "openai", BaseURL: "localhost:8080"}, "model.baseUrl is not an http"},
	} {
		setEnv(t, c.env)
		client, err := Open(c.settings, nil, nil)
		if err != nil {
			if !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("%v, %+v: %v; want %q", c.env, c.settings, err, c.want)
			}
			continue
		}
		chosen := client.Provider.(*server)
		if got := chosen.vendor + " " + client.Host + " " + chosen.key; got != c.want {
			t.Errorf("%v, %+v: got %q, want %q", c.env, c.settings, got, c.want)
		}
	}
}

var hello = model.Request{
	System:   "Be brief.",
	Messages: []model.Message{{Role: model.User, Text: "Hello"}},
	Tools:    []model.Tool{{Name: "view", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"around":{"type":"integer"}}}`)}},
}

func open(t *testing.T, provider, baseURL string) *model.Client {
	t.Helper()
	return openWith(t, Settings{Provider: provider, Model: "scripted", BaseURL: baseURL})
}

func openWith(t *testing.T, settings Settings) *model.Client {
	t.Helper()
	client, err := Open(settings, model.NewNetwork(settings.Env), &Dialects{})
	if err != nil {
		t.Fatal(err)
	}
	client.Retries = 0
	return client
}

func TestTheSDKsTakeNothingFromTheEnvironment(t *testing.T) {
	setEnv(t, env{
		"ANTHROPIC_AUTH_TOKEN": "leak", "ANTHROPIC_CUSTOM_HEADERS": "X-Extra: leak", "ANTHROPIC_PROFILE": "missing",
		"OPENAI_ADMIN_KEY": "leak", "OPENAI_ORG_ID": "leak", "OPENAI_PROJECT_ID": "leak", "OPENAI_CUSTOM_HEADERS": "X-Extra: leak",
	})
	for _, v := range vendors {
		server := agenttest.New(t, agenttest.Say("Hi"))
		if _, err := open(t, v.name, server.BaseURL(v.name)).Ask(t.Context(), hello, model.Listener{}); err != nil {
			t.Fatal(err)
		}
		request := server.Requests()[0]
		if header, _ := json.Marshal(request.Header); strings.Contains(string(header), "leak") || request.Header.Get("Authorization") != "" {
			t.Errorf("%s sent %s", v.name, header)
		}
		if !strings.Contains(request.Body, `"properties":{"path":{"type":"string"},"around"`) || strings.Contains(request.Body, "temperature") {
			t.Errorf("%s sent %s", v.name, request.Body)
		}
	}
}

func TestAKeyDoesNotFollowARedirect(t *testing.T) {
	setEnv(t, env{"ANTHROPIC_API_KEY": "a-key"})
	elsewhere := agenttest.New(t, agenttest.Say("Hi"))
	server := httptest.NewServer(http.RedirectHandler(elsewhere.BaseURL("anthropic")+"/v1/messages", http.StatusTemporaryRedirect))
	defer server.Close()
	_, err := open(t, "anthropic", server.URL).Ask(t.Context(), hello, model.Listener{})
	if err == nil || !strings.Contains(err.Error(), "redirects") || len(elsewhere.Requests()) > 0 {
		t.Errorf("got %v, and %d requests elsewhere", err, len(elsewhere.Requests()))
	}
}

func TestAConnectionToALocalServerIsNotKept(t *testing.T) {
	setEnv(t, nil)
	server := agenttest.New(t, agenttest.Say("Hi"))
	if got := ask(t, open(t, "openai", server.BaseURL("openai"))); got != "|Hi|" || server.Requests()[0].Header.Get("Connection") != "close" {
		t.Errorf("got %s, after sending %v", got, server.Requests())
	}
}

func TestAnthropicCacheBreakpoints(t *testing.T) {
	setEnv(t, nil)
	server := agenttest.New(t, agenttest.Say("Hi"))
	request := hello
	for _, id := range []string{"a", "b", "c"} {
		request.Messages = append(request.Messages,
			model.Message{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "view"}}},
			model.Message{Role: model.User, Results: []model.Result{{CallID: id, Text: "x"}}})
	}
	if _, err := open(t, "anthropic", server.BaseURL("anthropic")).Ask(t.Context(), request, model.Listener{}); err != nil {
		t.Fatal(err)
	}
	type blocks []struct {
		CacheControl struct{ Type string } `json:"cache_control"`
	}
	var body struct {
		System   blocks
		Messages []struct{ Content blocks }
	}
	if err := json.Unmarshal([]byte(server.Requests()[0].Body), &body); err != nil {
		t.Fatal(err)
	}
	marks := []string{body.System[0].CacheControl.Type}
	for _, message := range body.Messages {
		marks = append(marks, message.Content[0].CacheControl.Type)
	}
	if got := strings.Join(marks, ","); got != "ephemeral,,,,,ephemeral,,ephemeral" {
		t.Errorf("the marks are %s", got)
	}
}
