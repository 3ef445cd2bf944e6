// Package toolchain reads what a project's files say about how it is built and tested.
package toolchain

// Files is a project as one view sees it. Paths are slash-separated and relative to the root.
type Files interface {
	// Text is a file's content, if it can be read.
	Text(path string) (string, bool)
	// Exists reports whether there is an entry at path, even a link that leads outside the root.
	Exists(path string) bool
	// Names lists a folder in order, with a slash after each name that is a folder.
	Names(dir string) []string
}

// TestCommand is the line that runs the project's tests, or "" if its files name none.
func TestCommand(files Files) string { return "" }

// ScriptCommand is the line that runs a package.json script or a make target.
// The error, of kind NotFound, lists the ones that exist.
func ScriptCommand(files Files, name string) (string, error) { return "", nil }
