package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tenon/internal/toolchain/toolchaintest"
)

func TestPrepare(t *testing.T) {
	files := toolchaintest.Files{
		"package.json": `{"scripts": {"test": "cross-env A=1 jest", "unit": "vitest run", "both": "tsc && jest"}}`,
		"Makefile":     "test:\n\tpytest\n", "Cargo.toml": "", "pom.xml": "", "mods/pom.xml": "<modules>",
		"a/a_test.go": "", "tests/test_a.py": "", "tests/conftest.py": "", "a.test.js": "", "tests/a.rs": "", "src/lib.rs": "",
		"src/test/java/ATest.java": "",
	}
	for _, c := range []struct {
		command   string
		keepGoing bool
		only      string
		want      string
		picked    bool
	}{
		{"go vet ./... && A=1 go test -run \"$X\" ./... 2>&1", false, "a/a_test.go", "go vet ./... && A=1 go test -v -run \"$X\" ./... 2>&1", false},
		{"go test ./...", false, "a/a_test.go", "go test -v ./a", true},
		{"go test ./...", false, "gone/a_test.go", "go test -v ./...", false},
		{"go test -C a -json", false, "", "go test -C a -json", false},
		{"uv run python -m pytest -x tests/*.py", false, "tests/test_a.py", "uv run python -m pytest -x tests/*.py -rfEpxX --continue-on-collection-errors", false},
		{"pytest", true, "tests/test_a.py", "pytest -rfEpxX --continue-on-collection-errors --maxfail=0 tests/test_a.py", true},
		{"pytest", false, "tests/test_a.py tests/conftest.py", "pytest -rfEpxX --continue-on-collection-errors", false},
		{"python3 -m unittest", false, "tests/test_a.py", "python3 -m unittest discover -p test_a.py -v", true},
		{"make test", false, "", "make test", false},
		{"make test", true, "", `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --continue-on-collection-errors --maxfail=0"; make -k test`, false},
		{"npm test", true, "", "npm test -- --verbose", false},
		{"pnpm run unit", false, "a.test.js", "pnpm run unit a.test.js --reporter=verbose", true},
		{"npm run both", true, "a.test.js", "npm run both", false},
		{"cargo test -- --nocapture", true, "", "cargo test --no-fail-fast -- --nocapture", false},
		{"cargo test", false, "tests/a.rs", "cargo test --no-fail-fast --test a", true},
		{"cargo test", false, "src/lib.rs", "cargo test --no-fail-fast", false},
		{"mvn -q test", true, "src/test/java/ATest.java", "mvn test -Dtest=ATest", true},
		{"cd mods && mvn test", true, "", "cd mods && mvn test -Dmaven.test.failure.ignore=true", false},
		{"./check.sh 'unclosed", true, "", "./check.sh 'unclosed", false},
	} {
		got := Prepare(Request{Command: c.command, Cwd: ".", Files: files, KeepGoing: c.keepGoing, Only: strings.Fields(c.only)})
		if got != (Prepared{c.want, c.picked}) {
			t.Errorf("%s: got %+v, want %s", c.command, got, c.want)
		}
	}
}

func TestTheStoredGradleRunIsOfThePreparedLine(t *testing.T) {
	run, _, _ := realRun(t, "gradle-named")
	if got := Prepare(Request{Command: "gradle test", Files: run.Files, KeepGoing: true}); got.Line != run.Command {
		t.Errorf("capture it again with: %s", got.Line)
	}
}

func TestAPackageScriptGoesOnPastAFailure(t *testing.T) {
	const failing = "const test = require('node:test'); test('fine', () => {}); test('adds', () => { throw 1 })"
	for lint, wantComplete := range map[string]bool{"process.exit(0)": true, "process.exit(3)": false} {
		files := toolchaintest.Files{
			"package.json": `{"scripts": {"test": "node --test && npm run lint", "lint": "node lint.js"}}`,
			"a.test.js":    failing, "lint.js": lint,
		}
		line := Prepare(Request{Command: "npm test", Files: files, KeepGoing: true}).Line
		got := runIn(saved(t, files), files, line)
		lintFailed := got.StatusOf(Test{File: "npm run lint", Name: "npm run lint", NoLoad: true}) == Failed
		if got.Failed == 0 || got.Complete != wantComplete || lintFailed == wantComplete || got.Passed != 1 {
			t.Errorf("with %s, got\n%s", lint, spell(got))
		}
	}
}

func TestARunToTheEndShowsWhatAFailureHid(t *testing.T) {
	const tap = `printf '1..2\nok 1 fine\nnot ok 2 %s\n' "$1"; exit 1`
	for _, c := range []struct {
		command, recipe string
		failed          int
		complete        bool
	}{
		{"make test", "./bats a\n\t./bats b", 2, true},
		{"make test", "./bats a\n\t./report", 1, true},
		{"make test", "./bats a\n\tfalse", 1, false},
		{"make test", "./bats a && ./report\n\t./report", 1, false},
		{"make test", "./bats a || true\n\tfalse", 1, false},
		{"./bats a && ./bats b", "", 2, true},
	} {
		files := toolchaintest.Files{"Makefile": "test:\n\t" + c.recipe + "\n"}
		root := saved(t, files)
		for name, script := range map[string]string{"bats": tap, "report": "true"} {
			if err := os.WriteFile(filepath.Join(root, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		got := runIn(root, files, Prepare(Request{Command: c.command, Files: files, ToTheEnd: true}).Line)
		if got.Failed != c.failed || got.Complete != c.complete {
			t.Errorf("%s, with %q: got\n%s", c.command, c.recipe, spell(got))
		}
	}
}

func TestCargoKeepsGoingBehindMake(t *testing.T) {
	files := toolchaintest.Files{"Makefile": "test:\n\t@cargo build; cargo test --all\n", "cargo": "#!/bin/sh\necho $*\n"}
	root := saved(t, files)
	if err := os.Chmod(filepath.Join(root, "cargo"), 0o755); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("bash", "-c", Prepare(Request{Command: "make -s test", Files: files, ToTheEnd: true}).Line)
	command.Dir, command.Env = root, []string{"PATH=" + root + ":" + os.Getenv("PATH"), "TMPDIR=" + root}
	if got, err := command.CombinedOutput(); string(got) != "build\ntest --no-fail-fast --all\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
