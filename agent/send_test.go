package agent_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/agent"
	"tenon/agent/agenttest"
	"tenon/workspace"
)

// held is a reply that stalls until release is called.
func held(r reply) (_ reply, release func()) {
	hold := make(chan struct{})
	r.Text, r.Hold = "Let me think about this for a good long while.", hold
	return r, func() { close(hold) }
}

func (s *server) send(task agent.Summary, request agent.Request) string {
	s.t.Helper()
	id, err := s.SendRequest(task.ID, request)
	must(s.t, err)
	return id
}

func TestAModeAndAModelStayWithTheTask(t *testing.T) {
	s := newServer(t, files{"a.txt": "one\n"}, reply{Text: "It is wrong.", Reasoning: "Hm."}, replace("one", "two"), say("Done."), say("Yes."))
	s.use("anthropic")
	task := s.start(agent.Request{Mode: agent.ModeAsk})
	s.ends(1, agent.Completed)
	s.send(task, agent.Request{Prompt: "Fix it", Mode: agent.ModeEdit})
	s.ends(2, agent.Completed)
	equal(t, s.staged(task), "a.txt")
	contains(t, s.model.Saw(1), "you can now edit")
	lacks(t, s.model.Saw(1), "c2lnbmVk") // it was signed with the other mode's prompt and tools

	s.send(task, agent.Request{Prompt: "Sure?", Model: "larger"})
	s.ends(3, agent.Completed)
	s.stop()
	s = s.another()
	s.model.Then(say("Done."))
	s.followUp(task, "Thanks")
	contains(t, s.model.Requests()[4].Body, `"model":"larger"`, `"name":"write_file"`)
	equal(t, fmt.Sprint(s.List()[0].Mode, " ", s.List()[0].Model, " ", s.heard(agent.EventPrompt)[0].Model), "edit larger larger")
}

func TestAWaitingPromptIsAnnouncedAndCanBeWithdrawn(t *testing.T) {
	first, release := held(view("a.txt"))
	s := newServer(t, files{"a.txt": "one\n"}, first, write("b.txt", "x"), say("Done."))
	task := s.start(agent.Request{})
	s.await(agent.EventText, 1)
	regretted := s.send(task, agent.Request{Prompt: "Try a quince", Model: "other"})
	kept := s.send(task, agent.Request{Prompt: "Only look", Mode: agent.ModeAsk})
	equal(t, s.await(agent.EventWaiting, 2).PromptID, kept)
	must(t, s.Withdraw(task.ID, regretted))
	equal(t, s.await(agent.EventWithdrawn, 1).PromptID, regretted)
	release()
	s.ends(1, agent.Completed)

	equal(t, s.await(agent.EventPrompt, 2).PromptID, kept)
	lacks(t, s.model.Requests()[1].Body, "quince", `"model":"other"`)
	equal(t, s.outcomes(), "ok denied")
	for _, id := range []string{kept, regretted, ""} {
		equal(t, workspace.KindOf(s.Withdraw(task.ID, id)), workspace.Stale)
	}
}

func TestAPromptLeftWaitingByACancelCanStillBeWithdrawn(t *testing.T) {
	s := newServer(t, nil, stall(), say("Done."))
	task := s.start(agent.Request{})
	s.await(agent.EventText, 1)
	id := s.send(task, agent.Request{Prompt: "Try a quince"})
	must(t, s.Cancel(task.ID))
	s.ends(1, agent.Cancelled)
	must(t, s.Withdraw(task.ID, id))
	s.await(agent.EventWithdrawn, 1)
	s.followUp(task, "Go on")
	lacks(t, s.model.Saw(-1), "quince")
	equal(t, s.List()[0].Turns, 2)
}

func TestAgentsShareTasksButNotKeys(t *testing.T) {
	s := newServer(t, nil, stall(), say("Done."))
	registry, idle := new(agent.Registry), make(chan string, 2)
	attach := func(key string) *agent.Agent {
		a := agent.New(s.workspace, s.tools, agent.Options{
			Registry: registry, Settings: s.settings, Environ: []string{"OPENAI_API_KEY=" + key},
			OnEvent: s.hear, OnIdle: func(changesetID string) { idle <- changesetID },
		})
		t.Cleanup(a.Close)
		return a
	}
	editor, terminal := attach("key-of-the-editor-1"), attach("key-of-the-terminal-2")
	task, err := editor.Start(agent.Request{Prompt: "Begin"})
	must(t, err)
	s.await(agent.EventText, 1)
	must(t, terminal.Send(task.ID, "Go on"))
	equal(t, fmt.Sprint(editor.Runs(task.ID), terminal.Runs(task.ID), terminal.TaskOf(task.ChangesetID) == task.ID), "true false true")

	editor.Close()
	s.ends(1, agent.Cancelled)
	s.ends(2, agent.Completed)
	equal(t, <-idle, task.ChangesetID)
	equal(t, len(idle), 0)
	for i, key := range []string{"key-of-the-editor-1", "key-of-the-terminal-2"} {
		equal(t, s.model.Requests()[i].Header.Get("Authorization"), "Bearer "+key)
	}
}

func TestCostAndFillAddUpAcrossTurnsAndRewinds(t *testing.T) {
	const start = `{"type":"message_start","message":{"usage":{"input_tokens":1000,"cache_read_input_tokens":%d,"cache_creation_input_tokens":2000}}}`
	answer := func(cached int) reply {
		return reply{Raw: "event: message_start\ndata: " + fmt.Sprintf(start, cached) + "\n\nevent: message_delta\ndata: " +
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":100}}` + "\n\n"}
	}
	s := newServer(t, nil, answer(0), answer(10_000))
	s.use("anthropic")
	s.configure(func(settings *agent.Settings) { settings.Model = "claude-haiku-4-5" })
	task := s.complete()
	s.followUp(task, "Go on")
	// For a million tokens: $1 in, $1.25 to write the cache, $0.10 to read it, and $5 out.
	second := s.heard(agent.EventUsage)[1]
	equal(t, math.Round(second.Cost*1e6), 1000+2500+1000+500)
	equal(t, math.Round(second.Total.Cost*1e6), 4000+5000)
	equal(t, fmt.Sprint(second.Total.ContextTokens, second.Total.Window), "13100 200000")

	must(t, s.Rewind(task.ID, 1))
	want := *second.Total
	want.ContextTokens = 3100
	equal(t, *s.List()[0].Usage, want)
}

func TestCallsAreDescribedInPlainWords(t *testing.T) {
	s := newServer(t, files{"a.txt": "one\ntwo\n"},
		together(view("./a.txt"), call("grep", args{"pattern": "o"})), replace("one", "1\n1"), replace("absent", "x"),
		bash("echo out; exit 3\n# more"), call("list_dir", nil), say("Done."))
	s.complete()
	var got []string
	for i, e := range s.heard(agent.EventToolCall) {
		result := s.heard(agent.EventToolResult)[i]
		got = append(got, strings.Join([]string{e.Title, strings.Join(e.Paths, " "), result.Title, result.Summary}, "|"))
		lacks(t, result.Detail, "anchor", "shadow", "old_str")
	}
	equal(t, strings.Join(got, "\n"), `Read a.txt|a.txt||2 lines
Searched for “o”|||2 matches
Edited a.txt|a.txt||+2 -1
Edited a.txt|a.txt|Couldn't edit a.txt|
Ran echo out; exit 3…|||exit 3
Listed the project|||1 entry`)
	equal(t, s.heard(agent.EventToolResult)[4].Detail, "out")
	lacks(t, s.model.Saw(2), "+1\n")
}

func TestAFailureThatASettingCanFixSaysWhich(t *testing.T) {
	s := newServer(t, nil, agenttest.Refuse(401, "No."), agenttest.Refuse(404, "No such model."))
	task := s.start(agent.Request{})
	equal(t, s.ends(1, agent.Failed).Fix, "key")
	must(t, s.Send(task.ID, "Again"))
	done := s.ends(2, agent.Failed, "No such model")
	equal(t, done.Fix, "model")
	equal(t, strings.HasSuffix(done.Message, "(HTTP 404). "+done.Advice), true)

	s.Configure(agent.Settings{Provider: "anthropic"})
	fix, _ := agent.Remedy(s.Send(task.ID, "Again"))
	equal(t, fix, "key")
}

// The scripted model fails the test if it gets a history that a provider would refuse.
func TestATornLineCostsOnlyThatLine(t *testing.T) {
	s := newServer(t, files{"a.txt": "one\n"}, together(view("a.txt"), view("b.txt")), say("One."), say("Two."))
	s.use("anthropic")
	task := s.complete()
	s.followUp(task, "More")
	folder := filepath.Join(s.workspace.StateDir(), "tasks", task.ID)
	log, err := os.ReadFile(filepath.Join(folder, "log.jsonl"))
	must(t, err)
	header, err := os.ReadFile(filepath.Join(folder, "task.json"))
	must(t, err)
	n := 0
	for line := range bytes.Lines(log) {
		n++
		lines := bytes.SplitAfter(log, []byte("\n"))
		lines[n-1] = append(bytes.Clone(line[:len(line)/2]), '\n')
		must(t, os.WriteFile(filepath.Join(folder, "log.jsonl"), bytes.Join(lines, nil), 0o600))
		must(t, os.WriteFile(filepath.Join(folder, "task.json"), header, 0o600))
		s.forgetEvents()
		s.model.Then(say("Done."))
		s.followUp(task, fmt.Sprint("Prompt ", n))
		contains(t, s.model.Saw(-1), fmt.Sprint("Prompt ", n))
		contains(t, s.joined(agent.EventNotice), "without 1 line")
		equal(t, s.List()[0].Turns, 3)
	}
}

func TestARunningTaskOutlivesItsFolder(t *testing.T) {
	first, release := held(reply{})
	s := newServer(t, nil, first, say("Done."))
	task := s.start(agent.Request{Prompt: "Remember the quince"})
	s.await(agent.EventText, 1)
	must(t, os.RemoveAll(filepath.Join(s.workspace.StateDir(), "tasks")))
	release()
	s.ends(1, agent.Completed)
	s.followUp(task, "Go on")
	contains(t, s.model.Saw(1), "quince")
}
