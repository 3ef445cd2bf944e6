package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
	"tenon/internal/statefile"
)

var releasedBinary = flag.String("released", "", "write "+releasedFixture+" with this binary; a fixture is never rewritten")

// releasedFixture holds a project's files, the state that the first release stored for it, and that release's answers.
// Each changeset has a pending hunk, so that neither it nor its task is ever pruned for age.
const releasedFixture = "testdata/release-1"

const (
	releasedCheck = "python3 -B -m unittest -q"
	releasedLive  = "echo generated >generated.txt"
)

// answer is a request and what the release answered.
type answer struct {
	Method string
	Params harness.Object
	Result any
}

func stateOf(p *harness.Project) string {
	return statefile.ProjectDir(filepath.Join(p.Home, ".local/state/tenon"), p.Root)
}

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	if *releasedBinary != "" {
		writeReleasedFixture(t)
	}
	p := harness.NewProject(t, nil)
	data, err := os.ReadFile(releasedFixture + "/answers.json")
	var answers []answer
	if err := errors.Join(err, json.Unmarshal([]byte(strings.ReplaceAll(string(data), "$ROOT", p.Root)), &answers),
		os.CopyFS(p.Root, os.DirFS(releasedFixture+"/project")), os.CopyFS(stateOf(p), os.DirFS(releasedFixture+"/state"))); err != nil {
		t.Fatal(err)
	}
	model := agenttest.New(t, agenttest.Say("Done."))
	editor := p.Start(model.Settings("anthropic"))
	for _, released := range answers {
		var now any
		editor.Call(released.Method, released.Params, &now)
		if difference := lacks(now, released.Result, released.Method); difference != "" {
			t.Error(difference)
		}
	}

	var listed struct{ Tasks []harness.Task }
	var history struct{ Changesets []struct{ ID string } }
	editor.Call("tenon/task/list", harness.Object{}, &listed)
	editor.Call("tenon/changeset/history", harness.Object{}, &history)
	task, live := listed.Tasks[0], history.Changesets[0].ID
	editor.OK(editor.Act("undo", live, nil))
	editor.OK(editor.Act("undo", task.ChangesetID, nil))
	p.WantFile("generated.txt", "old\n")
	p.WantFile("accepted.txt", "one\n")
	editor.OK(editor.Tool("", "bash", harness.Object{"command": releasedLive, "live": true}))
	if asked := editor.Asked(); len(asked) > 0 {
		t.Errorf("what was allowed always is asked again: %+v", asked)
	}

	editor.Call("tenon/task/rewind", harness.Object{"taskId": task.TaskID, "turn": 1}, nil)
	editor.Call("tenon/task/send", harness.Object{"taskId": task.TaskID, "prompt": "Go on"}, nil)
	editor.Await(task, "done", 1)
	if saw := model.Saw(-1); !strings.Contains(saw, "quince") || strings.Contains(saw, "medlar") {
		t.Errorf("after a rewind to the first turn, the model saw:\n%s", saw)
	}
	editor.OK(editor.Act("apply", task.ChangesetID, nil))
	p.WantFile("calc.py", "def add(a, b):\r\n    return a + b\r\n")
	p.WantFile("docs/new.txt", "moved\n")
	p.WantFile("data.bin", "\x00\xff")
	p.WantFile("accepted.txt", "two\n")
}

// lacks describes the first part of an earlier answer that a later one doesn't have. The later may have more fields.
func lacks(now, earlier any, at string) string {
	switch earlier := earlier.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for key, value := range earlier {
			if difference := lacks(fields[key], value, at+"."+key); difference != "" {
				return difference
			}
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(earlier) {
			return fmt.Sprintf("%s has %d items, and had %d", at, len(items), len(earlier))
		}
		for i, item := range earlier {
			if difference := lacks(items[i], item, fmt.Sprintf("%s[%d]", at, i)); difference != "" {
				return difference
			}
		}
	default:
		if now != earlier {
			return fmt.Sprintf("%s is %#v, and was %#v", at, now, earlier)
		}
	}
	return ""
}

func writeReleasedFixture(t *testing.T) {
	defer func(own string) { harness.Binary = own }(harness.Binary)
	harness.Binary = *releasedBinary
	p := harness.NewProject(t, harness.Files{
		"calc.py":      "def add(a, b):\r\n    return a - b\r\n",
		"test_calc.py": "import unittest, calc\nclass T(unittest.TestCase):\n    def test_add(self): assert calc.add(1, 2) == 3\n",
		"accepted.txt": "one\n", "rejected.txt": "one\n", "old.txt": "moved\n", "gone.txt": "gone\n", "generated.txt": "old\n",
	})
	replace := func(path, before, after string) agenttest.Reply {
		return agenttest.Call("str_replace", agenttest.Args{"path": path, "old_str": before, "new_str": after})
	}
	run := func(command string) agenttest.Reply {
		return agenttest.Call("bash", agenttest.Args{"command": command})
	}
	model := agenttest.New(t,
		replace("accepted.txt", "one", "two"), replace("calc.py", "a - b", "a + b"),
		run(`mkdir docs && mv old.txt docs/new.txt && rm gone.txt && printf '\0\377' >data.bin`), run(releasedCheck), agenttest.Say("Fixed."),
		replace("calc.py", "a + b", "b + a"), replace("rejected.txt", "one", "two"), agenttest.Say("Swapped."))
	editor := p.Start(model.Settings("openai"))
	editor.Decide(func(harness.Approval) string { return "always" })
	task := editor.StartTask(harness.Object{"prompt": "Fix add, and remember the word quince"})
	editor.Await(task, "done", 1)
	editor.OK(editor.Act("apply", task.ChangesetID, harness.Object{"hunkIds": []string{editor.Changeset(task.ChangesetID).Hunks()[0].ID}}))
	editor.Call("tenon/task/send", harness.Object{"taskId": task.TaskID, "prompt": "Swap them, and remember the word medlar"}, nil)
	editor.Await(task, "done", 2)
	hunks := editor.Changeset(task.ChangesetID).Hunks()
	editor.OK(editor.Act("reject", task.ChangesetID, harness.Object{"hunkIds": []string{hunks[len(hunks)-1].ID}}))
	editor.OK(editor.Act("amend", task.ChangesetID, harness.Object{"path": "calc.py", "text": "def add(a, b):\n    return b + a  # mine\n"}))
	live := editor.OK(editor.Tool("", "bash", harness.Object{"command": releasedLive, "live": true})).Changeset.ID
	editor.Replace(live, "rejected.txt", "one", "three")
	editor.OK(editor.Act("verify", task.ChangesetID, nil))
	editor.Close()

	editor = p.Start(nil)
	answers := []answer{
		{Method: "tenon/audit/list"}, {Method: "tenon/changeset/list"}, {Method: "tenon/changeset/history"}, {Method: "tenon/task/list"},
		{Method: "tenon/task/get", Params: harness.Object{"taskId": task.TaskID}},
		{Method: "tenon/changeset/get", Params: harness.Object{"changesetId": task.ChangesetID}},
		{Method: "tenon/changeset/get", Params: harness.Object{"changesetId": live}},
	}
	for i := range answers {
		if answers[i].Params == nil {
			answers[i].Params = harness.Object{}
		}
		editor.Call(answers[i].Method, answers[i].Params, &answers[i].Result)
	}
	editor.Close()
	data, err := json.Marshal(answers)
	for _, remade := range []string{"index", "shadows", "live", "logs"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(stateOf(p), remade)))
	}
	if err := errors.Join(err, os.CopyFS(releasedFixture+"/project", os.DirFS(p.Root)), os.CopyFS(releasedFixture+"/state", os.DirFS(stateOf(p))),
		os.WriteFile(releasedFixture+"/answers.json", []byte(strings.ReplaceAll(string(data), p.Root, "$ROOT")+"\n"), 0o644)); err != nil {
		t.Fatal(err)
	}
}
