package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"
	"tenon/internal/policy"
)

// This file has the options with which each runner names its tests, keeps going, and runs only some files.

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

func (p *preparation) pytestKeepGoing() []string {
	if p.KeepGoing { // this overrules a -x in the project's configuration
		return []string{"--continue-on-collection-errors", "--maxfail=0"}
	}
	return []string{"--continue-on-collection-errors"}
}

func preparePytest(p *preparation, step policy.Step) []string {
	if slices.Contains(step.Args, "--") {
		return nil
	}
	args := slices.Concat(step.Args, []string{"-rfEpxX"}, p.pytestKeepGoing())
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
	if !slices.Contains(step.Args, "--no-fail-fast") {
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
		if p.KeepGoing || p.ToTheEnd { // --fail-at-end would still skip the modules that depend on one that failed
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
	if !slices.Contains(args, "--continue") {
		args = append(args, "--continue")
	}
	p.prelude = cmp.Or(p.prelude, "echo "+policy.Quote(gradleLogging)+` >"${TMPDIR:-/tmp}/`+gradleScript+`"; `)
	// A daemon would end with the command, or be one that runs outside the shadow.
	return append(args, "--no-daemon", "--init-script", gradleScript)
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
