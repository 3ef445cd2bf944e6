package report

import (
	"cmp"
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
	// KeepGoing lets the line go on past a failure. It is for a command that Tenon chose.
	KeepGoing bool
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
	if chained, ok := p.chain(line); ok {
		return Prepared{Line: chained}
	}
	text := p.rewrite(line)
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
	if !p.KeepGoing {
		return nil
	}
	steps := toolchain.Expand(p.Files, p.Command, p.Cwd).Steps
	if slices.ContainsFunc(steps, func(s policy.Step) bool { return s.Program == "pytest" }) {
		p.prelude = `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS ` + pytestKeepGoing + `"; `
	}
	return append([]string{"-k"}, step.Args...)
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

func hasPrefix(arguments []string, prefixes ...string) bool {
	return slices.ContainsFunc(arguments, func(argument string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(argument, prefix) })
	})
}

// onlyOptions reports whether no argument can be a file or a filter, to which picked files would only add.
func onlyOptions(arguments []string, actions ...string) bool {
	return !slices.ContainsFunc(arguments, func(a string) bool {
		return a == "--" || !strings.HasPrefix(a, "-") && !slices.Contains(actions, a)
	})
}

var (
	goTestFile     = lazy.Regexp(`_test\.go$`)
	pythonTestFile = lazy.Regexp(`(^|/)(test[^/]*|[^/]*_test)\.py$`)
	jsTestFile     = lazy.Regexp(`^[\w./-]+\.(test|spec)\.[cm]?[jt]sx?$`)
	rustTestFile   = lazy.Regexp(`^tests/[\w-]+\.rs$`)
	javaTestFile   = lazy.Regexp(`^src/test/\w+/.*Tests?\.(java|kt)$`)
)

// prepareGo asks for -v and not for -json, which says no more and is several times the size of a log that is bounded.
func prepareGo(p *preparation, step policy.Step) []string {
	args := slices.Clone(step.Args)
	if all := slices.Index(args, "./..."); all >= 0 && args[0] == "test" && !hasPrefix(args, "-C") {
		var packages []string
		for _, name := range p.pick(step, goTestFile) {
			if dir := strings.TrimSuffix("./"+path.Dir(name), "/."); !slices.Contains(packages, dir) {
				packages = append(packages, dir)
			}
		}
		if packages != nil {
			args = slices.Replace(args, all, all+1, packages...)
		}
	}
	if slices.Contains(args, "-v") || hasPrefix(args, "-v=", "-json") {
		return args
	}
	at := slices.Index(args, "test") + 1
	if at < len(args)-1 && args[at] == "-C" { // it must come first
		at += 2
	}
	return slices.Insert(args, at, "-v")
}

// pytestKeepGoing also overrides a -x in the project's configuration.
const pytestKeepGoing = "--continue-on-collection-errors --maxfail=0"

func preparePytest(p *preparation, step policy.Step) []string {
	if slices.Contains(step.Args, "--") {
		return nil
	}
	args := append(slices.Clone(step.Args), "-rfEpxX")
	if p.KeepGoing {
		args = append(args, strings.Fields(pytestKeepGoing)...)
	}
	if onlyOptions(step.Args) {
		args = append(args, p.pick(step, pythonTestFile)...)
	}
	return args
}

func prepareUnittest(p *preparation, step policy.Step) []string {
	args := slices.Clone(step.Args)
	if slices.Contains(args, "--") {
		return nil
	}
	if len(p.Only) == 1 && onlyOptions(args, "discover") && !hasPrefix(args, "-p", "--pattern") {
		if names := p.pick(step, pythonTestFile); names != nil {
			if !slices.Contains(args, "discover") {
				args = slices.Insert(args, 0, "discover")
			}
			args = append(args, "-p", path.Base(names[0]))
		}
	}
	return append(args, "-v")
}

func prepareJest(p *preparation, step policy.Step) []string {
	args := slices.Clone(step.Args)
	if step.Program == "react-scripts" && !slices.Contains(args, "test") || slices.Contains(args, "--") {
		return nil
	}
	if step.Program == "react-scripts" || hasPrefix(args, "--watch") && !hasPrefix(args, "--watchman") {
		args = append(args, "--watch=false", "--watchAll=false")
	}
	// A threshold for coverage would fail any part of the suite.
	if onlyOptions(step.Args, "test") && !hasPrefix(args, "--coverage") {
		if names := p.pick(step, jsTestFile); names != nil {
			args = slices.Concat(args, []string{"--coverage=false"}, names)
		}
	}
	if !hasPrefix(args, "--verbose") {
		args = append(args, "--verbose")
	}
	return args
}

func prepareVitest(p *preparation, step policy.Step) []string {
	args := slices.Clone(step.Args)
	if onlyOptions(args, "run") && !hasPrefix(args, "--coverage") {
		args = append(args, p.pick(step, jsTestFile)...)
	}
	if !hasPrefix(args, "--reporter") && !slices.Contains(args, "--") {
		args = append(args, "--reporter=verbose")
	}
	return args
}

func prepareCargo(p *preparation, step policy.Step) []string {
	var more []string
	if p.KeepGoing && !slices.Contains(step.Args, "--no-fail-fast") {
		more = append(more, "--no-fail-fast")
	}
	if manifest, _ := p.Files.Text(path.Join(step.Dir, "Cargo.toml")); len(step.Args) == 1 &&
		!strings.Contains(manifest, "[[test]]") && !strings.Contains(manifest, "autotests") {
		for _, name := range p.pick(step, rustTestFile) {
			more = append(more, "--test", strings.TrimSuffix(path.Base(name), ".rs"))
		}
	}
	at := slices.IndexFunc(step.Args, func(a string) bool { return a == "test" || a == "t" }) + 1
	return slices.Insert(slices.Clone(step.Args), at, more...)
}

func classNames(files []string) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(path.Base(file), path.Ext(file))
	}
	return names
}

func prepareMaven(p *preparation, step policy.Step) []string {
	// A quiet build doesn't say that it found no tests.
	args := slices.DeleteFunc(slices.Clone(step.Args), func(a string) bool { return a == "-q" || a == "--quiet" })
	pom, _ := p.Files.Text(path.Join(step.Dir, "pom.xml"))
	if strings.Contains(pom, "<modules>") {
		if p.KeepGoing { // --fail-at-end would still skip the modules that depend on one that failed
			args = append(args, "-Dmaven.test.failure.ignore=true")
		}
	} else if !hasPrefix(args, "-Dtest=") {
		if names := p.pick(step, javaTestFile); names != nil {
			args = append(args, "-Dtest="+strings.Join(classNames(names), ","))
		}
	}
	return args
}

const (
	gradleScript = "tenon-tests.gradle"
	// gradleLogging names each test. It also runs a task that is up to date, which wouldn't say if it has any tests.
	gradleLogging = `allprojects { tasks.withType(Test).configureEach { outputs.upToDateWhen { false }; ` +
		`testLogging { events "passed", "skipped", "failed"; exceptionFormat = "full" } } }`
)

func prepareGradle(p *preparation, step policy.Step) []string {
	args := slices.DeleteFunc(slices.Clone(step.Args), func(a string) bool { return a == "-q" || a == "--quiet" })
	if slices.Equal(args, []string{"test"}) {
		for _, name := range classNames(p.pick(step, javaTestFile)) {
			args = append(args, "--tests", name)
		}
	}
	if p.KeepGoing {
		args = append(args, "--continue")
	}
	p.prelude = cmp.Or(p.prelude, "echo "+policy.Quote(gradleLogging)+` >"${TMPDIR:-/tmp}/`+gradleScript+`"; `)
	// A daemon would end with the command, or be one that runs outside the shadow.
	return append(args, "--no-daemon", "--init-script", gradleScript)
}
