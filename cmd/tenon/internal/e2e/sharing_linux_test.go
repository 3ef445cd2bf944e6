package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

// useModel has the project's config file name the model, as the terminal needs.
func useModel(p *harness.Project, model *agenttest.Model, check string) {
	p.Write(harness.Files{p.Home + "/.config/tenon/config.toml": fmt.Sprintf(
		"model = { provider = 'openai', name = 'scripted', baseUrl = %q }\ntask.check = %q\nshell.allow = ['grep']\n",
		model.BaseURL("openai"), check)})
}

// isRunning is false for a zombie too, which a container's first process may never reap.
func isRunning(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func awaitExit(t *testing.T, pid int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); isRunning(pid); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("process %d is still running", pid)
		}
	}
}

func TestNeovimAndTheTerminalWorkOnOneProject(t *testing.T) {
	const saved, typed = "def total(prices):\n    return sum(prices[1:])\n", "# typed, not saved\n"
	p := harness.NewProject(t, harness.Files{"price.py": saved, "notes.txt": "draft\n"})
	edit := func(path, oldText, newText string) agenttest.Reply {
		return agenttest.Call("str_replace", agenttest.Args{"path": path, "old_str": oldText, "new_str": newText})
	}
	useModel(p, agenttest.New(t,
		edit("price.py", "[1:]", ""), agenttest.Say("Fixed."), edit("notes.txt", "draft", "final"), agenttest.Say("Done."),
	), "grep -q typed price.py")
	script, _ := filepath.Abs("testdata/beside_terminal.lua")
	plugin, _ := filepath.Abs("../../../../editors/nvim")
	var stderr strings.Builder
	nvim := p.Command("nvim", "--clean", "--headless", "--cmd", "set rtp^="+plugin, "-l", script, harness.Binary)
	nvim.Stderr = &stderr
	output, err := nvim.Output()
	var got struct {
		Price, Notes string
		PID          int
	}
	if err != nil || json.Unmarshal(output, &got) != nil {
		t.Fatalf("%v\n%s\n%s", err, output, &stderr)
	}
	if got.Price != typed+strings.Replace(saved, "[1:]", "", 1) || got.Notes != "final\n" {
		t.Errorf("the buffers hold %+v", got)
	}
	p.WantFile("price.py", saved)
	p.WantFile("notes.txt", "final\n")
	awaitExit(t, got.PID)
}

func TestAClientsTasksAndJobsEndWithItAndNoOthersDo(t *testing.T) {
	p := harness.NewProject(t, harness.Files{"a.txt": "one\n"})
	hold := make(chan struct{})
	defer close(hold)
	model := agenttest.New(t,
		agenttest.Call("str_replace", agenttest.Args{"path": "a.txt", "old_str": "one", "new_str": "two"}),
		agenttest.Reply{Text: "Thinking.", Hold: hold})
	leaving, staying := p.Start(model.Settings("openai")), p.Start(nil)
	server, jobs := staying.PID(), map[*harness.Editor]int{}
	for i, editor := range []*harness.Editor{leaving, staying} {
		file := filepath.Join(p.Scratch, fmt.Sprint("job", i))
		editor.OK(editor.Tool("", "bash", harness.Object{"command": "echo $$ >" + file + "; exec sleep 600", "live": true, "background": true}))
		for pid := 0; jobs[editor] == 0; time.Sleep(5 * time.Millisecond) {
			text, _ := os.ReadFile(file)
			_, _ = fmt.Sscanln(string(text), &pid)
			jobs[editor] = pid
		}
	}
	task := leaving.StartTask(harness.Object{"prompt": "Count on"})
	staying.Await(task, "text", 1)
	if len(leaving.Asked()) != 1 || len(staying.Asked()) != 1 {
		t.Errorf("each should have got its own question: %+v and %+v", leaving.Asked(), staying.Asked())
	}

	leaving.KillClient()
	if listed := p.Tenon("tasks").Want(0).Stdout; strings.Contains(listed, "running") || isRunning(jobs[leaving]) {
		t.Errorf("an attach came before the end of the departed client's work:\n%s", listed)
	}
	if done := staying.Await(task, "done", 1); done.Status != "cancelled" || !isRunning(jobs[staying]) {
		t.Errorf("the task is %s, and the other client's job runs: %v", done.Status, isRunning(jobs[staying]))
	}
	staying.OK(staying.Act("apply", task.TaskID, nil))
	p.WantFile("a.txt", "two\n")

	staying.Close()
	if left, _ := filepath.Glob(p.Home + "/.local/state/tenon/servers/*.json"); len(left) > 0 || isRunning(jobs[staying]) {
		t.Errorf("the last client exited before its job or the server's record had gone: %q", left)
	}
	awaitExit(t, server)
}

func TestClientsKeepTheirOwnKeysAndSettingsFiles(t *testing.T) {
	p := harness.NewProject(t, nil)
	model := agenttest.New(t)
	base, editors := p.Env, map[string]*harness.Editor{}
	for _, side := range []string{"left", "right"} {
		config := filepath.Join(p.Home, side)
		p.Write(harness.Files{config + "/tenon/config.toml": fmt.Sprintf(
			"model = { provider = 'openai', name = %q, baseUrl = %q, apiKeyEnv = 'SIDE_KEY' }", side, model.BaseURL("openai"))})
		p.Env = append(base[:len(base):len(base)], "XDG_CONFIG_HOME="+config, "SIDE_KEY=key-of-"+side)
		editors[side] = p.Start(nil)
	}
	for side, editor := range editors {
		var request agenttest.Request
		model.Then(agenttest.Reply{Func: func(r agenttest.Request) agenttest.Reply {
			request = r
			return agenttest.Say("Hello.")
		}})
		editor.Await(editor.StartTask(harness.Object{"prompt": "Hello"}), "done", 1)
		if key := request.Header.Get("Authorization"); key != "Bearer key-of-"+side || !strings.Contains(request.Body, `"`+side+`"`) {
			t.Errorf("the %s editor sent %q with %.100s", side, key, request.Body)
		}
	}
	server := editors["left"].PID()
	if editors["right"].PID() != server || strings.Contains(p.Read(fmt.Sprintf("/proc/%d/environ", server)), "key-of-") {
		t.Error("there should be one server, with no key in its own environment")
	}
}

func TestACrashEndsEveryClientAndLosesNothing(t *testing.T) {
	p := harness.NewProject(t, harness.Files{"a.txt": "one\n"})
	first, second := p.Start(nil), p.Start(nil)
	changeset := first.Replace("", "a.txt", "one", "two")
	first.Kill()
	if log := second.Close(); !strings.Contains(log, "staged work is kept") {
		t.Errorf("the other client said %q", log)
	}
	next := p.Start(nil)
	next.OK(next.Act("apply", changeset, nil))
	p.WantFile("a.txt", "two\n")
}

func TestAServerThatDoesNotAnswerOrIsAnotherBuildLeavesAClientItsOwn(t *testing.T) {
	t.Parallel()
	p := harness.NewProject(t, harness.Files{"a.txt": "one\n"})
	editor := p.Start(nil)
	changeset, server := editor.Replace("", "a.txt", "one", "two"), editor.PID()
	other := filepath.Join(p.Scratch, "other-build")
	if err := os.WriteFile(other, []byte(p.Read(harness.Binary)+"\x00"), 0o755); err != nil {
		t.Fatal(err)
	}
	if output, _ := p.Command(other, "apply", changeset).CombinedOutput(); !strings.Contains(string(output), "another") {
		t.Errorf("another build said %s", output)
	}

	if err := syscall.Kill(server, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	defer syscall.Kill(server, syscall.SIGCONT) //nolint:errcheck // the editor's clean-up reports a server that hangs
	p.Tenon("view", "a.txt").Want(0, "one")
}

func TestAConfinedCommandCannotReadTheSecret(t *testing.T) {
	for _, shadow := range []string{"overlay", "copy"} {
		t.Run(shadow, func(t *testing.T) {
			p := walledProject(t, harness.Files{"a.txt": "visible\n"})
			editor := p.Start(harness.Object{"shell": harness.Object{"shadow": shadow}})
			records, _ := filepath.Glob(p.Home + "/.local/state/tenon/servers/*.json")
			if len(records) != 1 || !strings.Contains(p.Read(records[0]), "clientSecret") {
				t.Fatalf("the records are %q", records)
			}
			command := "cat a.txt " + records[0]
			if text := editor.Tool("", "bash", harness.Object{"command": command}).Text; !strings.Contains(text, "visible") || strings.Contains(text, "clientSecret") {
				t.Errorf("the command printed:\n%s", text)
			}
		})
	}
}
