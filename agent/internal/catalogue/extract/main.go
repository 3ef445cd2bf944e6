// Command extract prints the catalogue's models.json, given the folder of Catwalk's module.
package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/agent/internal/catalogue"
	"tenon/agent/internal/model"
)

// sources pairs each of Catwalk's files with the host that it describes. These all charge by the token.
var sources = [][2]string{
	{"anthropic", "api.anthropic.com"}, {"openai", "api.openai.com"}, {"gemini", "generativelanguage.googleapis.com"},
	{"xai", "api.x.ai"}, {"deepseek", "api.deepseek.com"}, {"moonshot", "api.moonshot.ai"},
	{"minimax", "api.minimax.io"},
	{"cerebras", "api.cerebras.ai"}, {"groq", "api.groq.com"}, {"fireworks", "api.fireworks.ai"},
	{"openrouter", "openrouter.ai"},
}

type entry struct {
	ID        string
	Input     float64  `json:"cost_per_1m_in"`
	Output    float64  `json:"cost_per_1m_out"`
	InCached  float64  `json:"cost_per_1m_in_cached"`
	OutCached float64  `json:"cost_per_1m_out_cached"`
	Window    int      `json:"context_window"`
	MaxOutput int      `json:"default_max_tokens"`
	Reasons   bool     `json:"can_reason"`
	Efforts   []string `json:"reasoning_levels"`
	Images    bool     `json:"supports_attachments"`
}

func main() {
	if err := extract(os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func extract(folder string) error {
	var lines []string
	for _, source := range sources {
		models, err := read(filepath.Join(folder, "internal/providers/configs", source[0]+".json"), source[1])
		if err != nil {
			return err
		}
		for _, m := range models {
			line, _ := json.Marshal(m) // plain data always encodes
			lines = append(lines, string(line))
		}
	}
	_, err := fmt.Fprintf(os.Stdout, "[\n%s\n]\n", strings.Join(lines, ",\n"))
	return err
}

func read(file, host string) ([]catalogue.Model, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var provider struct{ Models []entry }
	if err := json.Unmarshal(data, &provider); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	// A file that marks no model at all as taking images may simply not say.
	saysImages := slices.ContainsFunc(provider.Models, func(e entry) bool { return e.Images })
	var models []catalogue.Model
	for _, e := range provider.Models {
		models = append(models, catalogue.Model{
			Host: host, Name: e.ID, Window: e.Window, MaxOutput: e.MaxOutput, Price: e.price(),
			Reasons: e.Reasons, Efforts: e.Efforts, NoImages: saysImages && !e.Images,
		})
	}
	return models, nil
}

// price tells the two cached prices apart by size, since the files differ on which field holds which.
func (e entry) price() model.Price {
	round := func(price float64) float64 { return math.Round(price*1e6) / 1e6 }
	price := model.Price{
		Input: round(e.Input), Output: round(e.Output), Cached: round(e.Input), CacheWritten: round(e.Input),
	}
	for _, cached := range []float64{e.InCached, e.OutCached} {
		if cached > 0 {
			price.Cached, price.CacheWritten = min(price.Cached, round(cached)), max(price.CacheWritten, round(cached))
		}
	}
	return price
}
