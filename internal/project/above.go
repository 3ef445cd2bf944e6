package project

import (
	"os"
	"path/filepath"

	"tenon/internal/gitrepo"
	"tenon/internal/paths"
	"tenon/internal/settings"
	"tenon/internal/statefile"
)

// WithWork returns the nearest folder, from dir upwards, that has stored tasks or changesets. If none has, it is dir.
func WithWork(dir string) string {
	if found := nearest(dir, hasWork); found != "" {
		return found
	}
	return dir
}

// Around returns the project that dir belongs to: the nearest folder with stored work, else the nearest above it
// that Tenon has opened, else the top of its repository, else dir.
func Around(dir string) string {
	opened := func(folder string) bool {
		_, err := os.Stat(stateDir(folder))
		return err == nil && folder != paths.Real(dir)
	}
	for _, wanted := range []func(string) bool{hasWork, opened, isRepository} {
		if found := nearest(dir, wanted); found != "" {
			return found
		}
	}
	return dir
}

// nearest looks no higher than the top of a repository, and never reaches the home folder from below: having been
// used there once doesn't make it the project of everything in it.
func nearest(dir string, wanted func(string) bool) string {
	home, _ := os.UserHomeDir()
	for folder := paths.Real(dir); ; folder = filepath.Dir(folder) {
		if wanted(folder) {
			return folder
		}
		parent := filepath.Dir(folder)
		if isRepository(folder) || parent == filepath.Dir(parent) || paths.Contains(parent, paths.Real(home)) {
			return ""
		}
	}
}

func isRepository(folder string) bool {
	_, found := gitrepo.At(folder, gitrepo.ReadSmall)
	return found
}

func hasWork(root string) bool {
	for _, kind := range []string{"changesets", "tasks"} {
		if stored, _ := os.ReadDir(filepath.Join(stateDir(root), kind)); len(stored) > 0 {
			return true
		}
	}
	return false
}

func stateDir(root string) string {
	return statefile.ProjectDir(paths.Real(settings.StateHome()), root)
}
