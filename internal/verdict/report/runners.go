package report

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
)

// runner is what Tenon knows about one test runner.
type runner struct {
	name string
	// programs are its names, and action matches the argument that makes them run tests, if they need one.
	programs []string
	action   lazy.Pattern
	parse    func(*reading) sessions
	// signs are texts, parted by |, of which its results hold at least one.
	signs string
	// nests is set if its tests often run it again, and show that run's output.
	nests bool
	// silentIfPassed is set if it may print nothing when all is well.
	silentIfPassed bool
	// stopOption matches a short option that stops it at the first failure, where its output wouldn't say so.
	stopOption lazy.Pattern
	// settings are the files that configure it, as patterns. After a colon comes the key or section that does.
	settings string
	// prepare gives its arguments for a request, or nil to leave them.
	prepare func(*preparation, policy.Step) []string
}

// runners is filled in by init, since the parsers refer to it.
var runners []*runner

func init() {
	action := func(pattern string) lazy.Pattern { return lazy.Regexp(`^(` + pattern + `)$`) }
	runners = []*runner{
		{
			name: "go test", programs: []string{"go"}, action: action("test"), parse: goTest, prepare: prepareGo,
			signs: "ok  \t|FAIL|?   \t|=== |--- ",
		},
		{
			name: "pytest", programs: []string{"pytest", "py.test"}, parse: pytest, nests: true, prepare: preparePytest,
			settings: "pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml:tool.pytest " +
				"setup.cfg:tool:pytest tox.ini:pytest",
			signs: "no tests ran|passed|failed| skipped| deselected| error| warning| collected|" +
				"PASS|FAIL|ERROR|conftest",
		},
		{
			name: "unittest", programs: []string{"unittest"}, parse: unittest, nests: true, prepare: prepareUnittest,
			stopOption: action("-[vqcb]*f[vqcb]*"), signs: "Ran |... |=====",
		},
		{
			name: "jest", programs: []string{"jest", "react-scripts"}, parse: jest, prepare: prepareJest,
			settings: "jest.config.* package.json:jest", signs: "Tests: |No tests found|PASS|FAIL",
		},
		{
			name: "vitest", programs: []string{"vitest"}, parse: vitest, prepare: prepareVitest,
			settings: "vitest.config.* vitest.workspace.* vite.config.*:test",
			signs:    " Tests  |No test files| FAIL |⎯|✓",
		},
		{
			name: "mocha", programs: []string{"mocha", "_mocha"}, parse: mocha, stopOption: action("-b"),
			settings: ".mocharc* test/mocha.opts package.json:mocha", signs: " passing| pending| failing",
		},
		{
			name: "node --test", programs: []string{"node", "tsx"}, action: action("--test"), parse: nodeTest,
			signs: " duration_ms ",
		},
		{name: "TAP", programs: []string{"tape", "bats"}, parse: plainTAP, signs: "TAP version |1.."},
		{name: "tsc", programs: []string{"tsc", "vue-tsc"}, parse: tsc, silentIfPassed: true, signs: "error TS"},
		{
			name: "cargo test", programs: []string{"cargo"}, action: action("test|t"), parse: cargoTest,
			prepare: prepareCargo, settings: "Cargo.toml:harness .cargo/config.toml", signs: "running |error: ",
		},
		{
			name: "maven", programs: mavenPrograms, action: action("test|package|verify|install"), parse: maven,
			prepare: prepareMaven, settings: "pom.xml:surefire .mvn/maven.config",
			signs: "Tests run: |Time elapsed|No tests to run|Tests are skipped",
		},
		{
			name: "gradle", programs: gradlePrograms, action: action(`(\S*:)?(test|check|build)`), parse: gradle,
			prepare: prepareGradle, settings: "build.gradle:test build.gradle.kts:test", signs: "> Task |BUILD ",
		},
	}
}

// mayHavePrinted spares most commands the parser, whose patterns are slow on a long output.
func (r *runner) mayHavePrinted(text string) bool {
	return slices.ContainsFunc(strings.Split(r.signs, "|"), func(sign string) bool {
		return strings.Contains(text, sign)
	})
}

// launchers run the script or program that one of their arguments names, and exit as it does.
var launchers = strings.Fields("node c8 nyc cross-env dotenv yarn pnpm istanbul")

// runnerOf is the runner that a step starts, or nil.
func runnerOf(step policy.Step) *runner {
	names := []string{step.Program}
	if slices.Contains(launchers, step.Program) {
		for _, argument := range step.Args {
			// A script of the project's own may have a runner's name.
			if !strings.ContainsAny(argument, "./") || strings.Contains(argument, "node_modules/") {
				names = append(names, strings.TrimSuffix(path.Base(argument), path.Ext(argument)))
			}
		}
	}
	for _, name := range names {
		for _, r := range runners {
			if slices.Contains(r.programs, name) &&
				(r.action == nil || slices.ContainsFunc(step.Args, r.action().MatchString)) {
				return r
			}
		}
	}
	return nil
}
