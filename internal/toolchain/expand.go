package toolchain

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
)

const (
	// maxNesting bounds scripts that run scripts, and maxSteps all that one line is followed into.
	maxNesting, maxSteps = 8, 500
	maxScriptBytes       = 64 << 10
)

// Expansion is what a line runs, followed through make targets, package scripts and shell scripts.
type Expansion struct {
	// Steps are the programs, in order. Their Dir is relative to the root. What couldn't be followed is one step.
	Steps []policy.Step
	// Definitions are the parts of the project's files that were followed, and the scripts that the steps name.
	Definitions []Definition
	// Recipes holds the steps of each line of the make recipes among them.
	Recipes [][]policy.Step
	// SkipsAhead is set if a failure skips only some of the later steps, as with `make -k`.
	SkipsAhead bool
}

// Definition is a part of a file that says what a command runs.
type Definition struct {
	Path, Text string
}

// Expand follows a line that runs in cwd, which is relative to the root. It runs nothing.
func Expand(files Files, line, cwd string) Expansion {
	e := expander{files: files}
	e.line(line, policy.Step{Dir: path.Clean(cwd)}, 0)
	return e.Expansion
}

type expander struct {
	Expansion
	files Files
	// followed counts the steps and rules looked at.
	followed int
}

// line adds the steps of a text that caller runs, in caller's folder.
func (e *expander) line(text string, caller policy.Step, depth int) {
	for _, step := range policy.Parse(text).Steps() {
		if !path.IsAbs(step.Dir) {
			step.Dir = path.Join(caller.Dir, step.Dir)
		}
		step.Looped, step.Piped = step.Looped || caller.Looped, step.Piped || caller.Piped
		if e.followed++; e.files == nil || depth >= maxNesting || e.followed > maxSteps || !e.follow(step, depth+1) {
			e.Steps = append(e.Steps, step)
		}
	}
}

// follow adds what a step runs in its place, and reports whether it could.
func (e *expander) follow(step policy.Step, depth int) bool {
	switch step.Program {
	case "make", "gmake":
		return e.make(step, depth)
	case "npm", "pnpm", "yarn", "bun":
		call, ok := ScriptCallOf(step)
		return ok && e.packageScript(step, call, depth) || !ok && e.npmWorkspaces(step, depth)
	case "run-s", "npm-run-all":
		return e.scriptsInTurn(step, depth)
	case "c8", "nyc", "cross-env":
		i := slices.IndexFunc(step.Args, func(a string) bool { return a == "npm" || a == "pnpm" || a == "yarn" })
		if i < 0 {
			return false
		}
		step.Program, step.Args = step.Args[i], step.Args[i+1:]
		return e.follow(step, depth)
	}
	return e.scriptFile(step, depth)
}

// ScriptCall is a package manager's call of a script.
type ScriptCall struct {
	// Dir holds the package.json, and is relative to wherever the step's Dir is.
	Dir, Name string
	// Args are passed on to the script.
	Args []string
}

var (
	quietOption = lazy.Regexp(`^(-s|--silent|-q|--quiet|--if-present|--offline|--loglevel=.*)$`)
	// managerCommands are the package manager's own, even if a script has the same name.
	managerCommands = lazy.Regexp(`^(i|install|ci|add|remove|update|exec|dlx|pack|publish|version|workspaces?)$`)
)

// ScriptCallOf reads a step of npm, pnpm, yarn or bun. It is false for one that runs in several packages.
func ScriptCallOf(step policy.Step) (ScriptCall, bool) {
	call, explicit := ScriptCall{Dir: step.Dir}, false
	for args := step.Args; len(args) > 0; args = args[1:] {
		switch argument := args[0]; {
		case call.Name != "" && argument == "--":
			call.Args = append(call.Args, args[1:]...)
			return call, true
		case call.Name != "" && (step.Program != "npm" || !strings.HasPrefix(argument, "-")):
			call.Args = append(call.Args, argument)
		case quietOption().MatchString(argument):
		case slices.Contains([]string{"--prefix", "-C", "--dir", "--cwd"}, argument) && len(args) > 1:
			call.Dir, args = path.Join(call.Dir, args[1]), args[1:]
		case strings.HasPrefix(argument, "-"):
			return call, false
		case !explicit && (argument == "run" || argument == "run-script"):
			explicit = true
		case !explicit && (step.Program == "bun" || managerCommands().MatchString(argument)):
			return call, false
		case !explicit && argument == "t":
			call.Name = "test"
		default:
			call.Name = argument
		}
	}
	return call, call.Name != ""
}

// Script is the text of one of the scripts of the package.json in dir, or "".
func Script(files Files, dir, name string) string {
	m, _ := readManifest(Below(files, dir)) // a broken manifest has no scripts
	script, _ := m.Scripts[name].(string)
	return script
}

func (e *expander) packageScript(step policy.Step, call ScriptCall, depth int) bool {
	if Script(e.files, call.Dir, call.Name) == "" {
		return false
	}
	step.Dir = call.Dir
	for _, name := range []string{"pre" + call.Name, call.Name, "post" + call.Name} {
		script := Script(e.files, call.Dir, name)
		if script == "" {
			continue
		}
		e.Definitions = append(e.Definitions, Definition{path.Join(call.Dir, "package.json"), script})
		if name == call.Name && len(call.Args) > 0 {
			script += " " + policy.Quote(call.Args...)
		}
		e.line(script, step, depth)
	}
	return true
}

// npmWorkspaces follows `npm test --workspaces`, which goes on to the next package after a failure.
func (e *expander) npmWorkspaces(step policy.Step, depth int) bool {
	all := slices.IndexFunc(step.Args, func(a string) bool { return a == "--workspaces" || a == "-ws" || a == "--ws" })
	if step.Program != "npm" || all < 0 {
		return false
	}
	step.Args = slices.Delete(slices.Clone(step.Args), all, all+1)
	call, ok := ScriptCallOf(step)
	dirs := workspacesOf(Below(e.files, call.Dir))
	if !ok || len(dirs) == 0 {
		return false
	}
	e.SkipsAhead = true
	for _, dir := range dirs {
		e.packageScript(step, ScriptCall{path.Join(call.Dir, dir), call.Name, call.Args}, depth)
	}
	return true
}

func (e *expander) scriptsInTurn(step policy.Step, depth int) bool {
	if slices.ContainsFunc(step.Args, func(name string) bool { return Script(e.files, step.Dir, name) == "" }) {
		return false
	}
	for _, name := range step.Args {
		e.packageScript(step, ScriptCall{Dir: step.Dir, Name: name}, depth)
	}
	return true
}

var (
	interpreters = []string{"sh", "bash", "dash", "zsh", "python", "node", "ruby", "perl", "lua"}
	shellScript  = lazy.Regexp(`^#!.*\b(ba|da|z)?sh\b`)
)

// scriptFile follows a shell script. A script in another language stays a step, and is a definition too.
func (e *expander) scriptFile(step policy.Step, depth int) bool {
	name := step.Path
	if slices.Contains(interpreters, step.Program) {
		if len(step.Args) == 0 {
			return false
		}
		i := slices.IndexFunc(step.Args, func(argument string) bool { return !strings.HasPrefix(argument, "-") })
		name = step.Args[max(i, 0)]
	} else if !strings.Contains(name, "/") && path.Ext(name) != ".py" {
		return false
	}
	name = path.Join(step.Dir, name)
	if strings.HasPrefix(name, "../") || installedProgram().MatchString(name) {
		return false
	}
	text, ok := e.files.Text(name)
	if !ok || len(text) > maxScriptBytes {
		return false
	}
	e.Definitions = append(e.Definitions, Definition{name, text})
	isShell := strings.HasSuffix(step.Program, "sh") || shellScript().MatchString(text)
	if !isShell || step.Program == "mvnw" || step.Program == "gradlew" {
		return false
	}
	e.line(text, step, depth)
	return true
}

var installedProgram = lazy.Regexp(`(^|/)(node_modules|\.?venv|env)/`)

func (e *expander) make(step policy.Step, depth int) bool {
	dir, name := step.Dir, ""
	var goals, overrides []string
	for args := step.Args; len(args) > 0; args = args[1:] {
		switch argument := args[0]; {
		case argument == "-C" && len(args) > 1:
			dir, args = path.Join(dir, args[1]), args[1:]
		case argument == "-f" && len(args) > 1:
			name, args = args[1], args[1:]
		case argument == "-k" || argument == "--keep-going":
			e.SkipsAhead = true
		case strings.HasPrefix(argument, "-") || strings.Trim(argument, "0123456789") == "":
		case strings.Contains(argument, "="):
			overrides = append(overrides, argument)
		default:
			goals = append(goals, argument)
		}
	}
	m := readMakefile(e.files, dir, name)
	for _, override := range overrides {
		name, value, _ := strings.Cut(override, "=")
		m.variables[name] = &variable{value: value}
	}
	if len(goals) == 0 {
		goals = []string{m.first}
	}
	if slices.ContainsFunc(goals, func(goal string) bool { return m.rules[goal] == nil }) {
		return false
	}
	e.Definitions = append(e.Definitions, m.global...)
	step.Dir = dir
	for _, goal := range goals {
		e.target(m, goal, step, depth)
	}
	return true
}

// target adds a rule's prerequisites and then its recipe. As in make, a rule is followed once.
func (e *expander) target(m *makefile, name string, step policy.Step, depth int) {
	r := m.rules[name]
	if r == nil {
		return
	}
	delete(m.rules, name)
	e.Definitions = append(e.Definitions, r.sources...)
	expand := func(text string) string {
		text, sources := m.expand(text)
		e.Definitions = append(e.Definitions, sources...)
		return text
	}
	for _, prerequisite := range strings.Fields(expand(strings.Join(r.prerequisites, " "))) {
		e.target(m, prerequisite, step, depth)
	}
	for _, line := range r.recipe {
		if e.followed > maxSteps {
			e.Steps = append(e.Steps, step)
			return
		}
		before := len(e.Steps)
		e.line(strings.TrimLeft(expand(line), "@+- \t"), step, depth)
		e.Recipes = append(e.Recipes, e.Steps[before:])
	}
}
