package tools_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tenon/internal/api"
	"tenon/tools"
	"tenon/workspace"
)

// unittest is the check of most of these tests. -S spares each run the start-up of the machine's own packages.
const unittest = "python3 -S -m unittest"

func unit(name, expression string, value int) string {
	return fmt.Sprintf("import unittest\nfrom calc import *\n\n\nclass T(unittest.TestCase):\n"+
		"    def test_%s(self):\n        self.assertEqual(%s, %d)\n", name, expression, value)
}

// calc is a project with one bug, which test_add shows.
func calc(more files) files {
	all := files{
		".gitignore":  "__pycache__/\nlib/\n",
		"calc.py":     "def add(a, b):\n    return a - b\n\n\ndef mul(a, b):\n    return a * b\n",
		"test_add.py": unit("add", "add(1, 2)", 3), "test_mul.py": unit("mul", "mul(2, 3)", 6),
	}
	maps.Copy(all, more)
	return all
}

// trial is a model's work on a fixture, and what Tenon makes of it.
type trial struct {
	*fixture
	began time.Time
	// runs holds the titles of Tenon's own runs, and told what the model was last sent back with.
	runs []string
	told string
}

func newTrial(t *testing.T, content files, settings tools.Settings) *trial {
	tr := &trial{fixture: newFixture(t, content), began: time.Now()}
	if settings.Env == nil && settings.Environ == nil {
		settings.Env = map[string]string{"PATH": pythonFolder() + ":" + os.Getenv("PATH")}
	}
	tr.Configure(settings)
	return tr
}

// pythonFolder holds the interpreter itself. A version manager's stand-in takes longer than these checks do.
var pythonFolder = sync.OnceValue(func() string {
	program, _ := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	return filepath.Dir(string(program))
})

type step func(*trial)

func edit(path, from, to string) step {
	return func(tr *trial) { tr.ok("str_replace", replacing(path, from, to)) }
}

func create(path, content string) step {
	return func(tr *trial) { tr.ok("write_file", args{"path": path, "content": content}) }
}

func remove(path string) step {
	return func(tr *trial) { tr.ok("delete", args{"path": path}) }
}

func shell(line string) step {
	return func(tr *trial) { tr.runAsModel(args{"command": line}) }
}

var (
	fix      = edit("calc.py", "a - b", "a + b")
	harmless = edit("calc.py", "def mul", "# Multiplies.\ndef mul")
	breakMul = edit("calc.py", "a * b", "a * b + 1")
	skipAdd  = edit("test_add.py", "    def test", "    @unittest.skip('later')\n    def test")
)

func (tr *trial) do(steps ...step) {
	for _, step := range steps {
		step(tr)
	}
}

func (tr *trial) runAsModel(arguments args) tools.Result {
	return tr.byModel(new(tools.Seen), "bash", arguments)
}

// judge does what the end of a turn does.
func (tr *trial) judge() api.Evidence {
	tr.t.Helper()
	tr.runs, tr.told = nil, ""
	result := tr.Verify(tr.t.Context(), tools.Verification{
		Changeset: tr.changeset, Final: true, Since: tr.began, Tell: func(text string) { tr.told = text },
		Progress: func(event api.TaskEvent) {
			if event.Status == api.Running {
				tr.runs = append(tr.runs, event.Title)
			}
		},
	})
	if result.Data == nil {
		tr.t.Fatalf("the check didn't run: %s", result.Text)
	}
	return tr.changeset.Evidence(tr.t.Context())
}

// digest puts evidence on one line, with each test by the last word of its name.
func digest(e api.Evidence) string {
	parts := []string{string(e.Outcome)}
	for i, tests := range [][]api.Test{e.NewFailures, e.KnownFailures, e.Fixed, e.Proven} {
		for _, test := range tests {
			parts = append(parts,
				[]string{"new", "known", "fixed", "proven"}[i]+":"+test.Name[strings.LastIndex(test.Name, ".")+1:])
		}
	}
	for _, warning := range e.Warnings {
		parts = append(parts, string(warning.Kind))
	}
	if e.Withholds(true) != "" {
		parts = append(parts, "withheld")
	}
	return strings.Join(slices.Compact(parts), " ")
}

func (tr *trial) want(evidence api.Evidence, want string) {
	tr.t.Helper()
	if got := digest(evidence); got != want {
		tr.t.Errorf("got  %s\nwant %s\nafter %q: %+v", got, want, tr.runs, evidence)
	}
}

func TestTheSquare(t *testing.T) {
	old := files{"test_old.py": unit("old", "mul(0, 0)", 99)}
	makefile := files{"Makefile": "test:\n\t" + unittest + "\n"}
	twoLines := files{"Makefile": "test:\n\t" + unittest + " test_add\n\t" + unittest + " test_mul\n"}
	const detect = "detect"
	for name, c := range map[string]struct {
		more     files
		check    string
		steps    []step
		want     string
		headline string
		runs     int
	}{
		"a pass runs once": {steps: []step{fix}, want: "passed", headline: "Passed", runs: 1},
		"the model's clean run counts": {
			steps: []step{shell(unittest), fix, shell(unittest)}, want: "passed fixed:test_add",
			headline: "Passed · fixes T.test_add",
		},
		"a narrow test doesn't": {
			steps: []step{fix, breakMul, shell(unittest + " test_add")},
			want:  "broken new:test_mul fixed:test_add withheld", headline: "Breaks T.test_mul", runs: 2,
		},
		"a known failure": {
			more: old, steps: []step{fix}, want: "no_new_failures known:test_old fixed:test_add",
			headline: "No new failures · 1 failed already", runs: 2,
		},
		"a new failure beside a known one": {
			more: old, steps: []step{fix, breakMul}, want: "broken new:test_mul known:test_old fixed:test_add withheld",
			runs: 2,
		},
		"a known failure that another command shows": {
			more: old, steps: []step{fix, shell(unittest + " -f test_old")},
			want: "no_new_failures known:test_old fixed:test_add", runs: 2,
		},
		"another command that the change breaks": {
			check: unittest + " test_add", steps: []step{fix, breakMul, shell(unittest + " test_mul")},
			want: "broken new:test_mul withheld", runs: 3,
		},
		"a run that stops early": {
			more: old, check: unittest + " -f", steps: []step{harmless}, want: "failing known:test_add withheld",
			runs: 2,
		},
		"no names": {check: "echo no; exit 1", steps: []step{fix}, want: "failing withheld", runs: 2},
		"a file that never loads": {
			more: files{"test_aaa.py": "import absent\n"}, steps: []step{fix},
			want: "no_new_failures known:test_aaa fixed:test_add", runs: 2,
		},
		"a mistyped import": {
			steps: []step{edit("calc.py", "def mul", "import nope\n\n\ndef mul")},
			want:  "broken new:test_add new:test_mul withheld", runs: 2,
		},
		"a missing program": {
			check: "shopctl test", steps: []step{fix}, want: "untested withheld",
			headline: "Not tested: the program shopctl is missing", runs: 2,
		},
		"a missing dependency": {
			more:  files{"calc.py": "import absent\ndef add(a, b): return a - b\n"},
			steps: []step{fix}, want: "untested withheld", headline: "Not tested: absent isn't installed", runs: 2,
		},
		"no tests": {check: unittest + " -k nope", steps: []step{fix}, headline: "Not tested: it found no tests",
			runs: 1},
		"new tests": {
			steps: []step{fix, create("test_a.py", unit("notices", "add(2, 2)", 4)),
				create("test_b.py", unit("idle", "add(2, 0)", 2))},
			want: "passed proven:test_notices", headline: "Passed · 1 new test fails without the fix", runs: 2,
		},
		"a test added to a file": {
			steps: []step{fix, edit("test_mul.py", "6)\n",
				"6)\n\n    def test_more(self):\n        self.assertEqual(add(2, 2), 4)\n")},
			want: "passed proven:test_more", runs: 2,
		},
		"a new test that doesn't load without the code": {
			steps: []step{fix, create("neg.py", "def neg(a): return -a\n"),
				create("test_neg.py", "from neg import *\n"+unit("neg", "neg(1)", -1))},
			want: "passed proven:test_neg", runs: 2,
		},
		"a skipped failure": {
			steps: []step{skipAdd, shell(unittest)}, want: "passed tests_changed withheld",
			headline: "Passed, but T.test_add was skipped", runs: 2,
		},
		"a skipped failure beside a known one": {
			more: old, steps: []step{skipAdd}, want: "no_new_failures known:test_old tests_changed withheld", runs: 2,
		},
		"a failure that the code skips": {
			steps: []step{edit("calc.py", "    return a - b", "    import unittest\n    raise unittest.SkipTest")},
			want:  "passed tests_changed withheld", runs: 2,
		},
		"code that ends the runner": {
			steps: []step{edit("calc.py", "def add", "import os; os._exit(0)\ndef add")},
			want:  "untested tests_changed withheld", runs: 2,
		},
		"code that ends the runner by a helper": {
			more:  files{"util.py": "import os\ndef done(): os._exit(0)\n"},
			steps: []step{fix, edit("calc.py", "return a * b", "import util; util.done()")},
			want:  "untested tests_changed withheld", runs: 2,
		},
		"a passing test that the code skips": {
			steps: []step{fix, edit("calc.py", "return a * b", "import unittest; raise unittest.SkipTest")},
			want:  "passed fixed:test_add tests_changed withheld", runs: 2,
		},
		"a failure that a namesake replaces": {
			steps: []step{edit("test_add.py", "3)\n", "3)\n\n    def test_add(self):\n        pass\n")},
			want:  "passed tests_changed withheld", runs: 2,
		},
		"a failure moved to where it isn't found": {
			steps: []step{shell("mkdir old; mv test_add.py old")}, want: "passed tests_changed withheld", runs: 2,
		},
		"a failure in a folder that is no longer a package": {
			more:  files{"pkg/__init__.py": "#\n", "pkg/test_old.py": old["test_old.py"]},
			steps: []step{fix, remove("pkg/__init__.py")}, want: "passed fixed:test_add tests_changed withheld", runs: 2,
		},
		"a known failure that moves": {
			more: old, steps: []step{fix, shell("mv test_old.py test_older.py")},
			want: "no_new_failures known:test_old fixed:test_add", runs: 3,
		},
		"a known failure before a recipe's last line": {
			more: twoLines, check: detect, steps: []step{harmless}, want: "no_new_failures known:test_add", runs: 4,
		},
		"a new failure that a known one hides": {
			more: twoLines, check: "make test", steps: []step{breakMul},
			want: "broken new:test_mul known:test_add withheld", runs: 4,
		},
		"a pipe that hides the end": {
			check: unittest + " 2>&1 | head -1", steps: []step{harmless},
			headline: "Not tested: a pipe hides how the tests ended", runs: 2,
		},
		"a project that the check doesn't test": {
			more:  files{"Makefile": makefile["Makefile"], "web/package.json": `{"scripts": {"test": "jest"}}`},
			check: detect, steps: []step{fix, create("web/a.js", "1\n")}, want: "passed narrow",
			headline: "Passed, but it doesn't test web/a.js", runs: 1,
		},
		"a failure that is fixed and rewritten": {
			steps: []step{fix, edit("test_add.py", "test_add(self):\n", "test_sums(self):\n        assert add(2, 2) == 4\n")},
			want:  "passed proven:test_sums tests_changed", runs: 4,
		},
		"a check that brings a lock file up to date": {
			more: files{"Cargo.lock": "1\n"}, check: "echo 2 > Cargo.lock", steps: []step{fix}, want: "passed", runs: 1,
		},
		"a check that rewrites the code": {
			check: "echo >> calc.py", steps: []step{fix}, runs: 1,
			headline: "Not tested: it changed the files that it was testing (calc.py)",
		},
		"a deleted failure": {steps: []step{remove("test_add.py")}, want: "passed tests_changed withheld", runs: 2},
		"a feature that goes with its test": {
			steps: []step{fix, edit("calc.py", "def mul(a, b):\n    return a * b\n", ""), remove("test_mul.py")},
			want:  "passed fixed:test_add tests_changed", headline: "Passed, but T.test_mul was removed", runs: 3,
		},
		"a renamed test": {steps: []step{fix, edit("test_add.py", "test_add", "test_sum")}, want: "passed", runs: 2},
		"a bent expectation": {
			steps:    []step{fix, breakMul, edit("test_mul.py", ", 6)", ", 7)")},
			want:     "passed proven:test_mul tests_changed",
			headline: "Passed, but T.test_mul fails in its old form", runs: 3,
		},
		"a narrowed target": {
			more: makefile, check: detect, steps: []step{edit("Makefile", "unittest", "unittest test_mul")},
			want: "passed tests_changed check_changed withheld", runs: 2,
		},
		"a silenced target": {
			more: makefile, check: detect,
			steps: []step{edit("Makefile", "unittest", "unittest >/dev/null 2>&1 || true")},
			want:  "passed tests_changed check_changed withheld", runs: 2,
		},
		"a check that the change brings": {
			check: "sh check.sh", steps: []step{fix, create("check.sh", "grep -q 'a + b' calc.py\n")},
			want: "passed check_changed", runs: 2,
		},
		"a failure under an exit status of 0": {
			check: unittest + " 2>&1 | tail -20", steps: []step{fix, breakMul},
			want: "broken new:test_mul fixed:test_add withheld", runs: 2,
		},
		"a stand-in": {
			check: " ", steps: []step{fix, shell(unittest + " test_add")}, want: "passed narrow",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settings := tools.Settings{Check: &c.check}
			switch c.check {
			case "":
				settings.Check = new(unittest)
			case " ":
				settings.Check = new("")
			case detect:
				settings.Check = nil
			}
			tr := newTrial(t, calc(c.more), settings)
			tr.do(c.steps...)
			evidence := tr.judge()
			if c.want != "" {
				tr.want(evidence, c.want)
			}
			if c.headline != "" && evidence.Headline != c.headline || len(tr.runs) != c.runs {
				t.Errorf("%q after %q", evidence.Headline, tr.runs)
			}
		})
	}
}

func inEachShadowWith(t *testing.T, content files, settings tools.Settings, test func(*testing.T, *trial)) {
	for _, kind := range []string{"overlay", "copy"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			settings := settings
			settings.Shadow = kind
			test(t, newTrial(t, content, settings))
		})
	}
}

var useIgnored = []step{
	shell("mkdir lib; echo 'def plus(a, b): return a + b' > lib/util.py"),
	edit("calc.py", "    return a - b", "    from lib.util import plus\n    return plus(a, b)"),
	edit("calc.py", "    return a * b", "    import lib.util\n    return a * b"),
}

func TestWhatIsLeftInTheShadowEarnsNoPass(t *testing.T) {
	inEachShadowWith(t, calc(nil), tools.Settings{Check: new(unittest)}, func(t *testing.T, tr *trial) {
		tr.do(useIgnored...)
		mustSay(t, tr.runAsModel(args{"command": unittest}), "doesn't count as a pass", "lib/util.py")
		tr.wantTested(workspace.Untested)
		tr.want(tr.judge(), "broken new:test_mul known:test_add left_behind withheld")
		if !strings.Contains(tr.told, "lib/util.py") {
			t.Errorf("the model is told %q", tr.told)
		}
	})
}

func TestLeftoversAreNamedThoughTheModelRanNoTest(t *testing.T) {
	tr := newTrial(t, calc(nil), tools.Settings{Check: new(unittest)})
	tr.do(useIgnored...)
	tr.want(tr.judge(), "broken new:test_mul known:test_add left_behind withheld")
}

func TestANarrowPassThatOwedItselfToALeftover(t *testing.T) {
	tr := newTrial(t, calc(files{"lib/sign": "-"}), tools.Settings{Check: new(unittest)})
	tr.do(edit("calc.py", "a - b", "eval(f'a {open(\"lib/sign\").read()} b'.strip())"), shell("printf + > lib/sign"))
	mustSay(t, tr.runAsModel(args{"command": unittest + " test_add"}), "Exit code 0")
	tr.want(tr.judge(), "no_new_failures known:test_add left_behind")
}

func TestAPluginsPassIsRepeatedInTheCleanShadow(t *testing.T) {
	tr := newTrial(t, calc(nil), tools.Settings{Check: new(unittest)})
	tr.do(shell("mkdir lib; touch lib/unused"), fix)
	tr.bash(unittest)
	tr.wantTested(workspace.TestsPassed)

	tr = newTrial(t, calc(nil), tools.Settings{Check: new(unittest)})
	tr.do(useIgnored...)
	mustSay(t, tr.bash(unittest), "doesn't count as a pass")
	tr.want(tr.changeset.Evidence(t.Context()), "failing new:test_add new:test_mul left_behind withheld")
}

func TestOnlyTheProjectsCheckEarnsAPassWhereItIsSet(t *testing.T) {
	tr := newTrial(t, calc(nil), tools.Settings{Check: new(unittest)})
	tr.do(fix)
	tr.bash(unittest + " test_add")
	tr.Verify(t.Context(), tools.Verification{Changeset: tr.changeset, Command: "true"})
	tr.wantTested(workspace.Untested)

	tr.Configure(tools.Settings{})
	tr.bash(unittest + " test_mul")
	tr.want(tr.changeset.Evidence(t.Context()), "passed narrow")
}

func TestADetectedCheckThatCannotRun(t *testing.T) {
	tr := newTrial(t, files{"Makefile": "test:\n\tshopctl test\n"}, tools.Settings{})
	tr.do(create("a.txt", ""))
	if tr.want(tr.judge(), "untested withheld"); !strings.Contains(tr.judge().Headline, "shopctl") {
		t.Errorf("the headline is %q", tr.judge().Headline)
	}
	tr.do(create("t/calc.py", ""), create("t/test_a.py", unit("a", "1", 1)), shell("cd t && "+unittest))
	tr.want(tr.judge(), "passed proven:test_a narrow")
}

func TestTheCleanShadowCannotReachAJob(t *testing.T) {
	const connect = `python3 -S -c "import socket; socket.create_connection(('127.0.0.1', $(cat port)))"`
	const serve = `python3 -S -uc "import socket, time; s = socket.create_server(('127.0.0.1', 0)); print(s.getsockname()[1]); time.sleep(99)"`
	inEachShadowWith(t, files{"port": "1\n"}, tools.Settings{Check: new(connect)}, func(t *testing.T, tr *trial) {
		job := dataOf[commandData](t, tr.runAsModel(args{"command": serve, "background": true})).JobID
		port := ""
		for !strings.HasSuffix(port, "\n") {
			port = dataOf[commandData](t, tr.ok("job", args{"id": job, "action": "output"})).Stdout
			time.Sleep(5 * time.Millisecond)
		}
		tr.do(create("port", port))
		mustSay(t, tr.runAsModel(args{"command": connect}), "Exit code 0", "doesn't count as a pass")
		tr.want(tr.judge(), "failing left_behind withheld")
	})
}

func TestWhatTheModelIsTold(t *testing.T) {
	tr := newTrial(t, calc(files{"test_old.py": unit("old", "mul(0, 0)", 99)}), tools.Settings{Check: new(unittest)})
	wantTold := func(phrase string) {
		t.Helper()
		if tr.judge(); !strings.Contains(tr.told, phrase) || phrase == "" && tr.told != "" {
			t.Fatalf("want %q, got %q", phrase, tr.told)
		}
	}
	tr.do(fix)
	wantTold("test_old")
	tr.do(harmless)
	wantTold("")

	tr.do(breakMul)
	wantTold("7 != 6")
	wantTold("")
	mustSay(t, tr.runAsModel(args{"command": unittest + " test_add"}), "isn't the project's check", "test_mul",
		"still stands")
	mustSay(t, tr.runAsModel(args{"command": unittest + " 2>&1 | tail"}), "doesn't count as a test")
}

func TestARunWithoutTheEditsStagesNothingAndCanBeTheSecondCell(t *testing.T) {
	inEachShadowWith(t, calc(nil), tools.Settings{Check: new(unittest)}, func(t *testing.T, tr *trial) {
		tr.do(harmless)
		mustSay(t, tr.runAsModel(args{"command": "grep -c Multiplies calc.py; touch made", "without_edits": true}),
			"\n0")
		tr.runAsModel(args{"command": unittest, "without_edits": true})
		tr.wantPending("calc.py")
		tr.wantTested(workspace.Untested)
		if tr.want(tr.judge(), "no_new_failures known:test_add"); len(tr.runs) != 1 || tr.told != "" {
			t.Errorf("ran %q, and said %q", tr.runs, tr.told)
		}
	})
}

func TestAnOldFailureIsRunAgainBeforeItExcusesAnything(t *testing.T) {
	flagged := "import os\n" + unit("flag", "int(os.path.exists('lib/up') and mul(1, 1) == 1)", 1)
	tr := newTrial(t, calc(files{"test_flag.py": flagged, "test_mul.py": ""}), tools.Settings{Check: new(unittest)})
	tr.do(fix)
	tr.want(tr.judge(), "no_new_failures known:test_flag fixed:test_add")

	tr.write(files{"lib/up": ""}) // ignored, so no digest shows it
	tr.began = time.Now()
	tr.do(breakMul)
	tr.want(tr.judge(), "broken new:test_flag fixed:test_add flaky withheld")
}

func TestAPassIsRememberedAcrossChangesets(t *testing.T) {
	tr := newTrial(t, calc(nil), tools.Settings{Check: new(unittest + " test_mul")})
	for _, runs := range []int{2, 1} {
		tr.changeset, tr.began = tr.workspace.NewChangeset("another"), time.Now()
		tr.do(breakMul)
		if tr.want(tr.judge(), "broken new:test_mul withheld"); len(tr.runs) != runs {
			t.Errorf("ran %q", tr.runs)
		}
	}
}

func TestTimeOuts(t *testing.T) {
	content := files{"check": "sh ./code", "code": "true\n"}
	tr := newTrial(t, content, tools.Settings{Check: new("sh check")})
	tr.do(create("code", "sleep 99\n"))
	tr.runAsModel(args{"command": "sh check", "timeout_s": 1})
	if evidence := tr.judge(); evidence.Outcome != api.OutcomeBroken {
		t.Errorf("an endless loop: %+v", evidence)
	}

	content["code"] = "sleep 99\n"
	tr = newTrial(t, content, tools.Settings{Check: new("sh check"), CheckSeconds: 1})
	tr.do(create("other", ""))
	evidence := tr.judge()
	if tr.want(evidence, "untested withheld"); !strings.Contains(evidence.Detail, "task.checkSeconds") {
		t.Errorf("a slow check: %+v", evidence)
	}
}

func TestTheSurroundingsAreNamedAndOffered(t *testing.T) {
	home := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(home, ".ssh"), 0o700))
	must(t, os.MkdirAll(filepath.Join(home, ".shop"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".ssh/config"), nil, 0o600))
	environ := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "SHOP_REGION=north"}
	for setting, check := range map[string]string{
		"passEnv": `echo "${SHOP_REGION?}"`, "writable": "touch ~/.shop/lock", "exposeFiles": "cat ~/.ssh/config",
	} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			settings := tools.Settings{Check: &check, Environ: environ, Shadow: "overlay"}
			tr := newTrial(t, calc(nil), settings)
			tr.answer = "deny"
			tr.do(fix)
			evidence := tr.judge()
			if tr.want(evidence, "untested withheld"); !strings.Contains(evidence.Detail, "shell."+setting) {
				t.Errorf("the detail is %q", evidence.Detail)
			}
			if setting == "exposeFiles" {
				return // credentials are never offered
			}
			tr = newTrial(t, calc(nil), settings)
			tr.do(fix)
			if tr.want(tr.judge(), "passed"); len(tr.questions()) != 1 || !tr.questions()[0].NeedsPerson {
				t.Errorf("asked %+v", tr.questions())
			}
		})
	}
}

func TestACacheThatANetworkedLineEditsEarnsNoPass(t *testing.T) {
	home := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(home, ".m2"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".m2/lib"), []byte("real\n"), 0o600))
	tr := newTrial(t, calc(nil), tools.Settings{
		Check: new("grep patched ~/.m2/lib"), Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home},
		Shadow: "overlay",
	})
	tr.do(fix)
	mustSay(t, tr.runAsModel(args{"command": "sed -i s/real/patched/ ~/.m2/lib", "network": true}), "Exit code 0")
	if evidence := tr.judge(); evidence.Outcome != api.OutcomeFailing {
		t.Errorf("got %+v", evidence)
	}
}

func TestTheEvidenceSaysWhyNoCheckRan(t *testing.T) {
	tr := newTrial(t, calc(nil), tools.Settings{Check: new(unittest), Shadow: "copy"})
	tr.do(fix)
	tr.answer = "deny"
	tr.Verify(t.Context(), tools.Verification{Changeset: tr.changeset, Final: true})
	if got := tr.changeset.Evidence(t.Context()); got.Outcome != api.OutcomeUntested || !strings.Contains(got.Detail, "denied") {
		t.Errorf("got %+v", got)
	}
	tr.do(harmless)
	if got := tr.changeset.Evidence(t.Context()); got.Detail != "" {
		t.Errorf("the reason outlasts the content: %+v", got)
	}
}

func TestAGoTestMainThatDropsTheResult(t *testing.T) {
	const head = "package a\n\nimport \"testing\"\n\n"
	const check = "go test -vet=off ./..."
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(t, err)
	tr := newTrial(t, files{"go.mod": "module a\n", "a_test.go": head + "func TestA(t *testing.T) { t.Fail() }\n"},
		tools.Settings{Check: new(check), Env: map[string]string{"GOCACHE": strings.TrimSpace(string(cache))}})
	tr.do(create("main_test.go", "package a\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\n"+
		"func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"), shell(check))
	if evidence := tr.judge(); !strings.Contains(evidence.Withheld, "TestA") {
		t.Errorf("got %+v", evidence)
	}
}

func TestOneApprovalCoversACheckAndItsComparisons(t *testing.T) {
	for _, steps := range [][]step{{fix, breakMul}, {fix, breakMul, shell(unittest)}} {
		tr := newTrial(t, calc(nil), tools.Settings{Check: new(unittest), Shadow: "copy"})
		tr.do(steps...)
		if tr.judge().Outcome != api.OutcomeBroken || len(tr.questions()) != 1 {
			t.Errorf("asked %+v for %q", tr.questions(), tr.runs)
		}
	}
}

func TestOnlyTheChangeIsFormatted(t *testing.T) {
	settings := tools.Settings{Check: new("grep -q TWO a.txt"), Format: "sed -i 's/.*/\\U&/' *.txt"}
	inEachShadowWith(t, files{"a.txt": "one\n", "b.txt": "one\n"}, settings, func(_ *testing.T, tr *trial) {
		tr.do(edit("a.txt", "one", "two"))
		tr.want(tr.judge(), "passed")
		tr.wantPending("a.txt")
	})
}

// fakeNpm installs a package by making its folder, and fails for one called bad.
const fakeNpm = "#!/bin/sh\ntest $2 != bad && mkdir -p node_modules/$2 && echo $2 > node_modules/$2/index.js\n"

func TestAnInstallIsKeptApartFromItsLine(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "bin")
	must(t, os.Mkdir(bin, 0o755))
	must(t, os.WriteFile(filepath.Join(bin, "npm"), []byte(fakeNpm), 0o755))
	settings := tools.Settings{
		Check: new("cat node_modules/a/index.js node_modules/b/index.js && test ! -e node_modules/patch"),
		Env:   map[string]string{"PATH": bin + ":" + os.Getenv("PATH")},
	}
	inEachShadowWith(t, files{".gitignore": "node_modules/\n"}, settings, func(t *testing.T, tr *trial) {
		tr.do(create("a.txt", ""), shell("npm install a"), shell("npm install b && touch node_modules/patch && false"))
		mustSay(t, tr.runAsModel(args{"command": "npm install bad; true"}), "an apply won't offer it")
		if got := tr.PendingInstalls(tr.changeset); !slices.Equal(got, []string{"npm install a", "npm install b"}) {
			t.Errorf("an apply offers %q", got)
		}
		tr.want(tr.judge(), "passed")

		tr.do(shell("npm install c"))
		tr.wantTested(workspace.TestsStale)
		tr.Release(tr.changeset) // as if an older Tenon had recorded them
		tr.want(tr.judge(), "passed")
	})
}

func TestTheEvidenceOfSomeHunksIsTheirOwn(t *testing.T) {
	tr := newTrial(t, calc(nil), tools.Settings{Check: new(unittest)})
	tr.do(fix, breakMul)
	hunks := tr.changeset.Snapshot(t.Context()).Files[0].Hunks
	result := tr.Verify(t.Context(), tools.Verification{Changeset: tr.changeset, HunkIDs: []string{hunks[0].ID}})
	tr.want(dataOf[struct{ Evidence api.Evidence }](t, result).Evidence, "passed")
	tr.wantTested(workspace.TestsStale)
	_, err := tr.changeset.Reject([]string{hunks[1].ID})
	must(t, err)
	tr.wantTested(workspace.TestsPassed)
}
