package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

func TestKeysTypedAheadAnswerNothingAndTextBecomesTheNextPrompt(t *testing.T) {
	held, release := heldReply(t, "Pondering")
	p, model := scripted(t, fixFirstLine, held, fixLastLine, agenttest.Say("Done."))
	w := p.OpenWindow(80, 70, "tenon task 'Mend it'").See("Pondering").Enter("y").Type("y").See("\ny")
	release()
	w.See("Apply it?").Press("Enter").Enter("the last line too").See("+new", "2 hunks in 1 file")
	p.WantFile("a.txt", spacedWords)
	if !strings.Contains(model.Saw(2), "the last line too") {
		t.Errorf("the model saw:\n%s", model.Saw(2))
	}
	w.Until("the question", func(screen string) bool { return strings.Count(screen, "Apply it?") == 3 })
	wantCount(t, w.History(), "Passed", 2) // once a turn
	w.Enter("y").See("To take it back: tenon undo", "[exit 0]")
	p.Tenon(strings.Fields(regexp.MustCompile(`undo \S+ \S+`).FindString(w.Screen()))...).Want(0, "Undid 2 hunks")
	p.WantFile("a.txt", spacedWords)
}

func TestALongDiffIsSummedUpAndPagedAndAPipeStillLeavesTheKeyboard(t *testing.T) {
	p, _ := scripted(t, fixFirstLine,
		agenttest.Call("bash", agenttest.Args{"command": "seq -f 'row %g' 100 > long.txt"}), agenttest.Say("Done."))
	w := p.OpenWindow(90, 24, "echo Mend it | tenon task -; "+
		"PAGER='tail -n 1' tenon changes $(tenon changes | awk 'NR==2{print $1}'); tenon tasks")
	w.See("2 files changed", "long.txt  +100   new", "Apply it?")
	wantCount(t, w.History(), "+row", 0)
	w.Enter("v").See("+good", "q close").Press("G").See("+row 100").Press("q")
	w.Until("the question again", func(screen string) bool { return strings.Count(screen, "Apply it?") == 2 })
	w.Enter("n").See("+row 100", "UPDATED", "2 hunks  passed", "[exit 0]")
}

func TestJSONAttachmentsAndGoingOn(t *testing.T) {
	p, model := scripted(t, fixFirstLine, agenttest.Say("It is **mended**."), agenttest.Say("Again."))
	run := p.TenonWithInput("Error: plum\n", "task", "--json", "--attach", "-", "--attach", "sub/b.txt",
		"Mend it").Want(0)
	var last struct {
		Type, TaskID, Status, Diff string
		Applied                    bool
		Evidence                   struct{ Outcome string }
	}
	var types []string
	for line := range strings.Lines(run.Stdout) {
		if err := json.Unmarshal([]byte(line), &last); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		types = append(types, last.Type)
	}
	inOrder := regexp.MustCompile(`^prompt .*toolCall .*check .*done result$`).MatchString(strings.Join(types, " "))
	if !inOrder || last.Status != "completed" || last.Evidence.Outcome != "passed" || last.Applied ||
		!strings.Contains(last.Diff, "+good") {
		t.Errorf("the output is:\n%s", run.Stdout)
	}
	if saw := model.Saw(0); !strings.Contains(saw, "Error: plum") || !strings.Contains(saw, "quince") {
		t.Errorf("the model saw:\n%s", saw)
	}

	sub := *p
	sub.Root = p.Path("sub")
	sub.TenonWithInput("And pears", "task", "--continue", "--json", "--apply", "-").
		Want(0, `"applied":true`, last.TaskID)
	sub.Tenon("tasks", last.TaskID).Want(0, "› Mend it", "Edited a.txt", "It is mended.", "› And pears")
	sub.Tenon("undo").Want(0, "Mend it")
	sub.Tenon("reject", last.TaskID).Want(0)
	sub.Tenon("restore").Want(0)
	sub.Tenon("changes", last.TaskID).Want(0, "+good")
	sub.Tenon("changes", last.TaskID, "--json").Want(0, `"textDocument"`)
	sub.Tenon("changes", "-C", ".").Want(0, "No changes")
}

func TestOnlyPipedInputThatGoesUnusedGetsAHint(t *testing.T) {
	p, _ := scripted(t, agenttest.Say("Yes."), agenttest.Say("Yes."), agenttest.Say("Yes."))
	wantCount(t, p.TenonWithInput("a log\n", "task", "Why?").Want(0).Stderr, "--attach -", 1)
	wantCount(t, p.Tenon("task", "Why?").Want(0).Stderr, "--attach", 0)
	left := p.Run("sh", "-c", `echo a log | { "$0" task Why >/dev/null 2>&1; cat; }`, harness.Binary)
	if left != "a log\n" {
		t.Errorf("the next reader of the pipe got %q", left)
	}
	p.Tenon().Want(0, "Usage:")
}

func TestKnownFailuresCountOnlyWhenAskedTo(t *testing.T) {
	const tests = "import unittest\nclass T(unittest.TestCase):\n" +
		"    def test_old(self): self.fail('always')\n" +
		"    def test_first(self): self.assertNotIn('worse', open('a.txt').read())\n"
	p, _ := scripted(t)
	p.Write(harness.Files{"test_a.py": tests, ".gitignore": "__pycache__\n"})
	setCheck(p, "python3 -m unittest")
	attempt := func(word string, flags ...string) harness.Outcome {
		done := agenttest.Say("Done.")
		model := agenttest.New(t, replaceIn("a.txt", "bad", word), done, done, done)
		return p.Tenon(append(append([]string{"task", "Mend it", "--apply"}, modelFlags(model)...), flags...)...)
	}
	attempt("worse", "--known-failures").Want(1, "test_first", "'worse' unexpectedly found", "Not applied")
	attempt("good").Want(1, "test_old", "--known-failures", "Not applied")
	p.WantFile("a.txt", spacedWords)
	attempt("good", "--known-failures").Want(0, "test_old", "Applied")
}
