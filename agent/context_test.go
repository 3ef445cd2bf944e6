package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tenon/agent"
	"tenon/agent/agenttest"
	"tenon/tools"
)

func TestTheFirstPromptComesWithItsContext(t *testing.T) {
	s := newServer(t, files{"AGENTS.md": "Use tabs.\n", "CLAUDE.md": "Use spaces.\n", "lib/CLAUDE.md": "No globals.\n", "lib/a.txt": "saved\n", ".env": "TOKEN=hush\n"}, say("Done."))
	s.workspace.SetBuffer("lib/a.txt", "first\nthe chosen words\nlast\n", 1)
	s.tools.SetDiagnostics("lib/a.txt", []tools.Diagnostic{{Path: "lib/a.txt", Line: 2, Severity: "error", Message: "undefined: widget"}})
	s.testWith("make check")
	s.start(agent.Request{Context: []agent.Selection{
		{Path: "lib/a.txt", StartLine: 2, EndLine: 2, Text: "chosen"}, {Path: ".env", StartLine: 1, EndLine: 1, Text: "TOKEN=hush"},
	}})
	s.ends(1, agent.Completed)
	contains(t, s.model.Saw(0), "Use tabs.", "No globals.", "2: the chosen words", "undefined: widget", "make check", "lib/", "one file first", "formatter")
	lacks(t, s.model.Saw(0), "Use spaces.", "hush", "3: last")
}

func TestRulesAreToldOnceAndAgainWhenTheyChange(t *testing.T) {
	s := newServer(t, files{"AGENTS.md": "Use tabs.\n", "a/AGENTS.md": "Rule of a.\n", "a/b/x.txt": "x\n", "c/AGENTS.md": "Rule of c.\n"},
		view("a/b/x.txt"), write("a/y.txt", "y\n"), say("Done."), say("Done."))
	task := s.complete()
	lacks(t, s.model.Saw(0), "Rule of a.")
	contains(t, s.model.Saw(1), "Rule of a.\n</project_rules>\nrole\nuser")

	s.save(files{"AGENTS.md": "Use spaces.\n"})
	s.followUp(task, "Go on")
	equal(t, strings.Count(s.model.Saw(-1), "Rule of "), 1)
	contains(t, s.model.Saw(-1), "Use spaces.")
}

func TestTheModelHearsEachDecisionOnce(t *testing.T) {
	s := newServer(t, nil, together(write("a.txt", "a\n"), write("b.txt", "b\n"), write("c.txt", "c\n")), say("Done."), say("I see."), say("Yes."))
	task := s.complete()
	changeset := s.changeset(task)
	staged := changeset.Snapshot(t.Context()).Files
	_, err := changeset.Apply(t.Context(), []string{staged[0].Hunks[0].ID}, nil)
	must(t, err)
	_, err = changeset.Reject([]string{staged[1].Hunks[0].ID})
	must(t, err)
	must(t, changeset.Amend("c.txt", "mine\n"))
	s.followUp(task, "Go on")
	s.followUp(task, "And on")
	contains(t, s.model.Saw(2), "accepted 1 hunk(s) in a.txt", "rejected 1 hunk(s) in b.txt", "rewrote", "+mine")
	equal(t, strings.Count(s.model.Saw(3), "<review>"), 1)
}

func TestALongTaskIsCompactedAndKeepsItsOrders(t *testing.T) {
	const limit = 60_000
	for name, window := range map[string]int{"before the window fills": limit / 4, "after an overflow": 0} {
		t.Run(name, func(t *testing.T) {
			forEachProvider(t, func(t *testing.T, provider string) {
				s := newServer(t, files{"AGENTS.md": "Use tabs.\n", "d/AGENTS.md": "No globals.\n", "d/a.txt": strings.Repeat("a long and tedious line\n", 4000)},
					write("new.txt", "x\n"), say("Ready."))
				s.use(provider)
				s.configure(func(settings *agent.Settings) { settings.ContextTokens = window })
				s.model.Limit(limit)
				for page := range 16 {
					s.model.Then(call("view", args{"path": "d/a.txt", "start_line": page*200 + 1}))
				}
				s.model.Then(say("Done."))
				s.followUp(s.complete(), "Read it all,\n  and never rename Widget")
				contains(t, s.model.Saw(-1), "Use tabs.", "No globals.", "Do the work", "Read it all,\n  and never rename Widget", "Summary of the work", "create new.txt")
				equal(t, s.joined(agent.EventText), "Ready.Done.")
				for _, request := range s.model.Requests() {
					if window > 0 && len(request.Body) > limit*4/5 {
						t.Fatalf("a request of %d bytes nearly filled the window", len(request.Body))
					}
				}
			})
		})
	}
}

func TestAResultLargerThanTheWindowIsCutAndVouchesForNothing(t *testing.T) {
	var long strings.Builder
	for n := range 190 {
		fmt.Fprintln(&long, n, strings.Repeat("word ", 50))
	}
	s := newServer(t, files{"a.txt": long.String()}, view("a.txt"), write("a.txt", "short\n"), say("Done."))
	s.configure(func(settings *agent.Settings) { settings.ContextTokens = 20_000 })
	equal(t, s.staged(s.complete()), "")
	contains(t, s.model.Saw(1), "bytes cut to fit")
}

func TestAnEarlyOverflowCostsNoRule(t *testing.T) {
	rules := strings.Repeat("Use tabs.\n", 2000)
	s := newServer(t, files{"AGENTS.md": rules}, call("list_dir", nil), agenttest.Refuse(400, "prompt is too long"), say("Done."))
	s.complete()
	contains(t, s.model.Saw(-1), rules, agenttest.SummaryText)
}

func TestRulesTooLongForTheWindowAreCutWithANotice(t *testing.T) {
	s := newServer(t, files{"AGENTS.md": strings.Repeat("Use tabs.\n", 2000)}, say("Done."))
	s.model.Props(`{"default_generation_settings": {"n_ctx": 8192}}`)
	s.complete()
	contains(t, s.model.Saw(0), "bytes cut to fit")
	contains(t, s.joined(agent.EventNotice), "AGENTS.md")
}

func TestAPromptThatCanNeverFitFails(t *testing.T) {
	s := newServer(t, nil)
	s.model.Limit(1000)
	s.start(agent.Request{})
	s.ends(1, agent.Failed, "maximum context length", "larger window")
}

func TestViewingFilesAgainAfterASummaryIsNoLoop(t *testing.T) {
	content, views := files{}, []reply{}
	for n := range 8 {
		content[fmt.Sprint(n)], views = "x\n", append(views, view(fmt.Sprint(n)))
	}
	s := newServer(t, content, slices.Concat(views, []reply{agenttest.Refuse(400, "prompt is too long")}, views, []reply{say("Done.")})...)
	s.complete()
	lacks(t, s.model.Saw(-1), "Do something different")
}

func TestAConversationWhoseReasoningIsRefusedIsSummarised(t *testing.T) {
	thought := call("list_dir", nil)
	thought.Reasoning = "Look first."
	stale := agenttest.Refuse(400, "messages.1.content.0: Invalid `signature` in `thinking` block.")
	s := newServer(t, nil, thought, stale, say("Done."), stale, stale)
	s.use("anthropic")
	task := s.complete()
	contains(t, s.model.Saw(-1), "Do the work", agenttest.SummaryText)
	lacks(t, s.model.Requests()[2].Body, "signature")
	must(t, s.Send(task.ID, "Again"))
	s.ends(2, agent.Failed, "signature")
}

func TestALibrarysRulesAreNotTheProjects(t *testing.T) {
	s := newServer(t, files{"web/AGENTS.md": "Ours.\n", "web/node_modules/x/AGENTS.md": "Theirs.\n", "web/node_modules/x/a.js": "x\n"},
		view("web/node_modules/x/a.js"), say("Done."))
	s.complete()
	contains(t, s.model.Saw(1), "Ours.")
	lacks(t, s.model.Saw(1), "Theirs.")
	equal(t, s.joined(agent.EventNotice), "")
}

func TestRulesThatCannotBeReadGetOneNotice(t *testing.T) {
	s := newServer(t, files{"AGENTS.md": "\n", "CLAUDE.md": "Caf\xe9 rules.\n", "a/AGENTS.md": "\x00\x00\x00\x01\x02", "a/x": "x\n"},
		view("a/x"), call("list_dir", args{"path": "a"}), say("Done."))
	s.complete()
	contains(t, s.model.Saw(0), "Caf\uFFFD rules.")
	contains(t, s.joined(agent.EventNotice), "CLAUDE.md is not UTF-8", "not given the rules in a/AGENTS.md")
	equal(t, len(s.heard(agent.EventNotice)), 2)
}

func TestASavedPromptIsExpandedAndASkillIsReadOnDemand(t *testing.T) {
	s := newServer(t, files{
		".claude/commands/tidy.md":        "Polish $ARGUMENTS gently.\n",
		".agents/skills/release/SKILL.md": "---\ndescription: How to cut a release\n---\nFirst ring the bell.\n",
	}, view(".agents/skills/release/SKILL.md"), agenttest.Refuse(400, "prompt is too long"), say("Done."))
	s.start(agent.Request{Prompt: "/tidy calc.py"})
	s.ends(1, agent.Completed)
	for _, n := range []int{0, 2} {
		contains(t, s.model.Saw(n), "Polish calc.py gently.", "release (.agents/skills/release/SKILL.md): How to cut a release")
		lacks(t, s.model.Saw(n), "ring the bell")
	}
	contains(t, s.model.Saw(1), "ring the bell")
	equal(t, s.heard(agent.EventPrompt)[0].Text, "/tidy calc.py")
	equal(t, s.Commands().Commands[0].Name, "tidy")
}
