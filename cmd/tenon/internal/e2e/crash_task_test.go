package e2e

import (
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

func TestATaskGoesOnAfterItsServerIsKilledInACall(t *testing.T) {
	t.Parallel()
	model := agenttest.New(t,
		agenttest.Call("write_file", agenttest.Args{"path": "a.txt", "content": "x\n"}),
		agenttest.Call("bash", agenttest.Args{"command": "echo up; sleep 600"}),
		agenttest.Say("Done."))
	p := harness.NewProject(t, nil)
	editor := p.Start(model.Settings("openai"))
	task := editor.StartTask(harness.Object{"prompt": "Remember the word quince"})
	editor.Await(task, "toolOutput", 1)
	editor.Kill()

	editor = p.Start(model.Settings("anthropic"))
	var crashed struct{ Status string }
	editor.Call("tenon/task/get", harness.Object{"taskId": task.TaskID}, &crashed)
	editor.Call("tenon/task/send", harness.Object{"taskId": task.TaskID, "prompt": "Go on"}, nil)
	if done := editor.Await(task, "done", 1); crashed.Status != "failed" || done.Status != "completed" {
		t.Fatalf("the task was %s, and then %s: %s", crashed.Status, done.Status, done.Message)
	}
	if saw := model.Saw(-1); !strings.Contains(saw, "quince") || !strings.Contains(saw, "may or may not have run") {
		t.Errorf("the model saw:\n%s", saw)
	}
	if hunks := editor.Changeset(task.ChangesetID).Hunks(); len(hunks) != 1 {
		t.Errorf("the hunks are %v", hunks)
	}
}
