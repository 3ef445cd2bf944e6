package report

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tenon/internal/toolchain"
	"tenon/internal/toolchain/toolchaintest"
)

var update = flag.Bool("update", false, "rewrite the reports in testdata/runs")

const reportHeading = "-- report --\n"

// sample is one of the projects in testdata/projects.txt.
func sample(t testing.TB, folder string) toolchain.Files {
	files := toolchaintest.Files{}
	text := captured(t, "projects")
	heading := regexp.MustCompile(`(?m)^-- (.+) --\n`)
	bodies := heading.Split(text, -1)
	for i, match := range heading.FindAllStringSubmatch(text, -1) {
		files[match[1]] = bodies[i+1]
	}
	return toolchain.Below(files, folder)
}

// realRun is what a real runner printed, as testdata/capture.py stored it, and the report that is expected of it.
func realRun(t testing.TB, name string) (run Run, stored, want string) {
	stored, want, _ = strings.Cut(captured(t, "runs/"+name), reportHeading)
	lines := strings.SplitN(stored, "\n", 3)
	folder, command, _ := strings.Cut(lines[0], " $ ")
	status := number(strings.TrimPrefix(lines[1], "exit "))
	return Run{Command: command, Output: lines[2], ExitCode: status, Root: "/project", Files: sample(t, folder)}, stored, want
}

func realRuns(t testing.TB) (names []string) {
	files, _ := filepath.Glob("testdata/runs/*.txt")
	if len(files) == 0 {
		t.Fatal("testdata/runs is empty")
	}
	for _, file := range files {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".txt"))
	}
	return names
}

func spell(r Report) string {
	text := fmt.Sprintf("%s\npassed %d, failed %d, skipped %d, complete %v, no tests %v, unnamed passes %v\n",
		r.Summary, r.Passed, r.Failed, r.Skipped, r.Complete, r.NoTests, r.UnnamedPasses)
	for _, test := range r.Tests {
		status := string(test.Status)
		if test.NoLoad {
			status = "unloaded"
		}
		line := fmt.Sprintf("%s | %s | %s | %s%s", status, test.File, test.Name, place(test.Path, test.Line, 0), test.Message)
		text += strings.TrimRight(line, " |") + "\n"
	}
	return text
}

func TestWhatRealRunnersPrint(t *testing.T) {
	for _, name := range realRuns(t) {
		run, stored, want := realRun(t, name)
		got := spell(Parse(run))
		if *update {
			if err := os.WriteFile("testdata/runs/"+name+".txt", []byte(stored+reportHeading+got), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if got != want {
			t.Errorf("%s: got\n%swant\n%s", name, got, want)
		}
	}
}

func TestAFailureHasOneNameHoweverVerboseTheRun(t *testing.T) {
	for _, names := range [][]string{
		{"go-verbose", "go-json"}, {"pytest-plain", "pytest-verbose", "pytest-silent"}, {"unittest-plain", "unittest-verbose"},
		{"jest-plain", "jest-verbose"}, {"vitest-plain", "vitest-verbose"}, {"node-tap", "node-spec"},
		{"cargo-all", "cargo-quiet"}, {"maven", "maven-quiet"}, {"gradle", "gradle-named"},
	} {
		first, _, _ := realRun(t, names[0])
		for _, name := range names[1:] {
			other, _, _ := realRun(t, name)
			if want, got := Parse(first).Failing(), Parse(other).Failing(); !slices.EqualFunc(want, got, Test.Same) {
				t.Errorf("%s has %v, and %s %v", names[0], want, name, got)
			}
		}
	}
}

// A run that was cut off anywhere must not be taken for one with fewer failures.
func TestPartOfAFailedRunIsNotComplete(t *testing.T) {
	for _, name := range []string{"pytest-named", "unittest-verbose", "jest-verbose", "vitest-plain", "node-tap", "tape", "mocha", "cargo-all", "maven"} {
		run, _, _ := realRun(t, name)
		whole, part := len(Parse(run).Failing()), run
		part.Output = ""
		for line := range strings.Lines(run.Output) {
			part.Output += line
			if got := Parse(part); got.Complete && len(got.Failing()) != whole {
				t.Errorf("%s is complete with %d of %d failures after %q", name, len(got.Failing()), whole, line)
			}
		}
	}
}

func TestCompleteNeedsProofOfTheLastStep(t *testing.T) {
	run, _, _ := realRun(t, "unittest-plain")
	run.Files = toolchaintest.Files{
		"Makefile": "PY := python3\ntest: lint\n\t@$(PY) -m unittest\n\t@echo done\nlint:\n\tflake8\nmore: test lint2\nlint2:\n\tmypy .\n",
		"one.sh":   "#!/bin/sh\nset -e\npython3 -m unittest\n", "two.sh": "#!/bin/sh\nset -e\npython3 -m unittest\nmypy .\n",
		"loop.sh":     "#!/bin/sh\nset -e\nfor d in a b; do python3 -m unittest $d; done\n",
		"runtests.py": "unittest.main()", "hasty.py": "unittest.main(failfast=True)", "driver.py": "subprocess.check_call(a)",
	}
	for command, want := range map[string]bool{
		"python3 -m unittest": true, "flake8 && python3 -m unittest": true, "make test": true, "./one.sh": true,
		"python3 runtests.py": true, "python3 -m unittest -vf": false, "python3 -m unittest && mypy .": false,
		"python3 -m unittest a && python3 -m unittest b": false, "python3 -m unittest 2>&1 | tail": false,
		"make more": false, "make unknown": false, "sh two.sh": false, "./loop.sh": false, "tox": false,
		"python3 -m unittest $(ls | grep test_)": true, "python3 hasty.py": false, "python3 driver.py": false, "python3 runtests.py && ./other": false,
	} {
		if run.Command = command; Parse(run).Complete != want {
			t.Errorf("%s: Complete should be %v", command, want)
		}
	}
}

func TestALaterRunnerProvesNothingOfAStepThatWasSkipped(t *testing.T) {
	run, _, _ := realRun(t, "unittest-plain")
	run.Output += run.Output
	run.Files = toolchaintest.Files{
		"package.json":     `{"workspaces": ["one", "p/*"]}`,
		"one/package.json": `{"scripts": {"test": "python3 -m unittest", "all": "python3 -m unittest && mypy"}}`,
		"p/a/package.json": `{"scripts": {"test": "python3 -m unittest", "all": "python3 -m unittest"}}`,
		"Makefile":         "test: a b\nall: a c b\na b:\n\tpython3 -m unittest\nc: a\n\tmypy\n",
	}
	for command, want := range map[string]bool{
		"npm test --workspaces": true, "npm run all -ws": false, "make -k test": true, "make -k all": false,
	} {
		if run.Command = command; Parse(run).Complete != want {
			t.Errorf("%s: Complete should be %v", command, want)
		}
	}
}

func TestAnotherRunnersOutputIsNotTheChecks(t *testing.T) {
	run, _, _ := realRun(t, "go-passes")
	other, _, _ := realRun(t, "pytest-plain")
	run.Output = other.Output + run.Output
	if got := Parse(run); got.Failed != 0 || !got.Complete {
		t.Errorf("got\n%s", spell(got))
	}
}

func TestStatusOf(t *testing.T) {
	for _, c := range []struct {
		run, file, name string
		want            Status
	}{
		{"pytest-named", "tests/test_price.py", "test_fine", Passed},
		{"pytest-named", "tests/test_price.py", "test_gone", Absent},
		{"pytest-named", "tests/test_import.py", "test_any", Failed},
		{"pytest-plain", "tests/test_price.py", "test_fine", Passed},
		{"pytest-first", "tests/test_price.py", "test_fine", Unknown},
		{"go-panic", "example.com/shop/boom", "TestNeverRun", Unknown},
		{"go-panic", "example.com/shop/fine", "TestShowsALog", Passed},
		{"node-tap", "node/sum.test.js", "sum > later", Skipped},
		{"cargo-all", "--test outer", "adds", Passed},
	} {
		run, _, _ := realRun(t, c.run)
		if got := Parse(run).StatusOf(Test{File: c.file, Name: c.name}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func FuzzRealRuns(f *testing.F) {
	for _, name := range realRuns(f) {
		run, _, _ := realRun(f, name)
		f.Add(run.Command, run.Output, run.ExitCode)
	}
	files := toolchain.Below(sample(f, "."), "js")
	f.Fuzz(func(t *testing.T, command, output string, status int) {
		line := Prepare(Request{Command: command, Files: files, KeepGoing: true, ToTheEnd: status%2 == 0}).Line
		got := Parse(Run{Command: line, Output: output, ExitCode: status, Root: "/project", Files: files})
		if failing := len(got.Failing()); failing > got.Failed || got.NoTests && failing > 0 {
			t.Errorf("the counts leave out a failure:\n%s", spell(got))
		}
	})
}

func BenchmarkParseOfALongRun(b *testing.B) {
	run, _, _ := realRun(b, "go-verbose")
	run.Command, run.Output = "./check", strings.Repeat(run.Output, (4<<20)/len(run.Output))
	b.SetBytes(int64(len(run.Output)))
	for b.Loop() {
		Parse(run)
	}
}

// Tests print what they like between a runner's lines, and streams interleave.
func TestJumbledOutputIsSafeToRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var runs []Run
	for _, name := range realRuns(t) {
		run, _, _ := realRun(t, name)
		runs = append(runs, run)
	}
	for range 500 {
		run := runs[random.IntN(len(runs))]
		lines := slices.Collect(strings.Lines(run.Output + runs[random.IntN(len(runs))].Output + "\n"))
		for range random.IntN(12) {
			i, j := random.IntN(len(lines)), random.IntN(len(lines))
			lines[i], lines[j] = lines[j], lines[i][:len(lines[i])*random.IntN(3)/2]
		}
		run.Command, run.Output = "./check", strings.Join(lines, "")
		got := Parse(run)
		if brief, _ := got.Brief(run); len(got.Failing()) > got.Failed || got.Ran() && brief == "" {
			t.Fatalf("got\n%s\nof\n%s", spell(got), run.Output)
		}
	}
}

func TestWhatAnExitStatusOfZeroHides(t *testing.T) {
	const (
		goRun      = "=== RUN   TestA\n"
		goFailed   = goRun + "--- FAIL: TestA (0.00s)\nFAIL\n"
		goOK       = "ok  \tshop\t0.1s\n"
		rustcError = "error[E0425]: no c\n --> src/lib.rs:1:1\n"
	)
	for _, c := range []struct{ command, output, want string }{
		{"go test ./... | tail -2", goOK + "FAIL\n", "failed"},
		{"go test -v ./...", goFailed + goOK, "failed"},
		{"go test -v ./...", goRun + "FAIL\nFAIL\tother\t0.1s\n--- PASS: TestA (0.00s)\nPASS\n" + goOK, ""},
		{"go test -v ./...", goOK, "none"},
		{"go test ./...", goOK, ""},
		{"cargo test 2>&1 | tail", rustcError, "failed unfinished piped"},
		{"cargo test 2>&1 | tail -2", "error: 1 target failed:\n    `--lib`\n", "failed"},
		{"pytest", "1 passed in 0.1s\n!!! _pytest.outcomes.Exit: x !!!\n", "unfinished"},
		{"go test ./... && pytest", goOK + "test_a.py .", "unfinished"},
		{"mvn test | tail -1", "[INFO] ---\n", "unfinished piped"},
		{"set -o pipefail; mvn test | tail -1", "[INFO] ---\n", "unfinished"},
		{"tape a.js | tap-spec", "all good\n", "unfinished"},
	} {
		r := Parse(Run{Command: c.command, Output: c.output, Root: "/project", Files: project})
		var got []string
		for i, is := range []bool{r.Failed > 0, r.NoTests, r.Unfinished, r.Piped} {
			if is {
				got = append(got, []string{"failed", "none", "unfinished", "piped"}[i])
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s, printing %q: got %q, want %q", c.command, c.output, got, c.want)
		}
	}
}

func BenchmarkParseOfAFloodWithNoTests(b *testing.B) {
	run := Run{Command: "./build", Output: strings.Repeat("a line of output\n", 1<<18), Root: "/project", Files: project}
	b.SetBytes(int64(len(run.Output)))
	for b.Loop() {
		Parse(run)
	}
}

func TestToxIsCompleteOnlyIfItWentOnAndOnlyTestsFailed(t *testing.T) {
	run, _, _ := realRun(t, "unittest-plain")
	run.Files = toolchaintest.Files{"tox.ini": "[testenv]\ncommands =\n  python -m unittest\n  mypy\n"}
	const failed, end = "py: exit 1 (0.30 seconds) /project> a pid=9\n", "  evaluation failed :( (6.04 seconds)\n"
	further, tests := Prepare(Request{Command: "tox", Files: run.Files, ToTheEnd: true}).Line, run.Output
	for _, c := range []struct {
		command, rest string
		want          bool
	}{
		{further, failed + end, true}, {"tox", failed + end, false}, {further, failed, false},
		{further, failed + failed + end, false},
	} {
		if run.Command, run.Output = c.command, tests+c.rest; Parse(run).Complete != c.want {
			t.Errorf("%+v is wrong", c)
		}
	}
}
