package agent_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"tenon/agent"
	"tenon/agent/agenttest"
	"tenon/workspace"
)

func TestCancelKeepsStagedEditsAndTheTaskCanGoOn(t *testing.T) {
	for awaited, stuck := range map[agent.EventType]reply{
		agent.EventText:       stall(),
		agent.EventToolOutput: together(bash("echo up; sleep 600"), write("never.txt", "x")),
	} {
		forEachProvider(t, func(t *testing.T, provider string) {
			s := newServer(t, nil, write("a.txt", "x\n"), stuck, say("Done."))
			s.use(provider)
			task := s.start(agent.Request{})
			s.await(awaited, 1)
			refused(t, s.Rewind(task.ID, 1), "running")
			must(t, s.Cancel(task.ID))
			must(t, s.Send(task.ID, "Go on")) // perhaps before the turn has wound down
			s.ends(1, agent.Cancelled, "not tested")
			s.ends(2, agent.Completed)
			equal(t, s.staged(task), "a.txt")
			contains(t, s.model.Saw(-1), "Go on")
		})
	}
}

func TestSteeringReachesTheModelInTheSameTurn(t *testing.T) {
	for name, first := range map[string]reply{"between calls": view("a.txt"), "as it finishes": say("All done.")} {
		t.Run(name, func(t *testing.T) {
			forEachProvider(t, func(t *testing.T, provider string) {
				s := newServer(t, files{"a.txt": "one\n"})
				s.use(provider)
				s.model.Then(reply{Func: func(agenttest.Request) reply {
					if err := s.Send(s.List()[0].ID, "Use the other approach"); err != nil {
						t.Error(err)
					}
					return first
				}}, say("Done."))
				s.complete()
				contains(t, s.model.Saw(1), "Use the other approach")
				equal(t, s.heard(agent.EventPrompt)[1].Turn, 1)
			})
		})
	}
}

func TestNoPromptIsLostHoweverItRacesTheEndOfATurn(t *testing.T) {
	const prompts = 20
	s := newServer(t, nil)
	for range prompts + 1 {
		s.model.Then(say("Done."))
	}
	task := s.start(agent.Request{})
	for n := range prompts {
		s.await(agent.EventUsage, n+1)
		must(t, s.Send(task.ID, fmt.Sprint("Prompt ", n)))
	}
	s.await(agent.EventUsage, prompts+1)
	equal(t, strings.Count(s.model.Saw(-1), "Prompt "), prompts)
}

func TestRewindSurvivesARestart(t *testing.T) {
	s := newServer(t, nil, write("a.txt", "good\n"), say("Done."), together(replace("good", "worse"), write("b.txt", "x")), say("Done."), say("Done."))
	task := s.complete()
	_, firstTurn, err := s.Get(task.ID)
	must(t, err)
	s.followUp(task, "Try a quince")
	s.stop()

	s = s.another()
	for _, turn := range []int{0, 3} {
		equal(t, workspace.KindOf(s.Rewind(task.ID, turn)), workspace.InvalidArgument)
	}
	must(t, s.Rewind(task.ID, 1))
	equal(t, s.staged(task), "a.txt")
	equal(t, s.proposed(task, "a.txt"), "good\n")
	if _, events, _ := s.Get(task.ID); !reflect.DeepEqual(events, firstTurn) {
		t.Fatalf("the events are now %v", events)
	}
	s.followUp(task, "Go on")
	lacks(t, s.model.Saw(-1), "quince", "worse")
	equal(t, s.List()[0].Turns, 2)
}

func TestATaskCanChangeProvider(t *testing.T) {
	look := view("a.txt")
	look.Reasoning = "Look first."
	s := newServer(t, files{"a.txt": "one\n"}, look, say("Done."), look, say("Done."), look, say("Done."), say("Done."))
	task := s.complete()
	contains(t, s.model.Requests()[1].Body, `"reasoning_content":"Look first."`)
	s.use("anthropic")
	s.followUp(task, "Again")
	lacks(t, s.model.Saw(2), "Look first.")
	contains(t, s.model.Saw(3), "Look first.", "c2lnbmVk")
	s.use("responses")
	s.followUp(task, "Again")
	lacks(t, s.model.Saw(4), "c2lnbmVk", "Look first.")
	contains(t, s.model.Saw(5), "c2VhbGVk")
	s.use("openai")
	s.followUp(task, "Again")
	lacks(t, s.model.Saw(6), "c2lnbmVk", "c2VhbGVk")
	equal(t, s.joined(agent.EventThinking), strings.Repeat("Look first.", 3))
}

func TestASecondServerCanWatchATaskButNotTouchIt(t *testing.T) {
	first := newServer(t, nil, stall(), say("Done."))
	task := first.start(agent.Request{})
	first.await(agent.EventText, 1)

	second := first.another()
	equal(t, second.List()[0].Status, agent.Running)
	summary, events, err := second.Get(task.ID)
	must(t, err)
	equal(t, summary.Status, agent.Running)
	equal(t, events[0].Text, "Do the work")
	for _, err := range []error{second.Send(task.ID, "Mine now"), second.Cancel(task.ID), second.Rewind(task.ID, 1)} {
		refused(t, err, "another Tenon server")
	}

	first.stop()
	equal(t, second.List()[0].Status, agent.Cancelled)
	second.followUp(task, "Go on")
	lacks(t, second.model.Saw(-1), "Mine now")
}

func TestUnknownTasks(t *testing.T) {
	s := newServer(t, nil)
	for _, id := range []string{"t-missing", "", "../tasks"} {
		_, _, err := s.Get(id)
		for _, err := range []error{err, s.Send(id, "x"), s.Cancel(id), s.Rewind(id, 1)} {
			if !errors.Is(err, workspace.ErrUnknownID) {
				t.Errorf("%q: %v", id, err)
			}
		}
	}
}
