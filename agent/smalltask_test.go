package agent_test

import (
	"strings"
	"testing"

	"tenon/agent"
)

// smallTask has the server's model explain a bug and then fix it, which takes calls, an image and a change of mode.
func (s *server) smallTask() agent.Summary {
	s.t.Helper()
	s.save(files{
		"add.sh":  "echo $(($1 - $2))\n",
		"test.sh": "[ \"$(sh add.sh 2 3)\" = 5 ] || { echo 'add.sh 2 3 is not 5'; exit 1; }\n",
	})
	s.deny = []string{"live", "network"}
	s.testWith("sh test.sh")
	task := s.start(agent.Request{
		Mode: agent.ModeAsk, Prompt: "Read add.sh and test.sh, and say why the test fails. Also name the colour of the image.",
		Context: []agent.Selection{{Path: "swatch.png", Data: red(s.t, 200, 200)}},
	})
	s.ends(1, agent.Completed)
	if !strings.Contains(s.joined(agent.EventNotice), "takes no images") {
		contains(s.t, strings.ToLower(s.joined(agent.EventText)), "red")
	}
	s.send(task, agent.Request{Mode: agent.ModeEdit, Prompt: "Fix add.sh."})
	equal(s.t, s.ends(2, agent.Completed).Outcome, "passed")
	equal(s.t, s.staged(task), "add.sh")
	return s.List()[0]
}

// This keeps the task of `make test-live` in working order without a key.
func TestTheSmallTaskCanBeSolved(t *testing.T) {
	s := newServer(t, nil, view("add.sh"), say("It subtracts, and the image is red."), write("add.sh", "echo $(($1 + $2))\n"), say("Done."))
	s.use("responses")
	equal(t, s.smallTask().Usage.OutputTokens, 80)
}
