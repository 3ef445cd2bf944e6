package provider

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tenon/agent/internal/model"
	"tenon/internal/picture"
)

// recorder answers "Hi" in any format, unless a request matches what it refuses.
type recorder struct {
	refuses   func(request string) bool
	complaint string

	mu sync.Mutex
	// requests each hold the URL, the headers and the body.
	requests []string
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	text := fmt.Sprintf("%s %v %s", request.RequestURI, request.Header, body)
	r.mu.Lock()
	r.requests = append(r.requests, text)
	r.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if !json.Valid(body) || r.refuses != nil && r.refuses(text) {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprintf(w, `{"error":{"message":%q}}`, r.complaint)
		return
	}
	answer := `{"type":"message","content":[{"type":"text","text":"Hi"}]}`
	if strings.HasSuffix(request.URL.Path, "/responses") {
		answer = `{"status":"completed","output":[{"type":"message","content":[{"text":"Hi"}]}]}`
	} else if strings.HasSuffix(request.URL.Path, "/completions") {
		answer = `{"choices":[{"message":{"content":"Hi"}}]}`
	}
	_, _ = io.WriteString(w, answer)
}

func (r *recorder) sent() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// steered has a call, its result, and then an image from the person.
func steered(identity, echo string) model.Request {
	request := hello
	request.Conversation = "t-1"
	request.Messages = []model.Message{
		hello.Messages[0],
		{Role: model.Assistant, Calls: []model.Call{{ID: "toolu_01", Name: "view"}}, Echo: &model.Echo{Model: identity, Data: []byte(echo)}},
		{Role: model.User, Results: []model.Result{{CallID: "toolu_01", Text: "x"}}},
		{Role: model.User, Text: "Look", Images: []picture.Image{{MediaType: "image/png", Data: []byte("png")}}},
	}
	return request
}

func TestARefusalChangesTheRequestOnceAndIsRemembered(t *testing.T) {
	has := func(part string) func(string) bool {
		return func(sent string) bool { return strings.Contains(sent, part) }
	}
	lacks := func(part string) func(string) bool { return func(sent string) bool { return !has(part)(sent) } }
	chat, responses := Settings{Provider: "openai", MaxOutputTokens: 9000}, Settings{Provider: "openai", API: "responses"}
	claude := Settings{Provider: "anthropic"}
	for _, c := range []struct {
		settings          Settings
		refuses           func(string) bool
		complaint, notice string
	}{
		{chat, has("/chat/"), "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses.", ""},
		{chat, has(`"max_tokens"`), "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", ""},
		{chat, has("9000"), "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", "8192 tokens"},
		{chat, lacks("I have the results"), "Unexpected role 'user' after role 'tool'", ""},
		{chat, has("toolu_01"), "Tool call id was toolu_01 but must be a-z, A-Z, 0-9, with a length of 9.", ""},
		{chat, lacks(`"reasoning_content":""`), "The `reasoning_content` in the thinking mode must be passed back to the API.", ""},
		{chat, has(`"reasoning":"Hm"`), "'messages.2' : property 'reasoning' is unsupported", ""},
		{chat, has("stream_options"), "Unrecognized request argument supplied: stream_options", ""},
		{chat, has("reasoning_effort"), "Unrecognized request argument supplied: reasoning_effort", "model.effort is left out"},
		{chat, has("image_url"), "unknown variant `image_url`, expected `text`", "takes no images"},
		{responses, has(`"summary":"auto"`), "Your organization must be verified to generate reasoning summaries.", ""},
		{responses, has(`"include"`), "Encrypted content is not supported with this model.", ""},
		{responses, has("prompt_cache_key"), "Unknown parameter: 'prompt_cache_key'.", ""},
		{responses, has("rs_1"), "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false.", ""},
		{claude, has("adaptive"), "adaptive thinking is not supported on this model", ""},
		{claude, has("eager_input"), "tools.0.custom.eager_input_streaming: Extra inputs are not permitted", ""},
		{claude, has("cache_control"), "system.0.cache_control: Extra inputs are not permitted", ""},
		{claude, has("32000"), "max_tokens: 32000 > 4096, which is the maximum allowed for m-20240307", "4096 tokens"},
	} {
		server, dialects, notices := &recorder{refuses: c.refuses, complaint: c.complaint}, &Dialects{}, ""
		c.settings.Model, c.settings.Effort, c.settings.BaseURL, c.settings.Env = "m", "high", serve(t, server), []string{}
		request := steered("openai/m", `{"message":{"reasoning":"Hm"}}`)
		if c.settings.API != "" {
			request = steered("openai/m (responses)", `[{"type":"reasoning","id":"rs_1"},{"type":"function_call"}]`)
		}
		for range 2 {
			client, err := Open(c.settings, model.NewNetwork(c.settings.Env), dialects)
			if err == nil {
				_, err = client.Ask(t.Context(), request, model.Listener{Notice: func(notice string) { notices += notice }})
			}
			if err != nil {
				t.Errorf("%v, after sending %s", err, server.sent())
			}
		}
		if len(server.sent()) != 3 || !strings.Contains(notices, c.notice) || c.notice == "" && notices != "" {
			t.Errorf("%s: %d requests, and the notices %q", c.complaint, len(server.sent()), notices)
		}
	}
}

func TestAChosenAPIIsNotSwapped(t *testing.T) {
	server := &recorder{refuses: func(string) bool { return true }, complaint: "Use /v1/responses."}
	got := ask(t, openWith(t, Settings{Provider: "openai", API: "chat", BaseURL: serve(t, server), Env: []string{}}))
	if !strings.Contains(got, "Check model.api") || len(server.sent()) != 1 {
		t.Errorf("got %s, after %d requests", got, len(server.sent()))
	}
}

// The settings name each service, and the requests are then pointed at a recorder.
func TestWhatEachServiceIsSent(t *testing.T) {
	const azure, vertex = "x.openai.azure.invalid/openai/deployments/d?api-version=1", "g.invalid/v1/projects/p/locations/l/publishers/anthropic"
	for _, c := range []struct {
		settings      Settings
		has, mustLack string
	}{
		{Settings{Provider: "anthropic", BaseURL: "api.anthropic.com", Effort: "max"},
			`"model":"claude-sonnet-5-5"|"max_tokens":128000|{"display":"summarized","type":"adaptive"}|"eager_input_streaming":true|` +
				`"output_config":{"effort":"max"}|"media_type":"image/png"|Bearer k`, "X-Api-Key"},
		{Settings{Provider: "anthropic", BaseURL: "api.anthropic.com", Model: "claude-haiku-4-5"}, `"max_tokens":50000`, "thinking|effort"},
		{Settings{BaseURL: "api.openai.com/v1", Effort: "low"},
			`/v1/responses |"model":"gpt-6.1-sol"|"store":false|"reasoning":{"effort":"low","summary":"auto"}|reasoning.encrypted_content|` +
				`"prompt_cache_key":"t-1"|"strict":false|"image_url":"data:image/png;base64,cG5n"|"instructions":"Be brief."|` +
				`"properties":{"path":{"type":"string"},"around"`, "max_output_tokens"},
		{Settings{BaseURL: "api.openai.com/v1", Model: "gpt-4o"}, "/v1/responses ", "reasoning"},
		{Settings{BaseURL: azure, MaxOutputTokens: 99}, `/d/chat/completions?api-version=1 |Api-Key:[k]|"max_completion_tokens":99`, `"max_tokens"`},
		{Settings{BaseURL: azure, API: "responses"}, `/openai/responses?api-version=1 |"model":"d"`, "deployments"},
		{Settings{BaseURL: "x.services.ai.azure.invalid/anthropic"}, "/anthropic/v1/messages |X-Api-Key:[k]", "Bearer"},
		{Settings{BaseURL: "bedrock-mantle.r.api.aws/anthropic", Model: "anthropic.claude-opus-5"}, `Bearer k|"max_tokens":128000`, "X-Api-Key"},
		{Settings{BaseURL: vertex, Model: "claude-opus-4-5@20251101"},
			`/publishers/anthropic/models/claude-opus-4-5@20251101:streamRawPredict |{"anthropic_version":"20|Bearer k`, `"model"|X-Api-Key|adaptive`},
		{Settings{BaseURL: "openrouter.ai/api/v1", Model: "anthropic/claude-sonnet-4.6"},
			`"Be brief.","type":"text","cache_control"|"Look","type":"text","cache_control"`, "max_tokens"},
		{Settings{BaseURL: "api.deepseek.com/v1", Model: "deepseek-v4-pro"}, `"reasoning_content":""|takes no images`, "image_url|cache_control"},
		{Settings{BaseURL: "l.invalid/v1", Model: "devstral-small"}, "I have the results", "prompt_cache_key|reasoning"},
	} {
		service := &recorder{}
		c.settings.BaseURL, c.settings.APIKeyEnv = "https://"+c.settings.BaseURL, "KEY"
		c.settings.Env = []string{"KEY=k"}
		client := openWith(t, c.settings)
		chosen := client.Provider.(*server)
		chosen.baseURL = serve(t, service) + strings.TrimPrefix(chosen.baseURL, "https://"+chosen.host)
		if _, err := client.Ask(t.Context(), steered("", "{}"), model.Listener{}); err != nil {
			t.Errorf("%s: %v", c.settings.BaseURL, err)
			continue
		}
		sent := service.sent()[0]
		for part := range strings.SplitSeq(c.has, "|") {
			if !strings.Contains(sent, part) {
				t.Errorf("no %s in %s", part, sent)
			}
		}
		for part := range strings.SplitSeq(c.mustLack, "|") {
			if strings.Contains(sent, part) {
				t.Errorf("%s is in %s", part, sent)
			}
		}
	}
}

func TestAClientsOwnProxyIsUsed(t *testing.T) {
	env := []string{"http_proxy=" + serve(t, &recorder{})}
	if got := ask(t, openWith(t, Settings{BaseURL: "http://model.invalid:8080/v1", Env: env})); got != "|Hi|" {
		t.Errorf("got %s", got)
	}
}

func TestAClientsOwnCertificatesAreTrusted(t *testing.T) {
	server := httptest.NewUnstartedServer(&recorder{})
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for pair, want := range map[string]string{"SSL_CERT_FILE=" + file: "|Hi|", "SSL_CERT_DIR=" + filepath.Dir(file): "|Hi|", "A=b": "certificate"} {
		if got := ask(t, openWith(t, Settings{BaseURL: server.URL + "/v1", Env: []string{pair}})); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", pair, got)
		}
	}
}

func TestAStreamThatNeverEndsIsStopped(t *testing.T) {
	filler := strings.Repeat("x", 50_000)
	for _, c := range []struct {
		provider, api, event, want string
		requests                   int
	}{
		{"openai", "", ": PROCESSING\n\n" + events(delta("")), "only keep-alives", 2},
		{"anthropic", "", "event: ping\n" + events(`{"type":"ping"}`), "only keep-alives", 2},
		{"openai", "", events(delta(`"reasoning":"` + filler + `"`)), "far past", 1},
		{"openai", "", events(piece("", "", filler)), "far past", 1},
		{"openai", "responses", events(`{"type":"response.output_text.delta","delta":"` + filler + `"}`), "far past", 1},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				for tick := time.Tick(5 * time.Millisecond); r.Context().Err() == nil; <-tick {
					if _, err := io.WriteString(w, c.event); errors.Join(err, http.NewResponseController(w).Flush()) != nil {
						return
					}
				}
			}))
			client := openWith(t, Settings{Provider: c.provider, API: c.api, BaseURL: address, MaxOutputTokens: 100, Env: []string{}})
			client.Retries = retries
			if c.requests > 1 {
				client.Patience = 200 * time.Millisecond
			}
			notices := 0
			_, err := client.Ask(t.Context(), hello, model.Listener{Notice: func(string) { notices++ }})
			if err == nil || !strings.Contains(err.Error(), c.want) || notices != c.requests-1 {
				t.Errorf("got %v, after %d retries", err, notices)
			}
		})
	}
}

func TestResponsesStreams(t *testing.T) {
	event := func(kind, fields string) string { return `{"type":"response.` + kind + `",` + fields + `}` }
	hi, completed := event("output_text.delta", `"delta":"Hi"`), event("completed", `"response":{"status":"completed","error":null}`)
	for stream, want := range map[string]string{
		events(hi, "", `{"type":"keepalive"}`, completed): "|Hi|",
		events(event("output_item.added", `"item":{"type":"function_call","call_id":"c","name":"a"}`),
			event("function_call_arguments.delta", `"delta":"{\"x\":1}"`), completed): `||a{"x":1}`,
		events(event("completed", `"response":{"output":[{"type":"reasoning","summary":[{"text":"Hm"}]},{"type":"message","content":[{"text":"Hi"}]}]}`)): "Hm|Hi|",
		events(hi, "[DONE]"): "ended before the reply",
		events(hi, event("incomplete", `"response":{"incomplete_details":{"reason":"max_messages"}}`)):  "max_messages",
		events(hi, event("failed", `"response":{"error":{"code":"server_error","message":"On fire"}}`)): "On fire",
		events(hi, `{"type":"error","message":"On fire"}`):                                              "On fire",
	} {
		address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, stream) }))
		got := ask(t, openWith(t, Settings{Provider: "openai", API: "responses", BaseURL: address, Env: []string{}}))
		if got != want && (!strings.HasPrefix(got, "error: ") || !strings.Contains(got, want)) {
			t.Errorf("%s: got %s, want %s", stream, got, want)
		}
	}
}

func TestResponsesItemsGoBackOnlyInAnOrderThatIsAccepted(t *testing.T) {
	sealed, bare := outputItem{Type: "reasoning", ID: "r", Encrypted: "e"}, outputItem{Type: "reasoning", ID: "r"}
	note, call := outputItem{Type: "message", Phase: "commentary", Content: []byte(`[{"text":"Hi"}]`)}, outputItem{Type: "function_call", ID: "f", Name: "a"}
	for want, items := range map[string][]outputItem{
		`[{"type":"reasoning","id":"r","summary":[],"encrypted_content":"e"},` +
			`{"type":"message","phase":"commentary","content":[{"text":"Hi"}]},{"type":"function_call","id":"f"}]`: {sealed, note, call, sealed},
		"null": {bare, note, call},
	} {
		if got, _ := json.Marshal(echoOf(items, "Hi")); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheCatalogueKnowsEachDefaultAndNoLocalModel(t *testing.T) {
	for _, v := range vendors {
		settings := Settings{Env: []string{v.keyEnv + "=k"}}
		client, list := openWith(t, settings), Models(settings)
		price := client.Price
		if client.Window < 1_000_000 || price.Cached <= 0 || price.Cached >= price.Input || price.CacheWritten < price.Input || len(list.Models) < 2 {
			t.Errorf("%s has %+v, among %d models", list.Current, client, len(list.Models))
		}
	}
	for _, name := range []string{"", "openai/gpt-oss-20b", "deepseek-v4-flash"} {
		settings := Settings{BaseURL: "http://127.0.0.1:8080/v1", Model: name, Env: []string{}}
		if client := openWith(t, settings); client.Price != (model.Price{}) || client.Window != otherWindow || len(Models(settings).Models) > 0 {
			t.Errorf("a local %q has %+v", name, client)
		}
	}
}
