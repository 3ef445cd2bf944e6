package settings

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Settings are the outcome of merging the sources.
type Settings struct {
	Values
	Entries  []Entry
	Problems []string
	// ModelDoubt is set when a problem may have hidden the person's choice of
	// endpoint. Their code must not go to a default one in its place.
	ModelDoubt string
}

// Entry describes one key to the person. Value is nil where it is unset.
type Entry struct {
	Key    string `json:"key"`
	Value  any    `json:"value"`
	Source string `json:"source"`
}

// Merge works out the settings in force.
func (s *Sources) Merge() Settings {
	editor := &layer{source: s.initial.source, values: maps.Clone(s.initial.values)}
	maps.Copy(editor.values, s.changed.values)
	chosen := map[string]Entry{}
	for _, l := range slices.Concat(s.config.layers, []*layer{editor}) {
		for name, value := range l.values {
			if value != nil {
				chosen[name] = Entry{name, value, l.source}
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
func tighten(chosen map[string]Entry, repository *layer) {
	for name, value := range repository.values {
		if own, isSet := chosen[name]; !isSet {
			chosen[name] = Entry{name, value, repository.source}
		} else if more, isList := value.([]string); isList {
			chosen[name] = Entry{name, slices.Concat(own.Value.([]string), more), own.Source + " and " + repository.source}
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

func (s *Sources) modelDoubt(chosen map[string]Entry) string {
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
func describe(chosen map[string]Entry) []Entry {
	var entries []Entry
	for _, key := range keys {
		before := len(entries)
		for _, name := range slices.Sorted(maps.Keys(chosen)) {
			switch entry := chosen[name]; {
			case strings.HasPrefix(name, key.name+"."):
				entries = append(entries, Entry{name, "(hidden)", entry.Source})
			case name == key.name && name == baseURLKey:
				parsed, _ := url.Parse(entry.Value.(string))
				parsed.User, parsed.RawQuery = nil, ""
				entries = append(entries, Entry{name, parsed.String(), entry.Source})
			case name == key.name:
				entries = append(entries, entry)
			}
		}
		if len(entries) == before {
			entries = append(entries, Entry{key.name, nil, "default"})
		}
	}
	return entries
}
