// Package confine decides which paths may be read and written, and gives each its one canonical name.
package confine

import (
	"errors"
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
}

// Glob is one entry of files.private.
type Glob struct {
	pattern  string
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
			errs = append(errs, fault.Errorf(fault.InvalidArgument, "files.private holds %q, which is not a valid glob, so it hides nothing", written))
			continue
		}
		globs = append(globs, Glob{norm.NFC.String(pattern), anchored})
	}
	return globs, errors.Join(errs...)
}

// Private reports whether a root-relative path is private, or lies in a private folder.
func (r *Rules) Private(name string) bool {
	if state, inside := paths.Within(r.Root, r.State); inside {
		if _, inside := paths.Within(state, name); inside {
			return true
		}
	}
	if len(r.Globs) > 0 {
		name = norm.NFC.String(name) // macOS may store an accent apart from its letter
	}
	for ; name != "." && name != "" && name != "/"; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
		base := name[strings.LastIndexByte(name, '/')+1:]
		if isEnvFile(base) {
			return true
		}
		for _, g := range r.Globs {
			if g.anchored && doublestar.MatchUnvalidated(g.pattern, name) || !g.anchored && doublestar.MatchUnvalidated(g.pattern, base) {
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

// Links returns the target of the symlink at a canonical path under the root, if there is one.
type Links func(name string) (target string, ok bool)

// Canonical follows every link in a path, the last too if follow is set, and returns it relative to the
// root, or absolute if it is outside. private reports whether it led through a private name.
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
		next := path.Join(at, rest[0])
		rest = rest[1:]
		target, isLink := "", false
		if relative, inside := paths.Within(r.Root, next); inside {
			target, isLink = links(relative)
			private = private || isLink && r.Private(relative)
		} else if outside, err := os.Readlink(next); err == nil {
			target, isLink = outside, true
		}
		if !isLink || len(rest) == 0 && !follow {
			at = next
			continue
		}
		if hops++; hops > maxLinks {
			return "", false, fault.Errorf(fault.Unsupported, "%s leads through a loop of symlinks", name)
		}
		if rest = append(strings.Split(target, "/"), rest...); path.IsAbs(target) {
			at = "/"
		}
	}
	if relative, inside := paths.Within(r.Root, at); inside {
		return relative, private || r.Private(relative), nil
	}
	return at, private, nil
}

// ForReading returns the canonical name of a path that may be read.
func (r *Rules) ForReading(name string, links Links) (string, error) {
	canonical, private, err := r.Canonical(name, true, links)
	if err != nil {
		return "", err
	}
	if path.IsAbs(canonical) {
		dir := r.ReadableFolder(canonical)
		if dir == "" {
			return "", fault.Errorf(fault.Permission, "%s is %w %s; only folders in files.readable can be read there", name, fault.ErrOutside, r.Root)
		}
		relative, _ := paths.Within(dir, canonical)
		_, isState := paths.Within(r.State, canonical)
		private = private || isState || r.Private(relative)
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
		return "", fault.Errorf(fault.Permission, "%s is outside the workspace %s, where nothing can be changed", name, r.Root)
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
	return fault.Errorf(fault.Permission, "%s is private (a .env file, a match for files.private, or Tenon's own state); ask the person for what you need from it", name)
}
