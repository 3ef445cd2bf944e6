package toolchain

import (
	"maps"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

const (
	maxIncludes = 20
	// maxExpansion bounds what a Makefile's variables may grow to, since each can hold the next many times.
	maxExpansion = 64 << 10
	// unknownValue stands for what only make can work out.
	unknownValue = "_"
)

// makefiles are in the order in which make looks for them.
var makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

var (
	makeRule       = lazy.Regexp(`^ *([^\s:=#][^:=#]*?)[ \t]*::?($|[^:=].*)`)
	makeAssignment = lazy.Regexp(`^\s*((?:export|override) +)?([\w.-]+)\s*(:{0,3}=|\?=|\+=|!=)\s*(.*)`)
	makeInclude    = lazy.Regexp(`^-?include +([\w./-]+) *$`)
	makeCondition  = lazy.Regexp(`^ *(ifn?eq|ifn?def|else|endif)\b`)
	makeMessage    = lazy.Regexp(`^(info|warning) `)
	// makeReference matches a variable or a function with no other inside it.
	makeReference = lazy.Regexp(`\$[({]([^(){}]*)[)}]|\$[@<^*?]`)
	plainTarget   = lazy.Regexp(`^\w[\w./-]*$`)
)

// makefile is what can be read of a Makefile as text. Asking make would run its $(shell …) calls.
// Both branches of a condition count.
type makefile struct {
	rules map[string]*rule
	// first is the default goal.
	first     string
	variables map[string]*variable
	// global holds the lines that bear on every recipe, such as exports and .IGNORE.
	global []Definition
}

type rule struct {
	prerequisites, recipe []string
	sources               []Definition
}

type variable struct {
	value   string
	sources []Definition
}

// readMakefile reads the named file in dir, or the one that make would find, with those that it includes by name.
func readMakefile(files Files, dir, name string) *makefile {
	m := &makefile{rules: map[string]*rule{}, variables: map[string]*variable{"MAKE": {value: "make"}}}
	if i := slices.IndexFunc(makefiles, Below(files, dir).Exists); name == "" && i >= 0 {
		name = makefiles[i]
	}
	names := []string{name}
	for i := 0; name != "" && i < min(len(names), maxIncludes); i++ {
		file := path.Join(dir, names[i])
		text, _ := files.Text(file)
		names = append(names, m.read(file, text)...)
	}
	return m
}

func (m *makefile) read(file, text string) (includes []string) {
	var current []*rule
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)) {
		line = strings.TrimRight(line, "\r\n")
		if recipe, ok := strings.CutPrefix(line, "\t"); ok && current != nil {
			addRecipe(current, file, recipe)
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		source := Definition{file, strings.TrimSpace(line)}
		if source.Text == "" || makeCondition().MatchString(line) {
			continue
		}
		current = nil
		if match := makeAssignment().FindStringSubmatch(line); match != nil {
			m.assign(match[2], match[3], strings.TrimSpace(match[4]), source)
			if strings.HasPrefix(match[1], "export") || match[2] == "MAKEFLAGS" || match[2] == "SHELL" {
				m.global = append(m.global, source)
			}
		} else if match := makeInclude().FindStringSubmatch(line); match != nil {
			includes = append(includes, match[1])
		} else if match := makeRule().FindStringSubmatch(line); match != nil {
			current = m.addRule(match[1], match[2], source)
		}
	}
	return includes
}

func (m *makefile) assign(name, operator, value string, source Definition) {
	v := m.variables[name]
	if v == nil {
		v = &variable{}
		m.variables[name] = v
	} else if operator == "?=" {
		value = v.value
	}
	switch operator {
	case "+=":
		value = v.value + " " + value
	case "!=":
		value = unknownValue
	}
	v.value, v.sources = value[:min(len(value), maxExpansion)], append(v.sources, source)
}

func (m *makefile) addRule(targets, rest string, source Definition) (rules []*rule) {
	prerequisites, recipe, hasRecipe := strings.Cut(rest, ";")
	targets, _ = m.expand(targets)
	names := strings.Fields(targets)
	for _, name := range names[:min(len(names), maxSteps)] {
		if name == ".IGNORE" || name == ".ONESHELL" {
			m.global = append(m.global, source)
		}
		if m.rules[name] == nil {
			m.rules[name] = &rule{}
		}
		if m.first == "" && plainTarget().MatchString(name) {
			m.first = name
		}
		r := m.rules[name]
		r.prerequisites, r.sources = append(r.prerequisites, prerequisites), append(r.sources, source)
		rules = append(rules, r)
	}
	if hasRecipe {
		addRecipe(rules, source.Path, recipe)
	}
	return rules
}

func addRecipe(rules []*rule, file, line string) {
	if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
		return
	}
	for _, r := range rules {
		r.recipe, r.sources = append(r.recipe, line), append(r.sources, Definition{file, line})
	}
}

// expand replaces the variables in text, and lists the lines that set them.
func (m *makefile) expand(text string) (expanded string, sources []Definition) {
	const maxRounds, dollar = 8, "\x00"
	used := map[string]bool{}
	for range maxRounds {
		size := len(text)
		text = strings.ReplaceAll(text, "$$", dollar)
		text = makeReference().ReplaceAllStringFunc(text, func(reference string) string {
			name := strings.Trim(reference, "$(){}")
			v := m.variables[name]
			if v == nil && (plainTarget().MatchString(name) || makeMessage().MatchString(name)) {
				return ""
			}
			if v == nil || size+len(v.value) > maxExpansion {
				return unknownValue
			}
			if size += len(v.value); !used[name] {
				used[name], sources = true, append(sources, v.sources...)
			}
			return v.value
		})
	}
	return strings.ReplaceAll(text, dollar, "$"), sources
}

// targets lists the rules that a person could ask for by name.
func (m *makefile) targets() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.rules)), func(name string) bool {
		return !plainTarget().MatchString(name) || strings.HasPrefix(name, unknownValue)
	})
}

func makeTests(p project) []string {
	targets := readMakefile(p, ".", "").targets()
	for _, name := range []string{"test", "tests"} {
		if slices.Contains(targets, name) {
			return []string{"make " + name}
		}
	}
	// Beside another toolchain, `check` usually lints. Alone, it is the GNU name for the tests.
	others := []string{"go.mod", "Cargo.toml", "package.json", "pyproject.toml", "setup.py"}
	if slices.Contains(targets, "check") && !slices.ContainsFunc(others, p.Exists) {
		return []string{"make check"}
	}
	return nil
}
