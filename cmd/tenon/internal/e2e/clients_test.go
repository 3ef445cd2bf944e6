package e2e

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

func TestNeovimsOwnClientKeepsTheTypingAndUndoesTheFixInOneStep(t *testing.T) {
	const saved, typed = "def total(prices):\n    return sum(prices[1:])\n", "# 🙂 typed, not saved\n"
	p := harness.NewProject(t, harness.Files{"price.py": saved})
	model := agenttest.New(t,
		agenttest.Call("view", agenttest.Args{"path": "price.py"}),
		agenttest.Call("str_replace", agenttest.Args{"path": "price.py", "old_str": "[1:]", "new_str": ""}),
		agenttest.Say("The first price was skipped."))
	settings := model.Settings("anthropic")
	settings["task"] = harness.Object{"check": "grep -q typed price.py && grep -q 'sum(prices)' price.py"}
	settings["shell"] = harness.Object{"allow": []string{"grep"}}
	encoded, _ := json.Marshal(settings)
	script, _ := filepath.Abs("testdata/builtin_client.lua")

	var stderr strings.Builder
	nvim := p.Command("nvim", "--clean", "--headless", "-l", script, harness.Binary, string(encoded))
	nvim.Stderr = &stderr
	output, err := nvim.Output()
	var got struct{ Tested, Accepted, Undone string }
	if err != nil || json.Unmarshal(output, &got) != nil {
		t.Fatalf("%v\n%s\n%s", err, output, &stderr)
	}
	if got.Tested != "passed" || got.Accepted != typed+strings.Replace(saved, "[1:]", "", 1) || got.Undone != typed+saved {
		t.Errorf("got %+v", got)
	}
	if !strings.Contains(model.Saw(1), typed) || p.Read("price.py") != saved {
		t.Error("the model should have seen the typing, and the disk should be untouched")
	}
}

func TestTheManualsExampleClientWorks(t *testing.T) {
	client := filepath.Join(t.TempDir(), "client")
	if output, err := exec.Command("go", "build", "-o", client, "../../../../docs/examples/client.go").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	p := harness.NewProject(t, harness.Files{"a.txt": "one\n"})
	if output := p.Run(client, harness.Binary, ".", "a.txt", "one", "two"); !strings.Contains(output, "-one\n+two\n") || p.Read("a.txt") != "two\n" {
		t.Errorf("the file holds %q after:\n%s", p.Read("a.txt"), output)
	}
}
