// Package provider turns settings into a model.Client. It is the only place that knows the providers' SDKs and formats.
//
// Neither SDK is allowed to read the environment: each would send its provider's key, and more, to any base URL.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"tenon/agent/internal/catalogue"
	"tenon/agent/internal/model"
	"tenon/internal/api"
	"tenon/internal/environ"
	"tenon/internal/redact"
)

// Settings choose a model. Any field may be zero.
type Settings struct {
	Provider, API, Model, Effort, BaseURL, APIKeyEnv string
	ContextTokens, MaxOutputTokens                   int
	StallTimeout                                     time.Duration
	Env                                              environ.Env
}

// vendor is a wire format, and the hosted service that defines it.
type vendor struct {
	name, host, path string
	keyEnv, urlEnv   string
	// model is the default, and family is how the names of the vendor's models start.
	model, family string
	// requiredLimit is the limit on a reply for an unknown model, where the format requires one.
	requiredLimit int
	speak         func(context.Context, *exchange) (model.Reply, error)
}

// endpoint is a model, with where it is served and the key that may be sent there.
type endpoint struct {
	vendor, api, model, effort string
	// identity is "provider/model".
	identity string
	// baseURL is without its query.
	host, baseURL, query, key string
	// hosted is set for the vendor's own service.
	hosted bool
	// facts are zero for a model that the catalogue lacks.
	facts catalogue.Model
	// sentLimit is the limit on a reply that requests state, or zero.
	sentLimit int
	network   *model.Network
}

func (e endpoint) httpClient() model.HTTPClient {
	return model.HTTPClient{Network: e.network, Query: e.query}
}

// vendors are in order of preference when the environment has keys for both.
var vendors = []vendor{anthropicVendor, openaiVendor}

const (
	defaultPatience = 2 * time.Minute
	retries         = 5
	// These are assumed for a model that the catalogue lacks. A server with a smaller window says so,
	// and the history is compacted to fit.
	hostedWindow, otherWindow = 200_000, 128_000
)

// ErrNoModel means that nothing chooses a provider.
var ErrNoModel = model.Advise(errors.New("no model is configured"), model.FixModel,
	"Run `tenon init`, set ANTHROPIC_API_KEY or OPENAI_API_KEY in the environment, or set "+
		`model.provider ("anthropic", or "openai" for any chat-completions server), `+
		"with model.name and model.baseUrl for a local one")

// Open returns a client for the model that the settings and the environment choose. It contacts nothing.
func Open(s Settings, network *model.Network, dialects *Dialects) (*model.Client, error) {
	v, address, err := locate(s)
	if err != nil {
		return nil, err
	}
	e := v.endpoint(s, *address)
	keyEnv, advice := v.keySource(s, address)
	e.network, e.key = network, strings.TrimSpace(s.Env.Get(keyEnv))
	if e.key == "" && (e.hosted || s.APIKeyEnv != "") {
		err := fmt.Errorf("%s is not set in the server's environment, so model.provider %q has no key", keyEnv, v.name)
		return nil, model.Advise(err, model.FixKey, "Set it, or name another variable in model.apiKeyEnv")
	}
	window := otherWindow
	if e.hosted {
		window = hostedWindow
	}
	window = cmp.Or(s.ContextTokens, e.facts.Window, window)
	// A limit that isn't required is left to the server: some reserve credit for all of it.
	if e.sentLimit = s.MaxOutputTokens; e.sentLimit == 0 && v.requiredLimit > 0 {
		e.sentLimit = min(cmp.Or(e.facts.MaxOutput, v.requiredLimit), window/4)
	}
	return &model.Client{
		Provider: &server{e, v.speak, dialects}, Model: e.model, Name: e.identity,
		Host: address.Host, KeyAdvice: advice,
		Window: window, MaxOutput: e.sentLimit, Price: e.facts.Price,
		Patience: cmp.Or(s.StallTimeout, defaultPatience), Retries: retries,
	}, nil
}

func locate(s Settings) (vendor, *url.URL, error) {
	v, err := choose(s)
	if err != nil {
		return v, nil, err
	}
	if !slices.Contains([]string{"", chatAPI, responsesAPI}, s.API) {
		return v, nil, model.Advise(fmt.Errorf("model.api is %q", s.API), model.FixModel, `Use "responses" or "chat"`)
	}
	address, err := v.address(s)
	return v, address, err
}

func (v vendor) endpoint(s Settings, address url.URL) endpoint {
	// The default name does for other servers too:
	// one with a single model ignores it, and the rest say that they lack it.
	e := endpoint{
		vendor: v.name, api: s.API, model: cmp.Or(s.Model, v.model), effort: s.Effort, host: address.Hostname(),
	}
	e.identity, e.hosted = v.name+"/"+e.model, e.host == v.host
	e.query, address.RawQuery = address.RawQuery, ""
	e.baseURL = address.String()
	// With no name given, whatever imitates OpenAI is most likely serving some other model.
	if e.hosted || s.Model != "" || v.name != "openai" {
		e.facts, _ = catalogue.Find(e.host, e.model)
	}
	return e
}

// Models lists those that the chosen server is known to have.
func Models(s Settings) api.ModelList {
	list := api.ModelList{Models: []api.ModelInfo{}}
	v, address, err := locate(s)
	if err != nil {
		return list
	}
	e := v.endpoint(s, *address)
	list.Current = e.model
	for _, m := range catalogue.At(cmp.Or(e.facts.Host, e.host)) {
		list.Models = append(list.Models, api.ModelInfo{
			Name: m.Name, Window: m.Window, InputPrice: m.Price.Input, OutputPrice: m.Price.Output,
		})
	}
	return list
}

// Secrets lists the keys in the environment.
func Secrets(s Settings) []string {
	keys := []string{strings.TrimSpace(s.Env.Get(s.APIKeyEnv))}
	for _, v := range vendors {
		keys = append(keys, strings.TrimSpace(s.Env.Get(v.keyEnv)))
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" || redact.IsPlaceholderKey(key) })
}

func choose(s Settings) (vendor, error) {
	hasKey := func(v vendor) bool { return s.Env.Get(v.keyEnv) != "" }
	isMaker := func(v vendor) bool { return hasKey(v) && strings.HasPrefix(s.Model, v.family) }
	base, _, _ := strings.Cut(s.BaseURL, "?")
	pick := hasKey
	switch {
	case s.Provider != "":
		pick = func(v vendor) bool { return v.name == s.Provider }
	case strings.HasSuffix(strings.TrimRight(base, "/"), "/v1") || strings.Contains(base, "/openai/"):
		return openaiVendor, nil // Anthropic's SDK adds the version itself
	case strings.HasSuffix(strings.TrimRight(base, "/"), "/anthropic"):
		return anthropicVendor, nil
	case s.APIKeyEnv != "" && s.BaseURL == "":
		// A key of unknown origin is never sent to a provider that was only guessed.
		pick = func(v vendor) bool { return v.keyEnv == s.APIKeyEnv }
	case s.BaseURL == "" && slices.ContainsFunc(vendors, isMaker):
		pick = isMaker
	}
	if i := slices.IndexFunc(vendors, pick); i >= 0 {
		return vendors[i], nil
	}
	if s.Provider != "" {
		return vendor{}, model.Advise(fmt.Errorf("model.provider is %q", s.Provider), model.FixModel,
			`Use "anthropic", or "openai" for any chat-completions server`)
	}
	return vendor{}, ErrNoModel
}

// address is the base URL. The environment's goes with the environment's key, so it counts only when that key is used.
func (v vendor) address(s Settings) (*url.URL, error) {
	text, source := s.BaseURL, "model.baseUrl"
	if text == "" && cmp.Or(s.APIKeyEnv, v.keyEnv) == v.keyEnv {
		text, source = s.Env.Get(v.urlEnv), v.urlEnv
	}
	if text == "" {
		text = v.defaultURL()
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, model.Advise(fmt.Errorf("%s is not an http or https URL", source), model.FixModel,
			"Write it like "+v.defaultURL())
	}
	return address, nil
}

func (v vendor) defaultURL() string {
	return "https://" + v.host + v.path
}

// keySource names the variable whose value may go to the address, or none. Unless model.apiKeyEnv names it,
// a vendor's key leaves this machine only for the vendor, or for the URL that the environment pairs with it.
func (v vendor) keySource(s Settings, address *url.URL) (keyEnv, advice string) {
	keyEnv = s.APIKeyEnv
	if keyEnv == "" && (s.BaseURL == "" || address.Hostname() == v.host || isLoopback(address.Hostname())) {
		keyEnv = v.keyEnv
	}
	if keyEnv == "" {
		return "", "No key was sent: set model.apiKeyEnv to the name of the variable that holds this server's key."
	}
	return keyEnv, fmt.Sprintf("Check the key in %s, or name another variable in model.apiKeyEnv.", keyEnv)
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
