package agent_test

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/agent"
	"tenon/agent/agenttest"
	"tenon/tools"
)

func TestPassingFaultsAreRetriedWithANotice(t *testing.T) {
	forEachProvider(t, func(t *testing.T, provider string) {
		edit := write("a.txt", "a line that is long enough to be cut\n")
		s := newServer(t, nil, agenttest.Refuse(429, "slow down"), agenttest.Refuse(529, "overloaded"), edit, reply{Calls: edit.Calls, Cut: true}, say("Done."))
		s.use(provider)
		s.complete()
		equal(t, s.outcomes(), "ok")
		equal(t, len(s.heard(agent.EventNotice)), 3)
		contains(t, s.joined(agent.EventNotice), "slow down", "overloaded", "Retrying")
	})
}

func TestAStalledStreamIsRetried(t *testing.T) {
	s := newServer(t, nil, stall(), say("Done."), say("Done."))
	s.configure(func(settings *agent.Settings) { settings.StallTimeout = time.Second })
	s.complete()
	contains(t, s.joined(agent.EventNotice), "stalled")
}

func TestRetriesEndAndTheTaskCanGoOn(t *testing.T) {
	s := newServer(t, nil, append(slices.Repeat([]reply{agenttest.Refuse(500, "on fire")}, 6), say("Done."))...)
	task := s.start(agent.Request{})
	s.ends(1, agent.Failed, "on fire")
	s.followUp(task, "Go on")
}

func TestABadKeyFailsAtOnceAndNoKeyIsStored(t *testing.T) {
	const key = "made-up-secret-key"
	t.Setenv("MY_KEY", key)
	forEachProvider(t, func(t *testing.T, provider string) {
		s := newServer(t, files{"notes.txt": key + "\n"}, view("notes.txt"), agenttest.Refuse(401, "Incorrect API key provided: "+key))
		s.use(provider)
		s.configure(func(settings *agent.Settings) { settings.APIKeyEnv = "MY_KEY" })
		s.tools.Configure(tools.Settings{Secrets: s.settings.Secrets()})
		s.start(agent.Request{Prompt: "My key is " + key})
		lacks(t, s.ends(1, agent.Failed, "Incorrect API key", "MY_KEY").Message, key)
		equal(t, len(s.model.Requests()), 2)
		s.stop()
		state := os.DirFS(s.state)
		must(t, fs.WalkDir(state, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				data, _ := fs.ReadFile(state, name)
				lacks(t, string(data), key)
			}
			return err
		}))
	})
}

func TestTryModel(t *testing.T) {
	s := newServer(t, nil, call("list_dir", args{"path": "src"}), say("I can't do that."), agenttest.Refuse(500, "on fire"),
		agenttest.Refuse(400, "tiny does not support tools"), say(`{"name": "list_dir", "arguments": {"path": "src"}}`))
	text, err := s.TryModel(t.Context())
	must(t, err)
	contains(t, text, s.Model(), "made a tool call")
	for _, phrase := range []string{"no well-formed tool call", "on fire"} {
		_, err = s.TryModel(t.Context())
		refused(t, err, phrase)
	}
	text, err = s.TryModel(t.Context())
	must(t, err)
	contains(t, text, "described in the prompt")

	s.Configure(agent.Settings{})
	equal(t, s.Model(), "")
	_, err = s.TryModel(t.Context())
	refused(t, err, "model.provider")
}

func TestToolsGoInThePromptWhenTheServerCannotPassThemOn(t *testing.T) {
	const noTools = `{"chat_template_caps": {"supports_tools": false}}`
	for name, prepare := range map[string]func(*agenttest.Model){
		"it says so when asked": func(m *agenttest.Model) { m.Props(noTools) },
		"it says so once it has loaded": func(m *agenttest.Model) {
			m.Props(agenttest.Loading)
			m.Then(reply{Func: func(agenttest.Request) reply {
				m.Props(noTools)
				return say("I have no tools.")
			}})
		},
		"it refuses them": func(m *agenttest.Model) { m.Then(agenttest.Refuse(400, "tiny:latest does not support tools")) },
	} {
		t.Run(name, func(t *testing.T) {
			const written = `<tool_call>{"name": "view", "arguments": {"path":"a.txt"}}</tool_call>`
			s := newServer(t, files{"a.txt": "alpha\n"})
			prepare(s.model)
			s.model.Then(say(written), say("Done."))
			s.complete()
			contains(t, s.model.Saw(-1), "str_replace: ", written, "1: alpha")
			lacks(t, s.model.Requests()[len(s.model.Requests())-1].Body, `"tools"`, `"tool_calls"`)
			contains(t, s.joined(agent.EventNotice), "can't pass tools")
		})
	}
}

func TestAServerThatDropsMostOfAPromptGetsOneWarning(t *testing.T) {
	short := reply{Raw: `data: {"choices":[{"delta":{"content":"On"},"finish_reason":"length"}],"usage":{"prompt_tokens":2048}}` + "\n\n"}
	s := newServer(t, nil, short, short, say("Done."))
	s.start(agent.Request{Prompt: strings.Repeat("word ", 10_000)})
	s.ends(1, agent.Completed)
	equal(t, strings.Count(s.joined(agent.EventNotice), "model.contextTokens"), 1)
}
