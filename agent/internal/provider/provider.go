// Package provider turns settings into a model.Client. It is the only place that knows the providers' SDKs and formats.
//
// Neither SDK is allowed to read the environment: each would send its provider's key, and more, to any base URL.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"tenon/agent/internal/model"
)

// Settings choose a model. Any field may be zero.
type Settings struct {
	Provider, Model, BaseURL, APIKeyEnv string
	ContextTokens, MaxOutputTokens      int
	StallTimeout                        time.Duration
}

// vendor is a wire format, and the hosted service that defines it.
type vendor struct {
	name, host, path  string
	keyEnv, urlEnv    string
	model             string
	window, maxOutput int
	connect           func(endpoint) model.Provider
}

// endpoint is a model, with where it is served and the key that may be sent there.
type endpoint struct {
	model, baseURL, key string
	maxOutput           int
	// identity is "provider/model".
	identity string
	// hosted is set for the vendor's own service.
	hosted bool
}

// vendors are in order of preference when the environment has keys for both.
var vendors = []vendor{anthropicVendor, openaiVendor}

const (
	defaultPatience = 2 * time.Minute
	retries         = 5
	// unknownWindow is assumed for other servers. One with a smaller window says so, and the history is compacted to fit.
	unknownWindow = 128_000
)

// ErrNoModel means that nothing chooses a provider.
var ErrNoModel = errors.New("no model is configured. Run `tenon init`, " + `set ANTHROPIC_API_KEY or OPENAI_API_KEY in the environment, or set ` +
	`model.provider ("anthropic", or "openai" for any chat-completions server), with model.name and model.baseUrl for a local one`)

// Open returns a client for the model that the settings and the environment choose. It contacts nothing.
func Open(s Settings) (*model.Client, error) {
	v, err := choose(s)
	if err != nil {
		return nil, err
	}
	address, err := v.address(s)
	if err != nil {
		return nil, err
	}
	// The default name does for other servers too: one with a single model ignores it, and the rest say that they lack it.
	e := endpoint{baseURL: address.String(), hosted: address.Hostname() == v.host, model: cmp.Or(s.Model, v.model)}
	e.identity = v.name + "/" + e.model
	window := unknownWindow
	if e.hosted {
		window = v.window
	}
	window = cmp.Or(s.ContextTokens, window)
	e.maxOutput = cmp.Or(s.MaxOutputTokens, min(v.maxOutput, window/4))

	keyEnv, advice := v.keySource(s, address)
	e.key = strings.TrimSpace(os.Getenv(keyEnv))
	if e.key == "" && (e.hosted || s.APIKeyEnv != "") {
		return nil, fmt.Errorf("%s is not set in the server's environment, so model.provider %q has no key. Set it, or name another variable in model.apiKeyEnv", keyEnv, v.name)
	}
	return &model.Client{
		Provider: v.connect(e), Name: e.identity, Host: address.Host, KeyAdvice: advice,
		Window: window, MaxOutput: e.maxOutput, Patience: cmp.Or(s.StallTimeout, defaultPatience), Retries: retries,
	}, nil
}

// Secrets lists the keys in the environment.
func Secrets(s Settings) []string {
	keys := []string{strings.TrimSpace(os.Getenv(s.APIKeyEnv))}
	for _, v := range vendors {
		keys = append(keys, strings.TrimSpace(os.Getenv(v.keyEnv)))
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}

func choose(s Settings) (vendor, error) {
	pick := func(v vendor) bool { return os.Getenv(v.keyEnv) != "" }
	switch {
	case s.Provider != "":
		pick = func(v vendor) bool { return v.name == s.Provider }
	case strings.HasSuffix(strings.TrimRight(s.BaseURL, "/"), "/v1"):
		return openaiVendor, nil // Anthropic's SDK adds the version itself
	case s.APIKeyEnv != "" && s.BaseURL == "":
		// A key of unknown origin is never sent to a provider that was only guessed.
		pick = func(v vendor) bool { return v.keyEnv == s.APIKeyEnv }
	}
	if i := slices.IndexFunc(vendors, pick); i >= 0 {
		return vendors[i], nil
	}
	if s.Provider != "" {
		return vendor{}, fmt.Errorf(`model.provider is %q. Use "anthropic", or "openai" for any chat-completions server`, s.Provider)
	}
	return vendor{}, ErrNoModel
}

// address is the base URL. The environment's goes with the environment's key, so it counts only when that key is used.
func (v vendor) address(s Settings) (*url.URL, error) {
	text, source := s.BaseURL, "model.baseUrl"
	if text == "" && cmp.Or(s.APIKeyEnv, v.keyEnv) == v.keyEnv {
		text, source = os.Getenv(v.urlEnv), v.urlEnv
	}
	if text == "" {
		text = v.defaultURL()
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s is not an http or https URL. Write it like %s", source, v.defaultURL())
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
