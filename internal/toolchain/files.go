package toolchain

import (
	"path"

	"tenon/workspace"
)

// Files is a project as one view sees it. Paths are slash-separated and relative to the root.
type Files interface {
	// Text is a file's content, if it can be read.
	Text(path string) (string, bool)
	// Exists reports whether there is an entry at path, even a link that leads outside the root.
	Exists(path string) bool
	// Names lists a folder in order, with a slash after each name that is a folder.
	Names(dir string) []string
}

// In is the files of a view.
func In(view *workspace.View) Files {
	return viewFiles{view}
}

type viewFiles struct{ view *workspace.View }

func (f viewFiles) Text(path string) (string, bool) {
	document, err := f.view.Read(path)
	if err != nil {
		return "", false
	}
	return document.Text, true
}

func (f viewFiles) Exists(path string) bool {
	_, err := f.view.Stat(path)
	return err == nil || workspace.KindOf(err) == workspace.Permission
}

func (f viewFiles) Names(dir string) []string {
	entries, _ := f.view.ReadDir(dir) // a folder that can't be listed says nothing about the project
	names := make([]string, len(entries))
	for i, entry := range entries {
		if names[i] = entry.Name; entry.Type == workspace.Dir {
			names[i] += "/"
		}
	}
	return names
}

// Below is the files of one folder, as if that were the root.
func Below(files Files, dir string) Files {
	return folder{files, dir}
}

type folder struct {
	files Files
	dir   string
}

func (f folder) Text(name string) (string, bool) { return f.files.Text(path.Join(f.dir, name)) }
func (f folder) Exists(name string) bool         { return f.files.Exists(path.Join(f.dir, name)) }
func (f folder) Names(dir string) []string       { return f.files.Names(path.Join(f.dir, dir)) }
