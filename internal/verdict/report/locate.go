package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
	"tenon/internal/toolchain"
)

// maxLookups bounds the files that one report asks about, and maxFolders the places where it looks for each.
const maxLookups, maxFolders = 5000, 32

// spot is a place in one of the project's own files. The zero value is nowhere.
type spot struct {
	path         string
	line, column int
}

func (s spot) found() bool {
	return s.path != "" && s.line > 0
}

// locator finds the file that a tool means by a name.
type locator struct {
	root  string
	files toolchain.Files
	// folders are where the command may have been working, the likeliest first.
	folders []string
	exists  map[string]bool
	named   map[string]string
	// modules are the folders that hold a src folder, once they have been asked for.
	modules []string
}

func newLocator(run Run, steps []policy.Step) *locator {
	l := &locator{root: path.Join("/", run.Root), files: run.Files, exists: map[string]bool{},
		named: map[string]string{}}
	for _, step := range slices.Backward(steps) {
		dir := step.Dir
		if !path.IsAbs(dir) {
			dir = path.Join(l.root, dir)
		}
		if len(l.folders) < maxFolders && !slices.Contains(l.folders, dir) {
			l.folders = append(l.folders, dir)
		}
	}
	l.folders = append(l.folders, path.Join(l.root, run.Cwd))
	return l
}

// file is the root-relative name of a test file, or the name as given if the project has no such file.
func (l *locator) file(name string) string {
	if _, known := l.named[name]; !known {
		l.named[name] = cmp.Or(l.find(name, l.folders), name)
	}
	return l.named[name]
}

var dependencyFolder = lazy.Regexp(`(^|/)(node_modules|site-packages)/`)

// own gives the root-relative form of an absolute path, if it is one of the project's own files.
func (l *locator) own(absolute string) string {
	name, inside := strings.CutPrefix(absolute, strings.TrimSuffix(l.root, "/")+"/")
	if !inside || dependencyFolder().MatchString(name) {
		return ""
	}
	exists, known := l.exists[name]
	if !known && len(l.exists) < maxLookups {
		exists = l.files == nil || l.files.Exists(name)
		l.exists[name] = exists
	}
	if !exists {
		return ""
	}
	return name
}

// find tries a name in each likely folder and then in those above, since pytest and cargo print paths from the top
// of their own project.
func (l *locator) find(name string, folders []string) string {
	if name = strings.TrimPrefix(name, "file://"); path.IsAbs(name) {
		return l.own(path.Clean(name))
	}
	for folders = slices.Clone(folders); len(folders) > 0; folders = folders[1:] {
		if found := l.own(path.Join(folders[0], name)); found != "" {
			return found
		}
		if parent := path.Dir(folders[0]); parent != folders[0] {
			folders = append(folders, parent)
		}
	}
	return ""
}

// at is the spot that a match names with its file, its line and perhaps its column. Likelier folders come first.
func (l *locator) at(match []string, likelier ...string) spot {
	s := spot{path: l.find(match[0], slices.Concat(likelier, l.folders)), line: number(match[1])}
	if !s.found() {
		return spot{}
	}
	if len(match) > 2 {
		s.column = number(match[2])
	}
	return s
}
