// Package confine decides which paths may be read and written, and gives each its one canonical name.
package confine

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"tenon/internal/fault"
	"tenon/internal/paths"
)

const (
	maxLinks     = 40
	maxPathBytes = 4096
)

// Rules never change once they are in use. Every folder in them is absolute, with its symlinks resolved.
type Rules struct {
	Root     string
	State    string   // Tenon's own state, which may lie under the root
	Readable []string // folders outside the root
	Globs    []Glob   // private files
	// IgnoresCase makes the globs match in any case, as the root's file system does.
	IgnoresCase bool

	// The hidden places, State among them, are folded: no spelling of one may be read on any file system.
	hidden       []string        // absolute
	hiddenInRoot map[string]bool // those under the root, relative to it
}

// Hiding returns the rules with more absolute paths made private, and whether that changes any under the root.
// A folder that holds the root is left out, since the person chose to work in it.
func (r Rules) Hiding(places []string) (_ Rules, changed bool) {
	root, known := paths.Fold(r.Root), len(r.hiddenInRoot)
	r.hidden, r.hiddenInRoot = slices.Clone(r.hidden), map[string]bool{}
	for _, place := range places {
		if place = paths.Fold(place); !paths.Contains(place, root) && !slices.Contains(r.hidden, place) {
			r.hidden = append(r.hidden, place)
		}
	}
	for _, place := range r.hidden {
		if relative, inside := paths.Within(root, place); inside {
			r.hiddenInRoot[relative] = true
		}
	}
	return r, len(r.hiddenInRoot) != known
}

// Glob is one entry of files.private.
type Glob struct {
	pattern  string
	folded   string
	anchored bool
}

// ParseGlobs reads patterns as .gitignore does: one with no slash inside it matches a name at any depth.
// It returns the valid ones along with any error.
func ParseGlobs(patterns []string) ([]Glob, error) {
	var globs []Glob
	var errs []error
	for _, written := range patterns {
		pattern := strings.TrimSuffix(strings.TrimSpace(written), "/")
		anchored := strings.Contains(pattern, "/")
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			errs = append(errs, fault.Errorf(fault.InvalidArgument, "files.private holds %q, which is not a valid "+
				"glob, so it hides nothing", written))
			continue
		}
		globs = append(globs, Glob{norm.NFC.String(pattern), paths.Fold(pattern), anchored})
	}
	return globs, errors.Join(errs...)
}

// Private reports whether a root-relative path is private, or lies in a private folder.
func (r *Rules) Private(name string) bool {
	if len(r.hiddenInRoot) > 0 {
		for folded := paths.Fold(name); folded != ""; folded = parent(folded) {
			if r.hiddenInRoot[folded] {
				return true
			}
		}
	}
	return r.matches(name)
}

// PrivateOutside is Private for an absolute path in a readable folder. A readable folder that was named inside a
// hidden place opens that much of it, except in Tenon's state.
func (r *Rules) PrivateOutside(name string) bool {
	folded := paths.Fold(name)
	hides := func(place string) bool {
		opens := func(dir string) bool { return paths.Contains(dir, name) && paths.Contains(place, paths.Fold(dir)) }
		return paths.Contains(place, folded) && !slices.ContainsFunc(r.Readable, opens)
	}
	relative, _ := paths.Within(r.ReadableFolder(name), name)
	return paths.Contains(paths.Fold(r.State), folded) || slices.ContainsFunc(r.hidden, hides) || r.matches(relative)
}

func parent(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

// matches reports whether a relative path or one of its folders is a .env file or matches a glob.
func (r *Rules) matches(name string) bool {
	if len(r.Globs) > 0 && r.IgnoresCase {
		name = paths.Fold(name)
	} else if len(r.Globs) > 0 {
		name = norm.NFC.String(name) // macOS may store an accent apart from its letter
	}
	for ; name != "." && name != ""; name = parent(name) {
		base := name[strings.LastIndexByte(name, '/')+1:]
		if isEnvFile(base) {
			return true
		}
		for _, g := range r.Globs {
			pattern, subject := g.pattern, base
			if r.IgnoresCase {
				pattern = g.folded
			}
			if g.anchored {
				subject = name
			}
			if doublestar.MatchUnvalidated(pattern, subject) {
				return true
			}
		}
	}
	return false
}

// isEnvFile ignores case, as some file systems do.
func isEnvFile(base string) bool {
	const env = ".env"
	if len(base) < len(env) || !strings.EqualFold(base[:len(env)], env) {
		return false
	}
	switch rest := base[len(env):]; rest {
	case ".example", ".sample", ".template":
		return false
	default:
		return rest == "" || rest[0] == '.'
	}
}

// Links looks up a path under the root whose folder is canonical.
type Links func(name string) Found

// Found is what resolving a path needs to know of one of its parts.
type Found struct {
	Name    string // the path so far, with its last part spelled as it is stored
	Target  string // of a symlink
	Missing bool
}

// Canonical follows every link in a path, the last too if follow is set. It returns the path as it is stored and
// relative to the root, or absolute if it is outside. private reports whether it led through a private name.
func (r *Rules) Canonical(name string, follow bool, links Links) (canonical string, private bool, err error) {
	if strings.Contains(name, "\x00") || len(name) > maxPathBytes {
		return "", false, fault.Errorf(fault.InvalidArgument, "%.200q is not a valid path", name)
	}
	at, rest := r.Root, strings.Split(strings.TrimRight(name, "/"), "/")
	if relative, inside := paths.Within(r.Root, name); inside {
		rest = strings.Split(strings.TrimRight(relative, "/"), "/")
	} else if path.IsAbs(name) {
		at = "/"
	}
	for hops := 0; len(rest) > 0; {
		next := descend(at, rest[0])
		rest = rest[1:]
		var found Found
		if relative, inside := paths.Within(r.Root, next); inside {
			found = links(relative)
			private = private || found.Target != "" && r.Private(found.Name)
			if found.Name != relative {
				next = path.Join(r.Root, found.Name)
			}
		} else if r.respellsRoot(next) {
			next = r.Root
		} else if found.Target, err = os.Readlink(next); err != nil {
			found.Missing = errors.Is(err, fs.ErrNotExist)
		}
		if found.Missing && !slices.Contains(rest, "..") {
			at = path.Join(next, strings.Join(rest, "/")) // nothing below it can be a link
			break
		}
		if found.Target == "" || len(rest) == 0 && !follow {
			at = next
			continue
		}
		if hops++; hops > maxLinks {
			return "", false, fault.Errorf(fault.Unsupported, "%s leads through a loop of symlinks", name)
		}
		if rest = append(strings.Split(found.Target, "/"), rest...); path.IsAbs(found.Target) {
			at = "/"
		}
	}
	if relative, inside := paths.Within(r.Root, at); inside {
		return relative, private || r.Private(relative), nil
	}
	return at, private, nil
}

// descend is path.Join for a clean folder and one part of a path, without cleaning the folder again.
func descend(dir, part string) string {
	if dir == "/" || part == "" || part == "." || part == ".." {
		return path.Join(dir, part)
	}
	return dir + "/" + part
}

// respellsRoot reports whether an absolute path is the root in another case or Unicode form.
func (r *Rules) respellsRoot(name string) bool {
	if paths.Fold(name) != paths.Fold(r.Root) {
		return false
	}
	other, otherErr := os.Lstat(name)
	root, rootErr := os.Lstat(r.Root)
	return otherErr == nil && rootErr == nil && os.SameFile(other, root)
}

// ForReading returns the canonical name of a path that may be read.
func (r *Rules) ForReading(name string, links Links) (string, error) {
	canonical, private, err := r.Canonical(name, true, links)
	if err != nil {
		return "", err
	}
	if path.IsAbs(canonical) {
		if r.ReadableFolder(canonical) == "" {
			return "", fault.Errorf(fault.Permission, "%s is %w %s; only folders in files.readable can be read there",
				name, fault.ErrOutside, r.Root)
		}
		private = private || r.PrivateOutside(canonical)
	}
	if private {
		return "", privateError(name)
	}
	return canonical, nil
}

// ReadableFolder returns the readable folder that holds an absolute path, or "".
func (r *Rules) ReadableFolder(name string) string {
	for _, dir := range r.Readable {
		if _, inside := paths.Within(dir, name); inside {
			return dir
		}
	}
	return ""
}

// ForWriting returns the canonical name of a path that may be changed.
func (r *Rules) ForWriting(name string, follow bool, links Links) (string, error) {
	if name == "" {
		return "", fault.Errorf(fault.InvalidArgument, "the path is empty; give one relative to the workspace root")
	}
	canonical, private, err := r.Canonical(name, follow, links)
	switch {
	case err != nil:
		return "", err
	case path.IsAbs(canonical):
		return "", fault.Errorf(fault.Permission, "%s is outside the workspace %s, where nothing can be changed",
			name, r.Root)
	case private:
		return "", privateError(name)
	}
	return canonical, r.Writable(canonical)
}

// Writable says why a canonical path under the root may not be changed, if it may not.
func (r *Rules) Writable(name string) error {
	if slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.EqualFold(part, ".git") }) {
		return fault.Errorf(fault.Permission, "%s belongs to .git, which only git may change; use the git tool", name)
	}
	if r.Private(name) {
		return privateError(name)
	}
	return nil
}

func privateError(name string) error {
	return fault.Errorf(fault.Permission, "%s is private (a .env file, a match for files.private, a store of "+
		"credentials, or Tenon's own settings or state); ask the person for what you need from it", name)
}
