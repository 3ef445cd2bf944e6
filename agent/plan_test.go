package agent_test

import (
	"testing"

	"tenon/agent"
)

func TestAPlanIsApprovedOnceAndNeedsNoModel(t *testing.T) {
	s := newServer(t, nil)
	s.Configure(agent.Settings{})
	plan, err := agent.ParsePlan([]byte("MAKE_DIR: app\nWRITE_FILE: Makefile\n```\nhello:\n\techo made > app/out.txt\n```\nRUN_SCRIPT: hello\nEXECUTE: cat app/out.txt\n"))
	must(t, err)
	task := s.start(agent.Request{Plan: plan})
	s.ends(1, agent.Completed, "4 of 4 steps succeeded", "not tested")
	equal(t, len(s.asked), 1)
	contains(t, s.asked[0].Summary, "cat app/out.txt")
	equal(t, s.proposed(task, "app/out.txt"), "made\n")
	refused(t, s.Send(task.ID, "More"), "model.provider")
}

func TestADeclinedPlanDoesNothing(t *testing.T) {
	s := newServer(t, nil)
	s.deny = []string{"plan"}
	task := s.start(agent.Request{Plan: steps(write("a.txt", "x"))})
	s.ends(1, agent.Cancelled, "declined")
	equal(t, s.staged(task), "")
}

func TestAFailedStepAsksWhetherToGoOn(t *testing.T) {
	s := newServer(t, nil)
	plan := steps(write("a.txt", "x"), call("run_script", args{"name": "missing"}), write("b.txt", "x"))
	task := s.start(agent.Request{Plan: plan})
	s.ends(1, agent.Completed, "2 of 3 steps succeeded")
	equal(t, s.staged(task), "a.txt b.txt")
	contains(t, s.questions()[1].Summary, "Step 2 of 3 failed", "missing")

	s.deny = []string{"continue"}
	task = s.start(agent.Request{Plan: plan})
	s.ends(2, agent.Failed, "Stopped at step 2", "1 of 3 steps succeeded")
	equal(t, s.staged(task), "a.txt")
}

func TestApprovingAPlanDoesNotLiftADenial(t *testing.T) {
	s := newServer(t, nil)
	s.testWith("")
	s.start(agent.Request{Plan: steps(bash("forbidden"))})
	s.ends(1, agent.Completed, "0 of 1")
	equal(t, s.outcomes(), "denied")
}

func TestAModelCanCarryOnFromAPlan(t *testing.T) {
	forEachProvider(t, func(t *testing.T, provider string) {
		s := newServer(t, files{"AGENTS.md": "Use tabs.\n"}, say("Done."))
		s.use(provider)
		task := s.start(agent.Request{Plan: steps(write("quince.txt", "x\n"))})
		s.ends(1, agent.Completed)
		s.followUp(task, "Explain it")
		contains(t, s.model.Saw(0), "quince.txt", "Use tabs.", "Explain it")
	})
}

func TestPlanModeActsOnlyOnceProseIsApproved(t *testing.T) {
	s := newServer(t, nil, write("early.txt", "x"), say("1. Write late.txt."), write("late.txt", "x"), say("Done."),
		write("again.txt", "x"), say("1. Write again.txt."))
	task := s.start(agent.Request{Mode: agent.ModePlan})
	s.ends(1, agent.Completed)
	equal(t, s.questions()[0].Summary, "1. Write late.txt.")

	s.deny = []string{"plan"}
	must(t, s.Send(task.ID, "And another"))
	s.ends(2, agent.Cancelled)
	equal(t, s.staged(task), "late.txt")
}

func TestPlanModeRunsExactStepsAndTestsThem(t *testing.T) {
	for name, answer := range map[string]string{
		"lines": "Here is the plan.\n\nWRITE_FILE: a.txt\n```\nbad\n```\nThat should do.",
		"JSON":  "```json\n" + `[{"tool": "write_file", "arguments": {"path": "a.txt", "content": "bad\n"}}]` + "\n```",
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, nil, say(answer), replace("bad", "good"), say("Fixed."))
			s.testWith("grep good a.txt")
			s.start(agent.Request{Mode: agent.ModePlan})
			s.ends(1, agent.Completed, "Tests passed")
			equal(t, len(s.questions()), 1)
			contains(t, s.questions()[0].Summary, "1. write_file")
		})
	}
}

func TestABadLineGoesBackToTheModelBeforeAnythingRuns(t *testing.T) {
	bad := say("MAKE_DIR: app\nDELETE_FILE: a.txt")
	s := newServer(t, nil, bad, bad, bad)
	task := s.start(agent.Request{Mode: agent.ModePlan})
	s.ends(1, agent.Failed, "line 2")
	contains(t, s.model.Saw(1), "line 2")
	equal(t, len(s.asked), 0)
	equal(t, s.staged(task), "")
}

func TestAPlanCanStopTheJobThatItStarted(t *testing.T) {
	s := newServer(t, nil)
	s.start(agent.Request{Plan: steps(call("bash", args{"command": "sleep 600", "background": true}), bash("true"), call("job", args{"id": "latest", "action": "stop"}))})
	s.ends(1, agent.Completed, "3 of 3")
}

func TestAModelsPlanCannotReadAFileOnItsBehalf(t *testing.T) {
	s := newServer(t, files{"a.txt": "old\n"}, say("READ_FILE: a.txt\nWRITE_FILE: a.txt\n```\nnew\n```"))
	task := s.start(agent.Request{Mode: agent.ModePlan})
	s.ends(1, agent.Completed, "1 of 2")
	equal(t, s.outcomes(), "ok stale")
	equal(t, s.staged(task), "")
}

func TestACancelledPlanSaysHowFarItGot(t *testing.T) {
	s := newServer(t, nil)
	task := s.start(agent.Request{Plan: steps(write("a.txt", "x"), bash("echo up; sleep 600"), write("b.txt", "x"))})
	s.await(agent.EventToolOutput, 1)
	must(t, s.Cancel(task.ID))
	s.ends(1, agent.Cancelled, "1 of 3 steps succeeded")
	equal(t, len(s.questions()), 1)
}
