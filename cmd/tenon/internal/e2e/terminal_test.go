package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

const fixPlan = `[
	{"tool": "str_replace", "arguments": {"path": "a.txt", "old_str": "bad", "new_str": "good"}},
	{"tool": "bash", "arguments": {"command": "grep good a.txt"}}]`

// projectToFix has a.txt, a check that wants "good" in it, and beside the root a plan that sees to that.
func projectToFix(t *testing.T) (p *harness.Project, plan string) {
	t.Parallel()
	p = harness.NewProject(t, harness.Files{"a.txt": "bad\n", ".tenon.toml": "[task]\ncheck = \"grep good a.txt\"\n"})
	plan = p.Scratch + "/plan.json"
	p.Write(harness.Files{plan: fixPlan})
	return p, plan
}

func modelFlags(model *agenttest.Model) []string {
	return []string{"--provider", "openai", "--model", "scripted", "--base-url", model.BaseURL("openai")}
}

func TestTaskWithNoTerminalPrintsAPlainDiffAndChangesNothing(t *testing.T) {
	p, plan := projectToFix(t)
	before := p.Tree()
	run := p.Tenon("task", "--plan", plan, "--yes").Want(0, "Tests passed: grep good a.txt", "tenon review")
	if !maps.Equal(p.Tree(), before) {
		t.Fatalf("the project changed: %v", p.Tree())
	}
	p.Write(harness.Files{p.Scratch + "/fix.diff": run.Stdout})
	p.Run("git", "apply", p.Scratch+"/fix.diff")
	p.WantFile("a.txt", "good\n")
}

func TestTaskAppliesOnRequestAndUndoTakesItBack(t *testing.T) {
	p, plan := projectToFix(t)
	elsewhere := *p
	elsewhere.Root = p.Home
	elsewhere.Tenon("task", "-C", p.Root, "--plan", plan, "--yes", "--apply").Want(0)
	p.WantFile("a.txt", "good\n")
	p.Tenon("undo").Want(0, "Undid 1 hunk")
	p.WantFile("a.txt", "bad\n")
	p.Tenon("undo").Want(1, "no apply to undo")
	p.Tenon("log").Want(0, "str_replace", "grep good a.txt", "apply", "undo")
	p.Tenon("verify").Want(0)
	p.Tenon("reject").Want(0)
	p.Tenon("changes").Want(0, "No changes")
}

func TestAPlanNeedsYesAndYesNeverCoversADenialOrAFailure(t *testing.T) {
	p, plan := projectToFix(t)
	p.Tenon("task", "--plan", plan, "--apply").Want(1, "--yes")
	p.Write(harness.Files{".tenon.toml": "[shell]\ndeny = [\"grep\"]\n"})
	p.Tenon("task", "--plan", plan, "--yes", "--apply").Want(1, "Not applied")
	p.WantFile("a.txt", "bad\n")
}

func TestApplyIsWithheldWhenTheTestsFail(t *testing.T) {
	p, _ := projectToFix(t)
	model := agenttest.New(t, agenttest.Call("str_replace", agenttest.Args{"path": "a.txt", "old_str": "bad", "new_str": "poor"}),
		agenttest.Say("Done."), agenttest.Say("Done."), agenttest.Say("Done."))
	p.Tenon(append([]string{"task", "Fix it", "--apply", "--yes"}, modelFlags(model)...)...).Want(1, "Tests failed", "+poor")
	p.WantFile("a.txt", "bad\n")
}

func TestATaskIsListedAndResumed(t *testing.T) {
	p, _ := projectToFix(t)
	model := agenttest.New(t, agenttest.Say("It says bad."), agenttest.Say("Still bad."))
	if run := p.Tenon(append([]string{"task", "--mode", "ask", "What", "about", "quince?"}, modelFlags(model)...)...).Want(0); run.Stdout != "It says bad.\n" {
		t.Errorf("the answer on standard output is %q", run.Stdout)
	}
	id := strings.Fields(strings.Split(p.Tenon("tasks").Want(0, "completed", "What about quince?").Stdout, "\n")[1])[0]
	if run := p.Tenon(append([]string{"task", "--resume", id, "And now?"}, modelFlags(model)...)...).Want(0); run.Stdout != "Still bad.\n" {
		t.Errorf("the second answer on standard output is %q", run.Stdout)
	}
	if saw := model.Saw(1); !strings.Contains(saw, "quince") || !strings.Contains(saw, "And now?") {
		t.Errorf("the second turn lacks a prompt:\n%s", saw)
	}
}

func TestMistakesOnTheCommandLineSayWhatToDo(t *testing.T) {
	p, plan := projectToFix(t)
	p.Write(harness.Files{"bad.plan": "READ_FILE: a.txt\nFETCH: x\n"})
	p.Tenon("task").Want(2, "--plan FILE")
	p.Tenon("task", "--plan", plan, "and a prompt").Want(2, "neither")
	p.Tenon("task", "--mode", "yolo", "x").Want(2, "edit, ask or plan")
	p.Tenon("task", "--resume", "t-1", "--continue").Want(2, "only one")
	p.Tenon("--continue").Want(2, "needs a terminal")
	p.Tenon("task", "--continue").Want(1, "no task")
	p.Tenon("task", "-", "--attach", "-").Want(2, "only once")
	p.Tenon("task", "-").Want(1, "is empty")
	p.Tenon("task", "x", "--attach", "missing.png").Want(1, "missing.png", "no such file")
	p.Tenon("task", "x", "--attach", ".").Want(1, "is a folder")
	p.TenonWithInput("\x00\x01", "task", "x", "--attach", "-").Want(1, "neither text nor")
	p.Tenon("init", "--base-url", "localhost:8080").Want(1, "http://")
	p.Tenon("doctor", "--provider", "anthropic").Want(1, "ANTHROPIC_API_KEY is not set")
	p.Tenon("tsak").Want(2, "task")
	p.Tenon("task", "Fix it").Want(1, "model.provider")
	p.Tenon("task", "--plan", "missing.json").Want(1, "missing.json", "no such file")
	p.Tenon("task", "--plan", "bad.plan", "--yes").Want(1, "bad.plan", "line 2")
	p.Tenon("tool", "view", "{path: a.txt}").Want(1, "not JSON")
	p.Tenon("tool", "view", `{"path": "b.txt"}`).Want(1, "a.txt")
	p.Tenon("changes", "-C", "nowhere").Want(1, "nowhere")
	p.Tenon("review", "unknown").Want(1, "unknown")
}

func TestReviewStepsThroughHunks(t *testing.T) {
	t.Parallel()
	const text = "1\n-\n2\n-\n3\n-\n4\n"
	p := harness.NewProject(t, harness.Files{"a.txt": text})
	p.Tenon("tool", "write_file", `{"path": "a.txt", "content": "one\n-\ntwo\n-\nthree\n-\nfour\n"}`).Want(0, "Staged, not applied")
	p.WantFile("a.txt", text)
	p.Write(harness.Files{"a.txt": strings.Replace(text, "4", "mine", 1)})

	p.Tenon("apply").Want(1, "tenon review")
	p.TenonWithInput("y\nn\nwhat?\ns\nt\n", "review").Want(0, "(3/4)", "-mine\n+four", "2 hunks still pending")
	p.WantFile("a.txt", "one\n-\n2\n-\n3\n-\nmine\n")
	p.TenonWithInput("", "review").Want(0, "2 hunks still pending")
	p.TenonWithInput("a\n", "review").Want(0)
	p.WantFile("a.txt", "one\n-\n2\n-\nthree\n-\nfour\n")
}

func TestWithSeveralChangesetsACommandAsksWhich(t *testing.T) {
	p, _ := projectToFix(t)
	for _, name := range []string{"b.txt", "c.txt"} {
		p.Tenon("tool", "write_file", fmt.Sprintf(`{"path": %q, "content": "new\n"}`, name)).Want(0)
	}
	id := regexp.MustCompile(`tenon apply (\S+).*c\.txt`).FindStringSubmatch(p.Tenon("apply").Want(1, "name one").Stderr)[1]
	p.Tenon("changes", id).Want(0, "+++ b/c.txt")
	p.Tenon("view", "c.txt", "--changeset", id).Want(0, "1: new")
	p.Tenon("apply", id).Want(0)
	p.WantFile("c.txt", "new\n")
}

func TestGrepViewAndOutline(t *testing.T) {
	t.Parallel()
	p := harness.NewProject(t, harness.Files{"a.py": "# total\ndef total():\n    return 0\n"})
	p.Tenon("outline", "a.py").Want(0, "total")
	p.Tenon("view", "a.py", "--start-line", "3").Want(0, "3:     return 0")
	var result struct {
		Data struct{ Matches []struct{ Line int } }
	}
	run := p.Tenon("grep", "-i", "TOTAL", "--role", "definition", "--json").Want(0)
	if err := json.Unmarshal([]byte(run.Stdout), &result); err != nil || len(result.Data.Matches) != 1 || result.Data.Matches[0].Line != 2 {
		t.Errorf("%v: %s", err, run.Stdout)
	}
}

func TestInitWritesSettingsThatDoctorAccepts(t *testing.T) {
	p, _ := projectToFix(t)
	config := p.Home + "/.config/tenon/config.toml"
	p.Write(harness.Files{".tenon/commands/tidy.md": "Tidy $ARGUMENTS.\n"})
	p.Tenon("doctor").Want(0, "tenon init", ".tenon.toml", "/tidy", "• grep good a.txt")
	p.Write(harness.Files{".tenon.toml": ""})
	p.Tenon("doctor").Want(0, "No test command")
	p.Write(harness.Files{"go.mod": "module example.com/a\n"})
	p.Tenon("doctor").Want(0, "• go test ./...")

	refusing := agenttest.New(t, agenttest.Refuse(401, "Incorrect API key"))
	p.Tenon(append([]string{"init"}, modelFlags(refusing)...)...).Want(0, config)
	p.Tenon("init").Want(1, "left as it is")
	p.Tenon("doctor").Want(1, "Incorrect API key", "scripted")

	if err := os.WriteFile(config, []byte("[shell]\nalow = [\"ls\"]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	p.Tenon("doctor").Want(1, "shell.alow", "shell.allow")
}

func TestDemoWithAPlanAndWithAModel(t *testing.T) {
	t.Parallel()
	p := harness.NewProject(t, nil)
	p.ShareGoCaches()
	p.Tenon("demo").Want(0, "add up to $99.99", "No model was used", "byte for byte", "shares[i]++", "Tests passed")

	model := agenttest.New(t, agenttest.Call("str_replace", agenttest.Args{
		"path": "bill.go", "old_str": "\treturn shares\n", "new_str": "\tshares[0] += total % Cents(people)\n\treturn shares\n",
	}), agenttest.Say("The remainder was dropped."))
	run := p.Tenon(append([]string{"demo"}, modelFlags(model)...)...).Want(0, "The remainder was dropped.", "Tests passed")
	if strings.Contains(run.Stdout, "No model") {
		t.Errorf("the demo denies its model:\n%s", run.Stdout)
	}
}

func TestEachResultComesUnderItsOwnCall(t *testing.T) {
	p, _ := projectToFix(t)
	both := agenttest.Call("view", agenttest.Args{"path": "a.txt"})
	both.Calls = append(both.Calls, agenttest.Call("list_dir", agenttest.Args{"path": "."}).Calls...)
	model := agenttest.New(t, both, agenttest.Say("Done."))
	p.Tenon(append([]string{"task", "Look"}, modelFlags(model)...)...).Want(0, "1: bad\n> list_dir .\n")
}

func TestAPlanInProseIsShownOnce(t *testing.T) {
	p, _ := projectToFix(t)
	model := agenttest.New(t, agenttest.Say("1. Mend it."))
	run := p.Tenon(append([]string{"task", "--mode", "plan", "Fix it"}, modelFlags(model)...)...).Want(1, "declined")
	if strings.Count(run.Stderr, "1. Mend it.") != 1 {
		t.Errorf("the plan is not there exactly once:\n%s", run.Stderr)
	}
}
