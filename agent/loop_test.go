package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tenon/agent"
	"tenon/agent/agenttest"
	"tenon/workspace"
)

// replace edits a.txt.
func replace(oldText, newText string) reply {
	return call("str_replace", args{"path": "a.txt", "old_str": oldText, "new_str": newText})
}

func TestMistakesComeBackAsResults(t *testing.T) {
	forEachProvider(t, func(t *testing.T, provider string) {
		odd := reply{Calls: []agenttest.ToolCall{{Name: "no such.tool", Arguments: "{}"}, {Name: "list_dir", Arguments: "{not json"}, {Name: "view", Arguments: "[1]"}}}
		s := newServer(t, files{"a.txt": "one\n"}, odd, view("a.txt"), say("Done."))
		s.use(provider)
		s.complete()
		equal(t, s.outcomes(), "invalid_argument invalid_argument invalid_argument ok")
		contains(t, s.model.Saw(1), "There is no tool named", "not valid JSON")
	})
}

func TestACallThatWasCutOffIsNeverRun(t *testing.T) {
	forEachProvider(t, func(t *testing.T, provider string) {
		cut := together(write("whole.txt", "x\n"), write("half.txt", "valid JSON, but only half of the fi"))
		cut.Finish = map[string]string{"openai": "length", "responses": "max_output_tokens", "anthropic": "max_tokens"}[provider]
		s := newServer(t, nil, cut, say("Sorry."))
		s.use(provider)
		equal(t, s.staged(s.complete()), "whole.txt")
		contains(t, s.model.Saw(1), "cut off")
	})
}

func TestCallsThatKeepBeingCutOffEndTheTurn(t *testing.T) {
	cut := func(n int) reply {
		return reply{Calls: write("big.txt", strings.Repeat("x", n)).Calls, Finish: "length"}
	}
	s := newServer(t, nil, cut(1), cut(2), write("a.txt", "x"), cut(3), view("a.txt"), cut(4), cut(5), say("Unreached."))
	s.start(agent.Request{})
	s.ends(1, agent.Limit, "model.maxOutputTokens")
	equal(t, len(s.model.Requests()), 7)
}

func TestWordsThatAreCutOffGoOnTwice(t *testing.T) {
	s := newServer(t, nil, slices.Repeat([]reply{{Text: "And then", Finish: "length"}}, 3)...)
	s.start(agent.Request{})
	s.ends(1, agent.Limit, "model.maxOutputTokens")
	equal(t, len(s.heard(agent.EventNotice)), 2)
}

func TestACallWrittenAsTextIsRun(t *testing.T) {
	s := newServer(t, files{"a.txt": "alpha\n"}, say(`I'll look.`+"\n"+`<tool_call>{"name": "view", "arguments": {"path": "a.txt"}}</tool_call>`), say("Done."))
	s.complete()
	contains(t, s.model.Saw(1), "1: alpha")
	lacks(t, s.model.Saw(1), "<tool_call>")
}

func TestAnEmptyOrRefusedReplyLeavesAHistoryThatProvidersAccept(t *testing.T) {
	forEachProvider(t, func(t *testing.T, provider string) {
		refusal := write("a.txt", "x\n")
		refusal.Finish = map[string]string{"openai": "content_filter", "responses": "content_filter", "anthropic": "refusal"}[provider]
		s := newServer(t, nil, say(" "), refusal, say("Done."))
		s.use(provider)
		task := s.complete("without a word")
		must(t, s.Send(task.ID, "Again"))
		s.ends(2, agent.Failed, "declined")
		s.followUp(task, "Once more")
		equal(t, s.staged(task), "")
	})
}

func TestCallsOfOneReplyTakeEffectInOrder(t *testing.T) {
	s := newServer(t, files{"a.txt": "first\n", "b.txt": "other\n"},
		together(view("a.txt"), view("b.txt"), replace("first", "second"), view("a.txt")), say("Done."))
	s.complete()
	saw := s.model.Saw(1)
	if at := []int{strings.Index(saw, "1: first"), strings.Index(saw, "1: other"), strings.LastIndex(saw, "1: second")}; at[0] < 0 || !slices.IsSorted(at) {
		t.Fatalf("the results are out of order:\n%s", saw)
	}
	var order []string
	for _, e := range s.events {
		if e.CallID != "" {
			order = append(order, string(e.Type))
		}
	}
	equal(t, strings.Join(order[:5], " "), "toolCall toolCall toolResult toolResult toolCall")
}

func TestAFileIsReadBeforeItIsOverwritten(t *testing.T) {
	rewrite := write("a.txt", "new\n")
	s := newServer(t, files{"a.txt": "old\n"}, rewrite, together(view("a.txt"), rewrite), view("a.txt"), rewrite, say("Done."))
	equal(t, s.proposed(s.complete(), "a.txt"), "new\n")
	equal(t, s.outcomes(), "stale ok stale ok ok")
}

func TestTheStepLimit(t *testing.T) {
	s := newServer(t, nil, view("a"), view("b"), say("Done."))
	s.configure(func(settings *agent.Settings) { settings.MaxSteps = 2 })
	task := s.start(agent.Request{})
	s.ends(1, agent.Limit, "task.maxSteps")
	s.followUp(task, "Go on")
}

func TestAStuckModelIsWarnedAndThenStopped(t *testing.T) {
	for name, cycle := range map[string][]reply{
		"one call":        {view("missing.txt")},
		"two in turn":     {view("a.txt"), call("list_dir", nil)},
		"edit and revert": {replace("up", "down"), replace("down", "up")},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, files{"a.txt": "up\n"}, slices.Repeat(cycle, 10)...)
			s.start(agent.Request{})
			s.ends(1, agent.Limit, "stuck")
			contains(t, s.model.Saw(-1), "Do something different")
		})
	}
}

func TestRepeatingACallBetweenEditsIsNoLoop(t *testing.T) {
	s := newServer(t, files{"a.txt": "v0\n"})
	for n := range 10 {
		s.model.Then(replace(fmt.Sprint("v", n), fmt.Sprint("v", n+1)), view("missing.txt"))
	}
	s.model.Then(say("Done."))
	s.complete()
	lacks(t, s.model.Saw(-1), "Do something different")
}

func TestAskModeStagesNothing(t *testing.T) {
	s := newServer(t, nil, write("x.txt", "x"), bash("touch y.txt"), call("bash", args{"command": "touch z.txt", "live": true}), say("No."))
	s.testWith("false")
	task := s.start(agent.Request{Mode: agent.ModeAsk})
	equal(t, s.ends(1, agent.Completed).Message, "")
	equal(t, s.outcomes(), "denied ok denied")
	equal(t, s.staged(task), "")
	lacks(t, s.model.Requests()[0].Body, `"name":"write_file"`)
}

func TestTestedByDefault(t *testing.T) {
	const check = "grep good a.txt || { echo no good here; exit 1; }"
	good, bad, done := write("a.txt", "good\n"), write("a.txt", "bad\n"), say("Done.")
	for name, c := range map[string]struct {
		check   string
		script  []reply
		tested  workspace.Tested
		message string
		checks  int
	}{
		"passes":                 {check, []reply{good, done}, workspace.TestsPassed, "Tests passed", 1},
		"is fixed":               {check, []reply{bad, done, good, done}, workspace.TestsPassed, "Tests passed", 2},
		"goes back only twice":   {check, []reply{bad, done, write("b", "b"), done, write("c", "c"), done}, workspace.TestsFailed, "Tests failed", 3},
		"the model gives up":     {check, []reply{bad, done, done}, workspace.TestsFailed, "Tests failed", 1},
		"the model has run it":   {"grep good a.txt", []reply{good, bash("grep good a.txt"), done}, workspace.TestsPassed, "Tests passed", 1},
		"the model's run is old": {"grep good a.txt", []reply{good, bash("grep good a.txt"), write("b", "b"), done}, workspace.TestsPassed, "Tests passed", 2},
		"there is no command":    {"", []reply{good, done}, workspace.Untested, "not tested: there is no test command", 0},
		"policy denies it":       {"forbidden", []reply{good, done}, workspace.Untested, "not tested: running `forbidden` was denied", 0},
		"nothing is staged":      {check, []reply{done}, workspace.Untested, "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, nil, c.script...)
			s.testWith(c.check)
			checks, _ := s.changeset(s.complete(c.message)).Checks(t.Context())
			equal(t, len(checks), c.checks)
			equal(t, s.heard(agent.EventDone)[0].Tested, string(c.tested))
			equal(t, len(s.model.Requests()), len(c.script))
			equal(t, strings.ReplaceAll(s.joined(agent.EventText), "Done.", ""), "")
			if c.script[0].Calls != nil && c.script[0].Calls[0] == bad.Calls[0] {
				contains(t, s.model.Saw(2), "no good here\n")
			}
		})
	}
}

func TestMalformedRequestsAreRefused(t *testing.T) {
	s := newServer(t, nil)
	for phrase, request := range map[string]agent.Request{
		"prompt is empty":   {Prompt: " \n"},
		"larger than":       {Prompt: strings.Repeat("x", 2<<20)},
		"not both":          {Prompt: "x", Plan: steps(view("a"))},
		`mode is "fast"`:    {Prompt: "x", Mode: "fast"},
		"no steps":          {Plan: []agent.Step{}},
		`has no "tool"`:     {Plan: []agent.Step{{}}},
		"not a JSON object": {Plan: []agent.Step{{Tool: "view", Arguments: []byte("3")}}},
	} {
		_, err := s.Start(request)
		refused(t, err, phrase)
		equal(t, workspace.KindOf(err), workspace.InvalidArgument)
	}
	equal(t, len(s.List()), 0)
}

func TestAWholeCallInTextIsRunThoughTheWordsAfterItAreCutOff(t *testing.T) {
	const whole = `<tool_call>{"name": "list_dir", "arguments": {}}</tool_call>`
	s := newServer(t, nil, reply{Text: whole + " The result will be", Finish: "length"},
		reply{Text: whole + `<tool_call><function=list_dir>`, Finish: "length"}, say("Done."))
	s.complete()
	equal(t, s.outcomes(), "ok ok invalid_argument")
}

func TestARefusalComesWithTheProvidersExplanation(t *testing.T) {
	s := newServer(t, nil, reply{Raw: "event: message_delta\ndata: " +
		`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":"Out of bounds."}}}` + "\n\n"})
	s.use("anthropic")
	s.start(agent.Request{})
	s.ends(1, agent.Failed, "declined", "Out of bounds.")
}
