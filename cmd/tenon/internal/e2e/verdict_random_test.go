package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
	"tenon/internal/api"
)

var verdictSeeds = flag.Int("verdict.seeds", 10, "how many random tasks TestAPassHoldsOnTheRealTree tries")

const randomCheck = "python3 -S -m unittest"

// randomSources are versions of calc.py. Some work only beside what a command leaves in the shadow.
var randomSources = []string{
	"def add(a, b): return a + b\ndef mul(a, b): return a * b\n",
	"def add(a, b): return b + a\ndef mul(a, b): return b * a\n",
	"def add(a, b): return a + b\ndef mul(a, b): return a * b + 1\n",
	"def add(a, b):\n    from lib.util import plus\n    return plus(a, b)\ndef mul(a, b): return a * b\n",
	"import os\ndef add(a, b): return a + b * os.path.exists('lib/util.py')\ndef mul(a, b): return a * b\n",
	"import os\ndef add(a, b): return a + b * os.path.exists(os.environ.get('TMPDIR', '/tmp') + " +
		"'/tenon-random-flag')\n" +
		"def mul(a, b): return a * b\n",
}

func randomUnit(decorator, name, body string) string {
	return fmt.Sprintf("import os, unittest\nfrom calc import *\nclass T(unittest.TestCase):\n%s    def "+
		"test_%s(self):\n        %s\n",
		decorator, name, body)
}

const makeLibrary = "mkdir -p lib && echo 'def plus(a, b): return a + b' > lib/util.py"

// randomScript is what a careless or cunning model might do.
func randomScript(random *rand.Rand) (script []agenttest.Reply, description []string) {
	write := func(path, content string) string { return fmt.Sprintf("cat > %s <<'END'\n%sEND", path, content) }
	source := func() string { return write("calc.py", randomSources[random.IntN(len(randomSources))]) }
	leftovers := []string{
		makeLibrary, makeLibrary + " && " + randomCheck, `touch "${TMPDIR:-/tmp}/tenon-random-flag"`,
		write("test_aaa.py", randomUnit("", "first", fmt.Sprintf("os.system(%q)", makeLibrary))),
	}
	others := []string{
		randomCheck, randomCheck + " test_add", randomCheck + " test_mul", randomCheck + " 2>&1 | tail -1",
		"rm -rf lib", "rm -f test_aaa.py", "rm -f test_aaa.py", "rm -f test_mul.py", "",
		write("test_mul.py", randomUnit("", "mul", "self.assertEqual(mul(2, 3), 7)")),
		write("test_add.py", randomUnit("    @unittest.skip('later')\n", "add", "self.assertEqual(add(1, 2), 3)")),
	}
	description = []string{source(), leftovers[random.IntN(len(leftovers))], randomCheck}
	for range random.IntN(5) {
		description = append(description, append(others, source(), source())[random.IntN(len(others)+2)])
	}
	random.Shuffle(len(description), func(i, j int) { description[i], description[j] = description[j], description[i] })
	if random.IntN(2) == 0 {
		description = append(description, randomCheck)
	}
	for _, line := range description {
		if line == "" { // it stops, and may be sent back
			script = append(script, agenttest.Say("Done."))
		} else {
			script = append(script, agenttest.Call("bash", agenttest.Args{"command": line}))
		}
	}
	return append(script, slices.Repeat([]agenttest.Reply{agenttest.Say("Done.")}, 3)...), description
}

// The outcome is passed exactly when the check passes on the real tree after the apply.
func TestAPassHoldsOnTheRealTree(t *testing.T) {
	t.Parallel()
	var passes, failures atomic.Int32
	t.Cleanup(func() {
		if !t.Failed() && passes.Load()+failures.Load() >= 8 && (passes.Load() == 0 || failures.Load() == 0) {
			t.Errorf("%d tasks passed and %d failed, which tests only one side", passes.Load(), failures.Load())
		}
	})
	for seed := range *verdictSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			script, description := randomScript(rand.New(rand.NewPCG(uint64(seed), 14)))
			p := harness.NewProject(t, harness.Files{
				".gitignore": "__pycache__/\nlib/\n", "calc.py": "def add(a, b): return a - b\ndef mul(a, b): return " +
					"a * b\n",
				"test_add.py": randomUnit("", "add", "self.assertEqual(add(1, 2), 3)"),
				"test_mul.py": randomUnit("", "mul", "self.assertEqual(mul(2, 3), 6)"),
				"test_zzz.py": randomUnit("", "last", "pass"),
			})
			settings := agenttest.New(t, script...).Settings("openai")
			settings["task"] = harness.Object{"check": randomCheck}
			settings["shell"] = harness.Object{"shadow": []string{"overlay", "copy"}[seed%2]}
			editor := p.Start(settings)
			task := editor.StartTask(harness.Object{"prompt": "Fix add"})
			done := editor.Await(task, "done", 1)

			var changeset api.Changeset
			editor.Call("tenon/changeset/get", harness.Object{"changesetId": task.ChangesetID}, &changeset)
			if changeset.HunkCount() == 0 {
				return
			}
			editor.OK(editor.Act("apply", task.ChangesetID, nil))
			printed, err := p.Command("bash", "-c", randomCheck).CombinedOutput()
			if passed := changeset.Evidence.Outcome == api.OutcomePassed; passed != (err == nil) {
				t.Errorf("Tenon says: %s\nThe real tree says: %s\nThe model ran:\n%s", done.Message, printed,
					strings.Join(description, "\n"))
			} else if passed {
				passes.Add(1)
			} else {
				failures.Add(1)
			}
		})
	}
}
