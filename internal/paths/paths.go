// Package paths compares and resolves file paths.
package paths

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Within returns name relative to dir, or false if it isn't at or under dir. Both are clean, and both are
// absolute or both relative. An empty dir holds nothing.
func Within(dir, name string) (string, bool) {
	switch {
	case dir == "":
		return "", false
	case name == dir:
		return ".", true
	case dir == ".":
		return name, true
	}
	if rest, inside := strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/"); inside {
		return rest, true
	}
	return "", false
}

// Contains reports whether name is at or under dir.
func Contains(dir, name string) bool {
	_, inside := Within(dir, name)
	return inside
}

// Real makes a path absolute, and resolves the symlinks in as much of it as exists. An empty path stays empty.
func Real(name string) string {
	if name == "" {
		return ""
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(Real(parent), filepath.Base(name))
	}
	return name
}

// Fold gives the same string for names that a file system which ignores case and Unicode form takes for one.
func Fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(name)))
}

// Exists reports whether anything is at a path, a link that leads nowhere included.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
