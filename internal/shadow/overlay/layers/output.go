//go:build linux

package layers

import (
	"os"
	"path"
	"path/filepath"

	"tenon/internal/shadow"
	"tenon/internal/shadow/folders"
	"tenon/internal/shadow/installed"
)

// Used reports whether commands have left any output.
func (s *Stack) Used() bool {
	return len(s.frozen) > 0 || !folders.IsEmpty(s.path(s.upper)) || !folders.IsEmpty(s.path(s.gitUpper))
}

// OutputFolders lists the layers that hold what commands have left, each with the path that it is shown at.
func (s *Stack) OutputFolders() []shadow.Leftover {
	layers := []shadow.Leftover{{Name: ".", File: s.path(s.upper)}, {Name: ".git", File: s.path(s.gitUpper)}}
	for _, name := range s.frozen {
		layers = append(layers, shadow.Leftover{Name: ".", File: s.path(name)})
	}
	return layers
}

// DropOutput starts again with empty layers for commands' writes. No mount may be using the old ones.
func (s *Stack) DropOutput() error {
	if !s.Used() {
		return nil
	}
	old := s.OutputFolders()
	s.frozen = nil
	s.removals.Go(func() {
		for _, layer := range old {
			_ = folders.RemoveAll(layer.File) // what is left goes with the shadow
		}
	})
	return s.makeFolders(&s.upper, &s.gitUpper)
}

// SaveOutput moves the last command's output to the layer of installs.
func (s *Stack) SaveOutput(layer *installed.Editor) error {
	return saveFolder(layer, s.path(s.upper), ".")
}

func saveFolder(layer *installed.Editor, upper, dir string) error {
	entries, err := listUnlocked(filepath.Join(upper, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); name != ".git" && !shadow.IsHarmless(entry.Name()) {
			if err := saveEntry(layer, upper, name, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func saveEntry(layer *installed.Editor, upper, name string, entry os.DirEntry) error {
	source := filepath.Join(upper, name)
	switch {
	case isWhiteout(entry.Type()):
		return layer.Remove(name)
	case !entry.IsDir():
		return layer.Move(name, source)
	case isOpaque(source):
		if err := layer.Remove(name); err != nil {
			return err
		}
	}
	if folders.IsEmpty(source) {
		return layer.AddFolder(name)
	}
	return saveFolder(layer, upper, name)
}
