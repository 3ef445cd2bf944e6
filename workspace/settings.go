package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"tenon/internal/paths"
	"tenon/workspace/internal/confine"
	"tenon/workspace/internal/textform"
)

// Settings can change while the workspace is open.
type Settings struct {
	Encoding string   // of files that are neither UTF-8 nor marked by a BOM
	Private  []string // globs, in addition to the .env family
	Readable []string // folders outside the root
}

// Configure replaces the settings. On an error the valid ones still take effect.
func (w *Workspace) Configure(settings Settings) error {
	legacy, encodingErr := textform.Legacy(settings.Encoding)
	globs, globErr := confine.ParseGlobs(settings.Private)
	w.disk.SetEncoding(legacy)
	reclassify := false
	w.changeRules(func(rules *confine.Rules) {
		reclassify = !slices.Equal(rules.Globs, globs)
		rules.Globs, w.readable = globs, w.folders(settings.Readable)
	})
	if reclassify {
		w.filesReconfigured()
	}
	return errors.Join(encodingErr, globErr)
}

// AddReadable lets reads into more folders outside the root, such as those of installed libraries.
func (w *Workspace) AddReadable(dirs []string) {
	w.changeRules(func(*confine.Rules) {
		w.libraries = append(w.libraries, w.folders(dirs)...)
		slices.Sort(w.libraries)
		w.libraries = slices.Compact(w.libraries)
	})
}

func (w *Workspace) changeRules(change func(*confine.Rules)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	rules := *w.rules.Load()
	change(&rules)
	rules.Readable = slices.Concat(w.readable, w.libraries)
	w.rules.Store(&rules)
}

func (w *Workspace) folders(names []string) []string {
	var dirs []string
	for _, name := range names {
		if rest, inHome := paths.Within("~", name); inHome {
			home, _ := os.UserHomeDir()
			name = filepath.Join(home, rest)
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(w.root, name)
		}
		dirs = append(dirs, paths.Real(name))
	}
	return dirs
}
