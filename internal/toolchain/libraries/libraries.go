// Package libraries finds the folders that hold the source of installed libraries, so that tools may read them.
//
// It runs nothing and reads no file of the project. Locations come from the person's environment;
// the most that a repository can do is link to a virtual environment, whose site-packages then counts.
package libraries

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Find lists the library folders that exist outside root, with symlinks resolved.
func Find(root string, getenv func(string) string) []string {
	m := machine{root, getenv}
	return m.existing(slices.Concat(m.goDirs(), m.pythonDirs(), m.rustDirs()))
}

// Languages says which of those with library folders a project is written in.
type Languages struct{ Go, Python, Rust bool }

// Own is the part of Find that a project in these languages draws on.
func Own(root string, getenv func(string) string, languages Languages) []string {
	m := machine{root, getenv}
	var dirs []string
	if languages.Go {
		dirs = m.goDirs()
	}
	if languages.Python {
		dirs = slices.Concat(dirs, m.environmentDirs(), m.interpreterDirs(m.pyenvVersion()))
	}
	if languages.Rust {
		dirs = append(dirs, m.rustDirs()...)
	}
	return m.existing(dirs)
}

func (m machine) existing(dirs []string) (found []string) {
	for _, dir := range dirs {
		if real, ok := m.outside(dir); ok && !slices.Contains(found, real) {
			found = append(found, real)
		}
	}
	return found
}

type machine struct {
	root   string
	getenv func(string) string
}

// outside resolves a path, and accepts it if it exists and neither lies in the root nor holds the root or the
// home folder.
func (m machine) outside(path string) (string, bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	real, err := filepath.EvalSymlinks(path)
	return real, err == nil && !holds(m.root, real) && !holds(real, m.root) && !holds(real, m.home())
}

func holds(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (m machine) home(below ...string) string {
	return under(m.getenv("HOME"), below...)
}

// under joins paths, and gives "" for a folder that isn't known.
func under(dir string, below ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(below...))
}

// prefixOf is the folder above the bin folder of a program on PATH, or "". One in the project doesn't count.
func (m machine) prefixOf(program string) (linked, real string) {
	for _, dir := range filepath.SplitList(m.getenv("PATH")) {
		if file, ok := m.outside(filepath.Join(dir, program)); ok && !holds(m.root, dir) {
			return filepath.Dir(dir), filepath.Dir(filepath.Dir(file))
		}
	}
	return "", ""
}

// matching is filepath.Glob below a folder whose own name may hold any character.
func matching(dir, pattern string) []string {
	if dir == "" {
		return nil
	}
	escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(dir)
	found, _ := filepath.Glob(filepath.Join(escaped, pattern)) // fails only on a bad pattern
	return found
}

func (m machine) goDirs() []string {
	firstPath, _, _ := strings.Cut(m.goSetting("GOPATH"), string(filepath.ListSeparator))
	_, installed := m.prefixOf("go")
	dirs := []string{cmp.Or(m.goSetting("GOMODCACHE"), under(cmp.Or(firstPath, m.home("go")), "pkg", "mod"))}
	for _, goroot := range []string{m.goSetting("GOROOT"), installed, under(installed, "go"), "/usr/local/go"} {
		if len(matching(goroot, "src/runtime")) > 0 {
			return append(dirs, filepath.Join(goroot, "src"))
		}
	}
	return dirs
}

// goSetting reads a variable as the go command does: from the environment, else from what "go env -w" wrote.
func (m machine) goSetting(name string) string {
	if value := m.getenv(name); value != "" {
		return value
	}
	config := cmp.Or(m.getenv("XDG_CONFIG_HOME"), m.home(".config"))
	for _, file := range []string{cmp.Or(m.getenv("GOENV"), under(config, "go", "env")),
		m.home("Library", "Application Support", "go", "env")} {
		if _, ok := m.outside(file); !ok {
			continue
		}
		settings, _ := os.ReadFile(file) // unreadable is as good as unset
		for line := range strings.Lines(string(settings)) {
			if value, ok := strings.CutPrefix(line, name+"="); ok {
				return strings.TrimSpace(value)
			}
		}
	}
	return ""
}

// rustDirs leaves out cargo's home itself, which holds credentials.
func (m machine) rustDirs() []string {
	cargo := cmp.Or(m.getenv("CARGO_HOME"), m.home(".cargo"))
	rustup := cmp.Or(m.getenv("RUSTUP_HOME"), m.home(".rustup"))
	return append(matching(rustup, "toolchains/*/lib/rustlib/src"), under(cargo, "registry"),
		under(cargo, "git", "checkouts"))
}
