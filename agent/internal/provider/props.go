package provider

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"tenon/agent/internal/model"
)

// Inspect asks a server what llama.cpp's tells at /props. Where a chat template has no place for tools, that server
// drops them without a word. Any other server leaves the answer empty.
func (s *server) Inspect(ctx context.Context) model.Traits {
	base, isVersioned := strings.CutSuffix(strings.TrimRight(s.baseURL, "/"), "/v1")
	if s.hosted || s.vendor != openaiVendor.name || s.isAzure() || !isVersioned {
		return model.Traits{}
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base+"/props", nil)
	if err != nil {
		return model.Traits{}
	}
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
	}
	response, err := s.network.Send(request)
	if err != nil {
		return model.Traits{Later: true}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return model.Traits{Later: response.StatusCode == http.StatusServiceUnavailable}
	}
	var props struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Template struct {
			Tools *bool `json:"supports_tools"`
		} `json:"chat_template_caps"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&props) != nil {
		return model.Traits{}
	}
	return model.Traits{Window: props.Settings.Window, NoTools: props.Template.Tools != nil && !*props.Template.Tools}
}
