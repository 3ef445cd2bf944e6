package policy

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

// runner describes a program that runs tests.
type runner struct {
	// actions matches the first operands, joined by spaces, that make it run tests. With nil, any do.
	actions lazy.Pattern
	// valued options take the next argument.
	valued set
	// With an idle argument it runs no test, or exits with 0 whatever they do.
	idle set
}

func actions(pattern string) lazy.Pattern {
	return lazy.Regexp(`^(` + pattern + `)( |$)`)
}

var (
	helpOptions = setOf("-h -help --help --version")
	pytest      = runner{idle: setOf("--collect-only --collectonly --co --fixtures --fixtures-per-test --markers " +
		"--setup-only --setup-plan --cache-show -V")}
	nodeManager = runner{
		actions: actions(`t|(run |run-script )?(test(:\S+)?|jest|vitest|mocha)`),
		valued:  setOf("--prefix -C --dir --cwd --filter -F --workspace"),
		idle:    setOf("--if-present --listTests --showConfig --clearCache --dry-run --script-shell list"),
	}
	maven = runner{
		actions: actions(`(\S+ )*(test|verify|package|install)`),
		idle: setOf("-v -DskipTests -Dmaven.test.skip -Dmaven.test.skip.exec -Dmaven.test.failure.ignore " +
			"-DtestFailureIgnore -fn --fail-never"),
	}
	gradle = runner{actions: actions(`(\S+ )*(\S*:)?(test|check|build)`), idle: setOf("-x --exclude-task -m --dry-run")}
	// plainTest is any program whose `test` subcommand runs tests.
	plainTest = runner{actions: actions("test"), idle: setOf("--list-tests --list --no-run --dry-run list")}
)

var runners = map[string]runner{
	"go": {
		actions: actions("test"), valued: setOf("-C"), idle: setOf(
			"-c -n -list --list -count=0 -exec --exec -run=^$ -run=^$$ -run=NONE -run=none -skip=."),
	},
	"gotestsum": {idle: setOf("--raw-command tool")},
	"cargo":     {actions: actions(`(\+\S+ )?(test|t|nextest run)`), idle: setOf("--no-run --list")},
	"pytest":    pytest, "py.test": pytest, "unittest": {},
	"tox": {idle: setOf("-l -a --listenvs --notest --showconfig list config")},
	"nox": {idle: setOf("-l --list --install-only")},
	"npm": nodeManager, "pnpm": nodeManager, "yarn": nodeManager, "bun": nodeManager,
	"jest":   {idle: setOf("--listTests --showConfig --clearCache --init -v")},
	"vitest": {idle: setOf("list bench init -v")},
	"mocha":  {idle: setOf("--dry-run --list-reporters --list-interfaces --pass-on-failing-test-suite init -V")},
	"ava":    {}, "busted": {idle: setOf("-l --list")}, "bats": {idle: setOf("-c --count")},
	"rspec":   {idle: setOf("--dry-run --init -v --failure-exit-code")},
	"phpunit": {idle: setOf("--list-tests --list-suites --list-groups")},
	"ctest":   {idle: setOf("-N --show-only --print-labels")},
	"mvn":     maven, "mvnw": maven, "gradle": gradle, "gradlew": gradle,
	"bazel": plainTest, "dart": plainTest, "deno": plainTest, "dotnet": plainTest, "flutter": plainTest,
	"just":      plainTest,
	"manage.py": plainTest, "meson": plainTest, "mix": plainTest, "playwright": plainTest, "rails": plainTest,
	"rake": plainTest, "sbt": plainTest, "swift": plainTest,
	"zig": {actions: actions("(build )?test")},
}

var (
	makeTestGoal = lazy.Regexp(`^(check|tests?([-_].+)?)$`)
	makeIdle     = lazy.Regexp(`^(-[BkrRsSw]*[intqv][a-zA-Z]*|--(dry-run|just-print|recon|ignore-errors|touch|question|version|help))$`)
	pythonValued = setOf("-W -X")
)

// program is what a command runs and with what, seeing through `python -m` and `python script.py`.
func program(c *command) (name string, arguments []string) {
	if c.name() != "python" && c.name() != "pypy" && c.name() != "coverage" {
		return c.name(), c.arguments()
	}
	rest := c.words[1:]
	if c.name() == "coverage" && len(rest) > 0 && rest[0].text == "run" {
		rest = rest[1:]
	}
	after := afterOptions(rest, pythonValued)
	options := texts(rest[:len(rest)-len(after)])
	if len(after) == 0 || hasOption(options, "cVh", "version", "help") ||
		!slices.Contains(options, "-m") && path.Base(after[0].text) != "manage.py" {
		return c.name(), c.arguments()
	}
	return program(&command{words: after})
}

// runsTests reports whether a command is a known test runner at work. Extra holds options from the environment.
func runsTests(c *command, extra []string) bool {
	name, arguments := program(c)
	given := slices.Concat(arguments, extra)
	switch {
	case hasAny(given, helpOptions):
		return false
	case name == "node":
		return slices.Contains(arguments[:len(arguments)-len(afterOptions(c.words[1:],
			setOf("--import --require -r")))], "--test")
	case name == "make" || name == "gmake":
		return slices.ContainsFunc(goals(c), makeTestGoal().MatchString) &&
			!slices.ContainsFunc(given, makeIdle().MatchString)
	}
	r, known := runners[name]
	if !known || hasAny(given, r.idle) || hasAny(joinedPairs(given), r.idle) {
		return false
	}
	return r.actions == nil || r.actions().MatchString(strings.Join(operands(arguments, r.valued), " "))
}

// joinedPairs spells each `-option value` as `-option=value`.
func joinedPairs(arguments []string) []string {
	var pairs []string
	for i := 1; i < len(arguments); i++ {
		pairs = append(pairs, arguments[i-1]+"="+arguments[i])
	}
	return pairs
}
