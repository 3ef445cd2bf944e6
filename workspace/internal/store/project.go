package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tenon/internal/statefile"
	"tenon/workspace/internal/layer"
)

const projectFile = "project.json"

// Project says whose state a store holds. Stores that the first release wrote don't say.
type Project struct {
	Root Raw `json:"root"`
	// Folders are those that have been at the root's path, the latest last.
	Folders []layer.Identity `json:"folders,omitempty"`
}

// Project is zero if the store doesn't say.
func (s Store) Project() (p Project) {
	if data, err := os.ReadFile(filepath.Join(s.Dir, projectFile)); err != nil || Unseal(data, &p) != nil {
		return Project{}
	}
	return p
}

// NoteProject records the root, and the folder that is there now.
func (s Store) NoteProject(root string, folder layer.Identity) error {
	const remembered = 8
	p := s.Project()
	if p.Root == Raw(root) && slices.Contains(p.Folders, folder) {
		return nil
	}
	data, err := Seal(Project{Raw(root), append(p.Folders[max(len(p.Folders)-remembered, 0):], folder)})
	if err != nil {
		return err
	}
	return statefile.Write(filepath.Join(s.Dir, projectFile), statefile.Unsynced, data)
}

// Others lists the stores of the other projects.
func (s Store) Others() (others []Store) {
	entries, _ := os.ReadDir(filepath.Dir(s.Dir))
	for _, entry := range entries {
		if dir := filepath.Join(filepath.Dir(s.Dir), entry.Name()); dir != s.Dir && entry.IsDir() {
			others = append(others, Store{dir})
		}
	}
	return others
}

// TakeOver moves in the work of another store. Shadows and the index have the old path in them, and are made again.
// Approvals stay behind too, since they were given for that path. It can be repeated after a failure.
func (s Store) TakeOver(other Store) error {
	if slices.ContainsFunc(other.IDs(), other.Held) {
		return errors.New("a Tenon server still has them open there")
	}
	for _, name := range []string{"live", "running", "journal", "installs", "tasks", "changesets"} {
		if err := merge(filepath.Join(other.Dir, name), filepath.Join(s.Dir, name)); err != nil {
			return err
		}
	}
	return os.Remove(filepath.Join(other.Dir, projectFile))
}

// merge moves a file or folder, or if there is one already, the entries that that one lacks.
func merge(from, to string) error {
	if _, err := os.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if _, err := os.Lstat(to); err != nil {
		return os.Rename(from, to)
	}
	entries, _ := os.ReadDir(from) // a file has none
	for _, entry := range entries {
		if err := merge(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
