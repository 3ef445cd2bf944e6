package toolchain

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/toolchain/libraries"
)

// Languages says which of the languages with library folders outside the project it, or a project just below, uses.
func Languages(files Files) (languages libraries.Languages) {
	walk(files, 1, func(_ string, names []string) bool {
		for _, name := range names {
			languages.Go = languages.Go || slices.Contains(goMarkers, name)
			languages.Rust = languages.Rust || name == "Cargo.toml"
			languages.Python = languages.Python || slices.Contains(pythonMarkers, name) ||
				testFileName().MatchString(name)
		}
		return true
	})
	languages.Python = languages.Python || slices.ContainsFunc(files.Names("."), func(name string) bool {
		return strings.HasSuffix(name, ".py")
	})
	return languages
}

// dependencies says whether they are installed, for the toolchains that need a step of their own for that.
func (p project) dependencies() (notes []string) {
	if note := p.nodeDependencies(); note != "" {
		notes = append(notes, note)
	}
	if !slices.ContainsFunc(pythonMarkers, p.Exists) {
		return notes
	}
	if p.virtualenv() == "" && !strings.Contains(p.python(), " run ") {
		notes = append(notes, "no virtual environment in the project")
	}
	if !p.hasPytest() && !p.has("pytest") && p.mentions("pytest", pythonMarkers...) {
		notes = append(notes, "pytest is not installed")
	}
	return notes
}

func (p project) nodeDependencies() string {
	text, _ := p.Text("package.json")
	var declared struct{ Dependencies, DevDependencies map[string]any }
	if json.Unmarshal([]byte(text), &declared) != nil || p.Exists(".pnp.cjs") {
		return ""
	}
	names := slices.Concat(slices.Sorted(maps.Keys(declared.Dependencies)),
		slices.Sorted(maps.Keys(declared.DevDependencies)))
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return p.Exists("node_modules/" + name)
	})
	switch {
	case len(names) == 0:
		return ""
	case len(missing) == 0:
		return "node_modules is installed"
	case len(missing) == len(names):
		return "no node_modules in this folder"
	}
	return "node_modules lacks " + strings.Join(missing[:min(len(missing), 5)], " ")
}

var (
	pythonLinters = strings.Fields("ruff black isort flake8 pylint mypy pyright")
	nodeLinters   = strings.Fields("prettier biome eslint oxlint standard xo tsc")
	// otherLinters are each a file that asks for one, its program, and how to call it.
	otherLinters = [][3]string{
		{"go.mod", "gofmt", "gofmt"}, {"go.mod", "go", "go vet"},
		{".golangci.yml", "golangci-lint", "golangci-lint"}, {".golangci.yaml", "golangci-lint", "golangci-lint"},
		{"Cargo.toml", "cargo-fmt", "cargo fmt"}, {"Cargo.toml", "cargo-clippy", "cargo clippy"},
		{".clang-format", "clang-format", "clang-format"},
	}
)

// linters lists the formatters and linters that the project asks for and that are there to run.
func (p project) linters() (found []string) {
	for _, linter := range otherLinters {
		if p.Exists(linter[0]) && p.has(linter[1]) {
			found = append(found, linter[2])
		}
	}
	for _, name := range nodeLinters {
		if p.Exists("node_modules/.bin/"+name) &&
			p.mentions(strings.Replace(name, "tsc", "typescript", 1)+`"`, "package.json") {
			found = append(found, "npx "+name)
		}
	}
	for _, name := range pythonLinters {
		asked := p.Exists("."+name) || p.Exists(name+".toml") || p.Exists(name+".ini") ||
			p.mentions(name, append(pythonMarkers, ".pre-commit-config.yaml")...)
		if own := p.virtualenv() + "/bin/" + name; asked && p.virtualenv() != "" && p.Exists(own) {
			found = append(found, own)
		} else if asked && p.has(name) {
			found = append(found, name)
		}
	}
	return found
}

var submodulePath = lazy.Regexp(`(?m)^\s*path\s*=\s*(.*\S)`)

func emptySubmodules(files Files) (empty []string) {
	text, _ := files.Text(".gitmodules")
	for _, match := range submodulePath().FindAllStringSubmatch(text, maxLayoutNames) {
		if len(files.Names(match[1])) == 0 {
			empty = append(empty, match[1])
		}
	}
	return empty
}
