package settings

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Sources are the places that one workspace's settings come from. They are not
// safe for concurrent use.
type Sources struct {
	root               string
	config, repository file
	initial, changed   *layer
}

// file is a settings file as it was last read.
type file struct {
	data    []byte
	problem string   // why it can't be read now
	layers  []*layer // from the last time that it could be
}

// NewSources starts from the editor's initializationOptions. Reload adds the files.
func NewSources(root string, initial any) *Sources {
	// Some editors send the one object both here and with didChangeConfiguration.
	if tree, ok := initial.(map[string]any); ok && len(tree) == 1 && tree["tenon"] != nil {
		initial = tree["tenon"]
	}
	return &Sources{root: realPath(root), initial: editorLayer(initial), changed: editorLayer(nil)}
}

// Change takes the settings of a didChangeConfiguration, in place of the last one's.
func (s *Sources) Change(settings any) {
	s.changed = editorLayer(settings)
}

func editorLayer(settings any) *layer {
	tree, ok := settings.(map[string]any)
	l := newLayer("editor", tree)
	if !ok && settings != nil && !isEmpty(settings) {
		l.report("the settings must be an object, so they are ignored.")
	}
	return l
}

// Reload reads the config file again and takes what was read of RepositoryFile
// (nothing, if there is none). It reports whether either has changed.
func (s *Sources) Reload(repository []byte, repositoryErr error) bool {
	path := ConfigFile()
	config, configErr := readConfig(path)
	changed := s.config.update(path, config, configErr, s.configLayers)
	return s.repository.update(RepositoryFile, repository, repositoryErr, repositoryLayers) || changed
}

// update keeps the last good layers of a file that has broken, so that a slip
// while editing it lifts no restriction.
func (f *file) update(path string, data []byte, err error, layers func(string, map[string]any) []*layer) (changed bool) {
	if err == nil && bytes.Equal(data, f.data) && (data != nil || f.problem == "") {
		return false
	}
	var tree map[string]any
	if err == nil {
		tree, err = parseTOML(data)
	}
	before := f.problem
	if f.data, f.problem = data, ""; err != nil {
		f.problem = fmt.Sprintf("%s can't be read: %s.", path, strings.TrimSuffix(err.Error(), "."))
		return f.problem != before
	}
	f.layers = layers(path, tree)
	return true
}

func (s *Sources) configLayers(path string, tree map[string]any) []*layer {
	projects, isTable := tree["workspace"].(map[string]any)
	if isTable {
		delete(tree, "workspace")
	}
	layers := []*layer{newLayer(path, tree)}
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		table, isTable := projects[project].(map[string]any)
		if dir := expandHome(project); !isTable || !filepath.IsAbs(dir) {
			layers[0].report(`workspace.%q must be a table named for an absolute path, such as [workspace."/home/me/app"].`, project)
		} else if realPath(dir) == s.root {
			layers = append(layers, newLayer(fmt.Sprintf("%s [workspace.%q]", path, project), table))
		}
	}
	return layers
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

func repositoryLayers(path string, tree map[string]any) []*layer {
	l := newLayer(path, tree)
	for _, name := range slices.Sorted(maps.Keys(l.values)) {
		if name != checkKey && !slices.Contains(tightening, name) {
			delete(l.values, name)
			l.report("%s is ignored: a repository may only set %s and %s. Your own config file can set it for this project.",
				name, strings.Join(tightening, ", "), checkKey)
		}
	}
	return []*layer{l}
}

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
	if s.config.problem != "" && !hasProvider {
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
