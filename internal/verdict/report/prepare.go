package report

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
	"tenon/internal/toolchain"
)

// Request is a check that Tenon is about to run.
type Request struct {
	// Command is the check, and Cwd its working folder, relative to the root.
	Command, Cwd string
	// Files is the project as the check will see it.
	Files toolchain.Files
	// KeepGoing lets the line go on past a failure, even if told to stop. It is for a command that Tenon chose.
	KeepGoing bool
	// ToTheEnd goes on past a failure in ways that may lose the exit status, so that the run is only for comparing
	// failures. It overrules no option.
	ToTheEnd bool
	// Only lists the files, relative to the root, whose tests are all that the run is for.
	Only []string
}

// Prepared is the line to run for a request.
type Prepared struct {
	Line string
	// Picked is set if Line leaves out tests that are not in Request.Only.
	Picked bool
}

// preparation is a request while its line is rewritten.
type preparation struct {
	Request
	picked bool
	// prelude runs before the line.
	prelude string
}

// Prepare gives a line that succeeds when the check does, and names each test where the runner can be asked to.
func Prepare(request Request) Prepared {
	p := &preparation{Request: request}
	line := policy.Parse(request.Command)
	steps := slices.DeleteFunc(line.Steps(), func(s policy.Step) bool { return s.Incidental })
	if len(steps) != 1 || slices.ContainsFunc(p.Only, func(name string) bool { return !p.Files.Exists(name) }) {
		p.Only = nil
	}
	text, chained := p.chain(line)
	if !chained {
		text = p.rewrite(line)
	}
	if p.ToTheEnd {
		text = p.keepGoingPrelude(steps) + text
	}
	return Prepared{Line: text, Picked: p.picked}
}

func (p *preparation) rewrite(line *policy.Line) string {
	p.prelude = ""
	text := strings.ReplaceAll(line.Rewrite(p.arguments), gradleScript, `"${TMPDIR:-/tmp}/`+gradleScript+`"`)
	return p.prelude + text
}

// arguments gives a step's new arguments, or nil.
func (p *preparation) arguments(step policy.Step) []string {
	step.Dir = path.Join(p.Cwd, step.Dir)
	if runner := runnerOf(step); runner != nil && runner.prepare != nil {
		return runner.prepare(p, step)
	}
	switch step.Program {
	case "make", "gmake":
		return p.makeArguments(step)
	case "npm", "pnpm", "yarn":
		return p.scriptArguments(step)
	}
	return nil
}

func (p *preparation) makeArguments(step policy.Step) []string {
	if !p.KeepGoing && !p.ToTheEnd {
		return nil
	}
	expansion := toolchain.Expand(p.Files, p.Command, p.Cwd)
	if slices.ContainsFunc(expansion.Steps, func(s policy.Step) bool { return s.Program == "pytest" }) {
		p.prelude = `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS ` + strings.Join(p.pytestKeepGoing(), " ") + `"; `
	}
	switch {
	case p.ToTheEnd && len(expansion.Recipes) > 1:
		return append([]string{"-i"}, step.Args...)
	case p.KeepGoing:
		return append([]string{"-k"}, step.Args...)
	}
	return nil
}

// scriptArguments passes arguments to a package script that is a single runner.
func (p *preparation) scriptArguments(step policy.Step) []string {
	call, ok := toolchain.ScriptCallOf(step)
	if !ok || len(call.Args) > 0 || slices.Contains(step.Args, "--") {
		return nil
	}
	script := policy.Parse(toolchain.Script(p.Files, call.Dir, call.Name))
	if len(script.Chain()) != 1 || len(script.Steps()) != 1 {
		return nil
	}
	inner := script.Steps()[0]
	inner.Dir = call.Dir
	runner := runnerOf(inner)
	if runner == nil || runner.prepare == nil {
		return nil
	}
	wanted := runner.prepare(p, inner)
	if len(wanted) <= len(inner.Args) || !slices.Equal(wanted[:len(inner.Args)], inner.Args) {
		p.picked = false
		return nil
	}
	if step.Program == "npm" {
		return slices.Concat(step.Args, []string{"--"}, wanted[len(inner.Args):])
	}
	return slices.Concat(step.Args, wanted[len(inner.Args):])
}

// pick gives the wanted files as a step would name them, or nil unless all lie under it and match pattern.
// A fixture or a helper may bear on any test.
func (p *preparation) pick(step policy.Step, pattern lazy.Pattern) (names []string) {
	for _, file := range p.Only {
		name, err := filepath.Rel(step.Dir, file)
		if err != nil || !filepath.IsLocal(name) || !pattern().MatchString(name) || name[0] == '-' {
			return nil
		}
		names = append(names, name)
	}
	p.picked = len(names) > 0
	return names
}
