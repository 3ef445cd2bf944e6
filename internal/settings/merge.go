package settings

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"tenon/internal/api"
)

// Settings are the outcome of merging the sources.
type Settings struct {
	Values
	Entries  []api.Setting
	Problems []string
	// ModelDoubt is set when a problem may have hidden the person's choice of
	// endpoint. Their code must not go to a default one in its place.
	ModelDoubt string
}

// Merge works out the settings in force.
func (s *Sources) Merge() Settings {
	editor := &layer{source: s.initial.source, values: maps.Clone(s.initial.values)}
	maps.Copy(editor.values, s.changed.values)
	chosen := map[string]api.Setting{}
	for _, l := range slices.Concat(s.config.layers, []*layer{editor}) {
		for name, value := range l.values {
			if value != nil {
				chosen[name] = api.Setting{Key: name, Value: value, Source: l.source}
			}
		}
	}
	for _, l := range s.repository.layers {
		tighten(chosen, l)
	}

	merged := Settings{Entries: describe(chosen), Problems: s.problems(), ModelDoubt: s.modelDoubt(chosen)}
	for name, entry := range chosen {
		key, _ := lookup(name)
		key.store(&merged.Values, entry.Value)
	}
	return merged
}

// tighten adds a repository's lists to the person's, and fills in what they left unset.
func tighten(chosen map[string]api.Setting, repository *layer) {
	for name, value := range repository.values {
		if own, isSet := chosen[name]; !isSet {
			chosen[name] = api.Setting{Key: name, Value: value, Source: repository.source}
		} else if more, isList := value.([]string); isList {
			chosen[name] = api.Setting{
				Key: name, Value: slices.Concat(own.Value.([]string), more),
				Source: own.Source + " and " + repository.source,
			}
		}
	}
}

func (s *Sources) ownLayers() []*layer {
	return slices.Concat(s.config.layers, []*layer{s.initial, s.changed})
}

func (s *Sources) problems() []string {
	all := []string{s.config.problem, s.repository.problem}
	for _, l := range slices.Concat(s.ownLayers(), s.repository.layers) {
		all = append(all, l.problems...)
	}
	const most = 20
	var problems []string
	for _, problem := range all {
		if problem != "" && len(problems) < most && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	return problems
}

func (s *Sources) modelDoubt(chosen map[string]api.Setting) string {
	if chosen[baseURLKey].Value != nil {
		return ""
	}
	hasProvider := chosen[providerKey].Value != nil
	if s.config.problem != "" && (!hasProvider || s.config.layers == nil) {
		return s.config.problem
	}
	for _, l := range s.ownLayers() {
		if slices.Contains(l.spoiled, baseURLKey) || !hasProvider && slices.Contains(l.spoiled, providerKey) {
			return strings.Join(l.problems, " ")
		}
	}
	return ""
}

// describe lists every key, without the values that may be secret.
func describe(chosen map[string]api.Setting) []api.Setting {
	var entries []api.Setting
	for _, key := range keys {
		before := len(entries)
		for _, name := range slices.Sorted(maps.Keys(chosen)) {
			switch entry := chosen[name]; {
			case strings.HasPrefix(name, key.name+"."):
				entries = append(entries, api.Setting{Key: name, Value: "(hidden)", Source: entry.Source})
			case name == key.name && name == baseURLKey:
				parsed, _ := url.Parse(entry.Value.(string))
				parsed.User, parsed.RawQuery = nil, ""
				entries = append(entries, api.Setting{Key: name, Value: parsed.String(), Source: entry.Source})
			case name == key.name:
				entries = append(entries, entry)
			}
		}
		if len(entries) == before {
			entries = append(entries, api.Setting{Key: key.name, Value: nil, Source: "default"})
		}
	}
	return entries
}
