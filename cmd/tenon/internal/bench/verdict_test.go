package bench

import (
	"fmt"
	"testing"
	"time"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
	"tenon/internal/api"
)

// BenchmarkVerdict times a whole turn, in which the model makes its edits and runs nothing, against the check run by
// hand. The suite keeps one core busy for 10 s, in 20 files. The targets are 1.15 for a pass and 2.3 for a failure.
// A change that also edits a test has two more cells, each of which may cost 1 more, and less where tests can be
// picked.
func BenchmarkVerdict(b *testing.B) {
	const check = "python3 -m unittest"
	files := harness.Files{".gitignore": "__pycache__/\n", "calc.py": "def double(n):\n    return n + n\n"}
	for i := range 20 {
		files[fmt.Sprintf("test_%d.py",
			i)] = "import time, unittest\nfrom calc import *\n\nclass T(unittest.TestCase):\n" +
			"    def test_double(self):\n        end = time.process_time() + 0.5\n" +
			"        while time.process_time() < end:\n            pass\n        self.assertEqual(double(2), 4)\n"
	}
	edit := func(path, from, to string) agenttest.Reply {
		return agenttest.Call("str_replace", agenttest.Args{"path": path, "old_str": from, "new_str": to})
	}
	harmless, breaking := edit("calc.py", "n + n", "n * 2"), edit("calc.py", "n + n", "n * 3")
	p := harness.NewProject(b, files)
	began := time.Now()
	p.Run("bash", "-c", check)
	byHand := time.Since(began)

	for _, shadow := range []string{"overlay", "copy"} {
		b.Run(shadow, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(byHand.Seconds(), "hand-s")
			for _, c := range []struct {
				name    string
				edits   []agenttest.Reply
				outcome api.Outcome
			}{
				{"pass", []agenttest.Reply{harmless}, api.OutcomePassed},
				{"failure", []agenttest.Reply{breaking}, api.OutcomeBroken},
				{"edited-test", []agenttest.Reply{harmless, edit("test_7.py", "double(2), 4", "double(3), 6")},
					api.OutcomePassed},
			} {
				project := *p
				project.T = b
				settings := agenttest.New(b,
					append(c.edits, agenttest.Say("Done."), agenttest.Say("Done."))...).Settings("openai")
				settings["task"], settings["shell"] = harness.Object{"check": check}, harness.Object{"shadow": shadow}
				editor := project.Start(settings)
				began := time.Now()
				task := editor.StartTask(harness.Object{"prompt": "Change it"})
				editor.Await(task, "done", 1)
				b.ReportMetric(time.Since(began).Seconds()/byHand.Seconds(), c.name+"/hand")

				var changeset api.Changeset
				editor.Call("tenon/changeset/get", harness.Object{"changesetId": task.ChangesetID}, &changeset)
				if changeset.Evidence.Outcome != c.outcome {
					b.Fatalf("%s: %s", c.name, changeset.Evidence.Summary())
				}
				editor.Close()
			}
		})
	}
}
