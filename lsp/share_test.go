package lsp_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/internal/api"
	"tenon/lsp"
)

func attach(t *testing.T, options lsp.ClientOptions) *lsp.Client {
	t.Helper()
	options.Sharing = lsp.StartOrJoin
	client, err := lsp.Connect(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, client.Close()) })
	var status api.Status
	if must(t, client.Call(t.Context(), "tenon/status", nil, &status)); status.PID == os.Getpid() {
		t.Fatal("the client has a server of its own")
	}
	return client
}

func TestAnAgentsQuestionGoesToAPersonFirst(t *testing.T) {
	root, asked := newRoot(t, nil), make(chan string, 8)
	answering := func(name string) func(context.Context, lsp.Approval) string {
		return func(context.Context, lsp.Approval) string {
			asked <- name
			return "deny"
		}
	}
	agent := attach(t, lsp.ClientOptions{Root: root, AskOthersFirst: true, Approve: answering("agent")})
	attach(t, lsp.ClientOptions{Root: root, Approve: answering("script")})
	person := attach(t, lsp.ClientOptions{Root: root, Attended: true, Approve: answering("person")})
	attach(t, lsp.ClientOptions{Root: root, Attended: true}) // used last, but can't answer
	for _, want := range []string{"person", "agent"} {
		call := object{"name": "bash", "arguments": object{"command": "touch made", "live": true}}
		must(t, agent.Call(t.Context(), "tenon/tool/call", call, nil))
		if got := <-asked; got != want || len(asked) > 0 {
			t.Errorf("the %s was asked and then %d more, want only the %s", got, len(asked), want)
		}
		must(t, person.Close())
	}
}

func TestAClientThatHasStoppedReadingHoldsUpNoOthersTask(t *testing.T) {
	root, resume := newRoot(t, nil), make(chan struct{})
	done := map[string]chan bool{"frozen": make(chan bool, 1), "owner": make(chan bool, 1), "script": make(chan bool, 1)}
	listening := func(name string) func(lsp.Event) {
		return func(event lsp.Event) {
			if name == "frozen" {
				<-resume
			}
			if event.Type == "done" {
				done[name] <- true
			}
		}
	}
	model := agenttest.New(t, agenttest.Say("Read."), agenttest.Say("Read."))
	attach(t, lsp.ClientOptions{Root: root, Attended: true, OnEvent: listening("frozen")})
	script := attach(t, lsp.ClientOptions{Root: root, OnEvent: listening("script")})
	settings := model.Settings("openai")
	settings["model"].(object)["contextTokens"] = 1_000_000
	owner := attach(t, lsp.ClientOptions{Root: root, Settings: settings, OnEvent: listening("owner")})
	large := strings.Repeat("More than a socket holds. ", 38_000)
	for range 2 { // the first is stuck in the client, and the second in the socket
		must(t, owner.Call(t.Context(), "tenon/task/start", object{"prompt": large}, nil))
		<-done["owner"]
	}
	close(resume)
	<-done["frozen"]
	<-done["frozen"]
	if must(t, script.Call(t.Context(), "tenon/status", nil, nil)); len(done["script"]) > 0 {
		t.Error("a client that nobody watches got another's events")
	}
}
