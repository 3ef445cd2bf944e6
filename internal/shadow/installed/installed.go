// Package installed stores what a changeset's installs and downloads left, so that all of its shadows can show it,
// after a restart too. One changeset's folder holds:
//
//	manifest.json   a Layer; it is absent during an edit, so a crash leaves a layer that counts as empty
//	files/          the installs' output, by path from the project's top
//	downloads/      additions to the toolchains' caches, by absolute path
package installed

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tenon/internal/paths"
	"tenon/internal/shadow/folders"
	"tenon/internal/statefile"
)

const (
	formatVersion = 1
	manifestName  = "manifest.json"
	filesName     = "files"
	downloadsName = "downloads"
)

// Layer describes one changeset's folder. The zero value is an empty layer.
type Layer struct {
	Version int `json:"version"`
	// Names lists the installs, in the order in which they ran.
	Names []string `json:"names"`
	// Removed lists what they deleted from the real tree. Files may have new entries at or under these paths.
	Removed []string `json:"removed"`
	// FilesEdition and DownloadsEdition change with their folders, and are zero while those are empty.
	FilesEdition     int64 `json:"filesEdition"`
	DownloadsEdition int64 `json:"downloadsEdition"`

	dir string
}

// Load reads the layer in dir. One that is missing, damaged or from a newer Tenon is empty: installs can run again.
func Load(dir string) Layer {
	layer := Layer{dir: dir}
	data, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil || json.Unmarshal(data, &layer) != nil || layer.Version != formatVersion {
		return Layer{dir: dir}
	}
	return layer
}

// Files is the folder of the installs' output, or "" if there are no installs.
func (l Layer) Files() string {
	if l.FilesEdition == 0 {
		return ""
	}
	return filepath.Join(l.dir, filesName)
}

// Downloads is the folder of additions to a cache, or "" if there are none.
func (l Layer) Downloads(cache string) string {
	if l.DownloadsEdition == 0 {
		return ""
	}
	dir := filepath.Join(l.dir, downloadsName, cache)
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return ""
	}
	return dir
}

// WithoutInstalls is the layer with only its downloads.
func (l Layer) WithoutInstalls() Layer {
	l.Names, l.Removed, l.FilesEdition = nil, nil, 0
	return l
}

// Editor changes a layer. Commands made its content, links included, so every change goes through an os.Root.
type Editor struct {
	layer Layer
	root  *os.Root
	made  string // the folder that makeFolder made last
}

// Edit changes the layer in dir. If that fails, the layer is empty afterwards.
func Edit(dir string, change func(*Editor) error) (err error) {
	e := &Editor{layer: Load(dir)}
	outdated := filepath.Join(dir, manifestName)
	if e.layer.Version == 0 {
		outdated = dir
	}
	if err := errors.Join(folders.RemoveAll(outdated), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	if e.root, err = os.OpenRoot(dir); err != nil {
		return err
	}
	defer e.root.Close()
	if err := change(e); err != nil {
		return err
	}
	e.layer.Version = formatVersion
	data, err := json.Marshal(e.layer)
	if err != nil {
		return err
	}
	return statefile.Write(filepath.Join(dir, manifestName), statefile.Synced, data)
}

// AddInstall records an install, whose output the other methods add.
func (e *Editor) AddInstall(name string) error {
	if !slices.Contains(e.layer.Names, name) {
		e.layer.Names = append(e.layer.Names, name)
	}
	e.layer.FilesEdition = time.Now().UnixNano()
	return e.makeFolder(filesName)
}

// DropInstalls leaves only the downloads.
func (e *Editor) DropInstalls() error {
	e.layer, e.made = e.layer.WithoutInstalls(), ""
	return folders.RemoveAll(filepath.Join(e.layer.dir, filesName))
}

// Remove records that an install deleted a file or folder.
func (e *Editor) Remove(name string) error {
	if !slices.ContainsFunc(e.layer.Removed, func(dir string) bool { return paths.Contains(dir, name) }) {
		e.layer.Removed = append(e.layer.Removed, name)
	}
	return e.clear(filepath.Join(filesName, name))
}

// AddFolder adds an empty folder, unless there is a folder at that path.
func (e *Editor) AddFolder(name string) error {
	return e.makeFolder(filepath.Join(filesName, name))
}

// Move takes a file or a link out of a shadow and adds it.
func (e *Editor) Move(name, source string) error {
	name = filepath.Join(filesName, name)
	if err := e.makeRoomFor(name); err != nil {
		return err
	}
	return os.Rename(source, filepath.Join(e.layer.dir, name))
}

// AddDownload copies a file, a link or an empty folder that a command added to a cache, at the absolute path name.
func (e *Editor) AddDownload(name, source string) error {
	e.layer.DownloadsEdition = time.Now().UnixNano()
	name = filepath.Join(downloadsName, name)
	info, err := os.Lstat(source)
	switch {
	case err != nil:
		return nil // a job has removed it
	case info.IsDir():
		return e.makeFolder(name)
	}
	if err := e.makeRoomFor(name); err != nil {
		return err
	}
	if target, err := os.Readlink(source); err == nil {
		return e.root.Symlink(target, name)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	return folders.CopyFile(e.root, name, source)
}

func (e *Editor) makeRoomFor(name string) error {
	if err := e.makeFolder(filepath.Dir(name)); err != nil {
		return err
	}
	return e.root.RemoveAll(name)
}

// makeFolder replaces any file or link on the way, so that a path through the folder stays in the layer.
func (e *Editor) makeFolder(name string) error {
	if name == "." || paths.Contains(name, e.made) {
		return nil
	}
	if err := e.makeFolder(filepath.Dir(name)); err != nil {
		return err
	}
	if info, err := e.root.Lstat(name); err != nil || !info.IsDir() {
		if err := errors.Join(e.root.RemoveAll(name), e.root.Mkdir(name, 0o755)); err != nil {
			return err
		}
	}
	e.made = name
	return nil
}

func (e *Editor) clear(name string) error {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := e.root.Lstat(dir); err != nil || !info.IsDir() {
			return nil
		}
	}
	e.made = ""
	return e.root.RemoveAll(name)
}
