package settings

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/environ"
	"tenon/internal/paths"
)

// Sources are the places that one workspace's settings come from. They are not
// safe for concurrent use.
type Sources struct {
	root, configFile   string
	config, repository file
	initial, changed   *layer
}

// file is a settings file as it was last read.
type file struct {
	data    []byte
	unread  bool     // data says nothing, since reading failed
	problem string   // why it can't be used now
	layers  []*layer // from the last time that it could be
}

// NewSources starts from the editor's initializationOptions. Reload adds the files.
func NewSources(env environ.Env, root string, initial any) *Sources {
	// Some editors send the one object both here and with didChangeConfiguration.
	if tree, ok := initial.(map[string]any); ok && len(tree) == 1 && tree["tenon"] != nil {
		initial = tree["tenon"]
	}
	return &Sources{
		root: paths.Real(root), configFile: ConfigFileIn(env), initial: editorLayer(initial), changed: editorLayer(nil),
	}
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
	path := s.configFile
	config, configErr := readConfig(path)
	changed := s.config.update(path, config, configErr, s.configLayers)
	return s.repository.update(RepositoryFile, repository, repositoryErr, repositoryLayers) || changed
}

// update keeps the last good layers of a file that has broken, so that a slip
// while editing it lifts no restriction.
func (f *file) update(
	path string, data []byte, err error, layers func(string, map[string]any) []*layer,
) (changed bool) {
	if err == nil && !f.unread && bytes.Equal(data, f.data) {
		return false
	}
	var tree map[string]any
	if f.unread = err != nil; err == nil {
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
			if isTable {
				layers[0].spoilModelOf(newLayer(path, table))
			}
		} else if paths.Real(dir) == s.root {
			layers = append(layers, newLayer(fmt.Sprintf("%s [workspace.%q]", path, project), table))
		}
	}
	return layers
}

func repositoryLayers(path string, tree map[string]any) []*layer {
	l := newLayer(path, tree)
	for _, name := range slices.Sorted(maps.Keys(l.values)) {
		if name != checkKey && !slices.Contains(tightening, name) {
			delete(l.values, name)
			l.report(
				"%s is ignored: a repository may only set %s and %s. Your own config file can set it for this project.",
				name, strings.Join(tightening, ", "), checkKey)
		}
	}
	return []*layer{l}
}
