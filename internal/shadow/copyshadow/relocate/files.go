package relocate

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

// pathRecords matches the files in which toolchains record where the project is.
var pathRecords = lazy.Regexp(`^(?:.*\.(?:pth|egg-link|d|Po|Plo|la|make|ninja)|__editable__.*\.py|_?_editable_impl_.*\.py|` +
	`direct_url\.json|pyvenv\.cfg|activate(?:\.\w+)?|\.modules\.yaml|\.pnpm-workspace-state.*\.json|package_config\.json|` +
	`CMakeCache\.txt|(?:CTestTestfile|cmake_install)\.cmake|Makefile2|compile_commands\.json|config\.status|gitdir|commondir|\.git)$`)

// Handling is what a file needs on its way into a copy.
type Handling int

const (
	// Verbatim files are copied unread.
	Verbatim Handling = iota
	// Source files keep their text, but for a shebang: the project's code is tested as it is written.
	Source
	// Output files have their paths rewritten, where those can't be mistaken for anything else.
	Output
	// Record files exist to hold paths, so theirs are always rewritten.
	Record
	// Omitted files are caches with the original's path compiled in.
	Omitted
)

// HandlingOf classifies a file by its path. Generated says that git ignores it, or that it is a dependency or a cache.
func HandlingOf(name string, generated bool) Handling {
	base, within := path.Base(name), func(dir string) bool { return strings.Contains("/"+name, "/"+dir+"/") }
	isLibrary := within("node_modules") || within("site-packages")
	switch {
	case generated && within("__pycache__") && (!isLibrary || strings.Contains(base, "editable")):
		return Omitted
	case pathRecords().MatchString(base), within("CMakeFiles"), generated &&
		(within(".bin") || path.Base(path.Dir(name)) == "bin"):
		return Record
	case isLibrary, within(".git"), within("objects/info"), InCargoOutput(name):
		return Verbatim
	case generated:
		return Output
	}
	return Source
}

// InCargoOutput reports whether a path lies among the compiled crates of a cargo target folder.
func InCargoOutput(name string) bool {
	parts := strings.Split(name, "/")
	for i := 1; i < len(parts)-1; i++ {
		if (parts[i-1] == "debug" || parts[i-1] == "release") &&
			slices.Contains([]string{"deps", "incremental", ".fingerprint"}, parts[i]) {
			return true
		}
	}
	return false
}

// File returns the content for a file's copy, and whether that still names the original.
func (m Moves) File(handling Handling, data []byte) (moved []byte, leaks bool) {
	switch {
	case handling == Verbatim || !m.Mentioned(data):
		return data, false
	case IsBinary(data):
		return data, true
	case handling == Record, handling == Output && m.distinctive(),
		bytes.HasPrefix(data, []byte("# CMAKE generated file")):
		return m.Text(data), false
	case bytes.HasPrefix(data, []byte("#!")):
		line, _, _ := bytes.Cut(data, []byte("\n"))
		rest := data[len(line):]
		return slices.Concat(m.Text(line), rest), m.Mentioned(rest)
	}
	return data, true
}

// distinctive is false for a folder such as /app, whose name turns up in routes and imports too.
func (m Moves) distinctive() bool {
	return strings.Count(m[0].From, "/") > 1
}

// Leads reports whether text names something that exists in the original, as far as exists can tell from
// an entry's name. Any mention of a distinctive folder counts.
func (m Moves) Leads(text []byte, exists func(entry string) bool) bool {
	for start, move := m.next(text, 0); start >= 0; start, move = m.next(text, start+1) {
		rest, hasEntry := bytes.CutPrefix(text[start+len(move.From):], []byte("/"))
		end := 0
		for end < len(rest) && inName(rest[end]) {
			end++
		}
		if m.distinctive() || hasEntry && exists(string(rest[:end])) {
			return true
		}
	}
	return false
}

// IsBinary reports whether data has a NUL, so that changing the length of a path in it would break it.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data, 0) >= 0
}
