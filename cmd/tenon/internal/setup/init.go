package setup

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"text/template"

	"tenon/cmd/tenon/internal/terminal"
)

//go:embed config.toml.tmpl
var configTemplate string

const exampleURL = "http://127.0.0.1:11434/v1"

var keyVariables = map[string]string{"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}

// Model is the choice of a model. Any field may be empty.
type Model struct {
	Provider, Name, BaseURL string
}

// Init writes a first settings file. In a terminal, it asks for the model unless one was given.
func Init(ctx context.Context, term *terminal.Terminal, path string, model Model) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists and was left as it is; edit it, then check it with `tenon doctor`", path)
	}
	if model == (Model{}) && term.Interactive {
		var answered bool
		if model, answered = askForModel(ctx, term); !answered {
			return errors.New("no model was chosen, so nothing was written")
		}
	}
	if model.Provider == "" && model.BaseURL != "" {
		model.Provider = "openai"
	}
	keyVariable, known := keyVariables[model.Provider]
	if !known && model.Provider != "" {
		return fmt.Errorf("--provider is anthropic or openai, not %q", model.Provider)
	}
	if model.BaseURL != "" && !isWebAddress(model.BaseURL) {
		return fmt.Errorf("--base-url must be like %s, not %q", exampleURL, model.BaseURL)
	}
	if err := writeConfig(path, model); err != nil {
		return err
	}
	term.Out.Linef(terminal.Plain, "Wrote %s", path)
	if known && model.BaseURL == "" && os.Getenv(keyVariable) == "" {
		term.Out.Linef(terminal.Yellow, "Put your key in the environment: export %s=...", keyVariable)
	}
	term.Out.Linef(terminal.Plain, "Next, check it with `tenon doctor`.")
	return nil
}

func askForModel(ctx context.Context, term *terminal.Terminal) (model Model, answered bool) {
	switch term.Choose(ctx, "Whose model?", terminal.Choice{Key: "a", Label: "Anthropic"},
		terminal.Choice{Key: "o", Label: "OpenAI"}, terminal.Choice{Key: "l", Label: "local or other"}) {
	case "a":
		return Model{Provider: "anthropic"}, true
	case "o":
		return Model{Provider: "openai"}, true
	case "l":
		for !isWebAddress(model.BaseURL) {
			if model.BaseURL, answered = term.Ask(ctx, "Its whole URL, such as "+exampleURL+":"); !answered {
				return model, false
			}
		}
		model.Name, answered = term.Ask(ctx, "The model's name:")
	}
	return model, answered
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

func writeConfig(path string, model Model) error {
	var content bytes.Buffer
	if err := template.Must(template.New("").Parse(configTemplate)).Execute(&content, model); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o600)
}
