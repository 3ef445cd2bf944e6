package workspace

import (
	"cmp"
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

// choices are one client's settings, ready for use.
type choices struct {
	encoding  string // "" if it chose none
	globs     []confine.Glob
	readable  []string
	libraries []string // from AddReadable
}

// Configure replaces the client's settings. On an error the valid ones still take effect.
func (w *Workspace) Configure(settings Settings) error {
	legacy, encodingErr := textform.Legacy(settings.Encoding)
	globs, globErr := confine.ParseGlobs(settings.Private)
	readable := w.folders(settings.Readable)
	w.mu.Lock()
	w.chosen.encoding, w.chosen.globs, w.chosen.readable = legacy, globs, readable
	w.mu.Unlock()
	if w.combineSettings(); legacy != "" && legacy != w.disk.Encoding() {
		encodingErr = Errorf(Failed,
			"files.encoding is %s here, but another editor or terminal on this project has %s, "+
				"which counts until that one is closed", legacy, w.disk.Encoding())
	}
	return errors.Join(encodingErr, globErr)
}

// AddReadable lets reads into more folders outside the root, such as those of installed libraries.
func (w *Workspace) AddReadable(dirs []string) {
	dirs = w.folders(dirs)
	w.mu.Lock()
	w.chosen.libraries = slices.Compact(slices.Sorted(slices.Values(append(dirs, w.chosen.libraries...))))
	w.mu.Unlock()
	w.combineSettings()
}

// Hide makes files and folders private for all clients, wherever they are: under the root, or in a readable folder.
// It is for what commands can't see either, such as ~/.ssh. The paths are absolute and need not exist.
func (w *Workspace) Hide(places []string) {
	var resolved []string
	for _, place := range places {
		if filepath.IsAbs(place) { // one that is a link is private both there and where it leads
			link := filepath.Join(paths.Real(filepath.Dir(place)), filepath.Base(place))
			resolved = append(resolved, link, paths.Real(place))
		}
	}
	reclassify := false
	w.mu.Lock()
	for _, client := range w.clients {
		rules, changed := client.rules.Load().Hiding(resolved)
		client.rules.Store(&rules)
		reclassify = reclassify || changed
	}
	w.mu.Unlock()
	if reclassify {
		w.filesReconfigured()
	}
}

// combineSettings gives each client its rules. They share the file table, the index and the shadows, so a file that
// is private to one is private to all, and the first encoding that one chose counts for all.
func (w *Workspace) combineSettings() {
	w.mu.Lock()
	var globs []confine.Glob
	encoding := ""
	for _, client := range w.clients {
		encoding = cmp.Or(encoding, client.chosen.encoding)
		for _, glob := range client.chosen.globs {
			if !slices.Contains(globs, glob) {
				globs = append(globs, glob)
			}
		}
	}
	reclassify := !slices.Equal(w.opened.rules.Load().Globs, globs)
	for _, client := range w.clients {
		rules := *client.rules.Load()
		rules.Globs, rules.Readable = globs, slices.Concat(client.chosen.readable, client.chosen.libraries)
		client.rules.Store(&rules)
	}
	if encoding != w.disk.Encoding() {
		w.disk.SetEncoding(encoding)
	}
	w.mu.Unlock()
	if reclassify {
		w.filesReconfigured()
	}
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
