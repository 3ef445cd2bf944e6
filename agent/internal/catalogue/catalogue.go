// Package catalogue knows the windows, limits and prices of hosted models.
//
// models.json is an extract of Catwalk (charm.land/catwalk), whose licence is beside it. `make catalogue` renews it.
// It is a copy because Catwalk's module needs the very latest Go.
package catalogue

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tenon/agent/internal/model"
)

// Model describes a model as one host serves it.
type Model struct {
	Host, Name        string
	Window, MaxOutput int
	Price             model.Price `json:",omitzero"`
	Reasons           bool        `json:",omitzero"`
	// Efforts are the values that model.effort can take.
	Efforts  []string `json:",omitempty"`
	NoImages bool     `json:",omitzero"`
}

//go:embed models.json
var data []byte

var all = sync.OnceValue(func() (models []Model) {
	if err := json.Unmarshal(data, &models); err != nil {
		panic(err)
	}
	return models
})

// closedHosts serve models whose weights nobody else has, so that a name means the same model behind any gateway.
var closedHosts = []string{"api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com", "api.x.ai"}

// At lists the models of a host.
func At(host string) []Model {
	return slices.DeleteFunc(slices.Clone(all()), func(m Model) bool { return m.Host != host })
}

// Find describes a model as its host lists it, or else as its maker does.
func Find(host, name string) (Model, bool) {
	models, bare := all(), bareName(name)
	i := slices.IndexFunc(models, func(m Model) bool { return m.Host == host && m.Name == name })
	if i < 0 {
		i = slices.IndexFunc(models, func(m Model) bool {
			return slices.Contains(closedHosts, m.Host) && bareName(m.Name) == bare
		})
	}
	if i < 0 {
		return Model{}, false
	}
	return models[i], true
}

var decoration = regexp.MustCompile(`^.*(/|anthropic\.)|[-@]\d{4}-?\d\d-?\d\d|-v\d+:\d+$`)

// bareName drops what gateways and clouds put around a name, and a snapshot's date.
func bareName(name string) string {
	return strings.ReplaceAll(decoration.ReplaceAllString(strings.ToLower(name), ""), ".", "-")
}
