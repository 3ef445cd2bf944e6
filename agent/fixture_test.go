package agent_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tenon/agent"
	"tenon/agent/agenttest"
	"tenon/tools"
	"tenon/workspace"
)

func TestMain(m *testing.M) {
	tools.Reexec()
	for _, name := range []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"} {
		os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

type (
	files = map[string]string
	args  = agenttest.Args
	reply = agenttest.Reply
)

var (
	say  = agenttest.Say
	call = agenttest.Call
)

func view(path string) reply { return call("view", args{"path": path}) }
func write(path, content string) reply {
	return call("write_file", args{"path": path, "content": content})
}
func bash(command string) reply { return call("bash", args{"command": command}) }

// together is one reply with the calls of several.
func together(replies ...reply) (all reply) {
	for _, r := range replies {
		all.Calls = append(all.Calls, r.Calls...)
	}
	return all
}

// stall is a reply that never gets past its first words.
func stall() reply {
	return reply{Text: "Let me think about this for a good long while.", Hold: make(chan struct{})}
}

// server is the rooms below lsp on a scratch project, with a scripted model. It approves all but the kinds and places of question in deny.
type server struct {
	*agent.Agent
	t           *testing.T
	root, state string
	model       *agenttest.Model
	settings    agent.Settings
	workspace   *workspace.Workspace
	tools       *tools.Dispatcher
	stop        func()

	mu      sync.Mutex // guards the fields below
	changed chan struct{}
	events  []agent.Event
	asked   []tools.Question
	deny    []string
}

func newServer(t *testing.T, content files, script ...reply) *server {
	t.Helper()
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := &server{t: t, root: filepath.Join(scratch, "project"), state: filepath.Join(scratch, "state"), model: agenttest.New(t, script...)}
	must(t, os.Mkdir(s.root, 0o755))
	s.save(content)
	s.settings = agent.Settings{Provider: "openai", Model: "scripted", BaseURL: s.model.BaseURL("openai")}
	return s.another()
}

// another starts a second server on the same project.
func (s *server) another() *server {
	s.t.Helper()
	next := &server{t: s.t, root: s.root, state: s.state, model: s.model, settings: s.settings, changed: make(chan struct{})}
	var err error
	next.workspace, err = workspace.Open(s.root, workspace.Options{StateHome: s.state})
	must(s.t, err)
	next.tools = tools.New(next.workspace, tools.Options{Approver: next, Hidden: []string{s.state}})
	next.Agent = agent.New(next.workspace, next.tools, agent.Options{OnEvent: next.hear, Settings: s.settings})
	next.stop = sync.OnceFunc(func() {
		next.Close()
		must(s.t, next.tools.Close())
		must(s.t, next.workspace.Close())
	})
	s.t.Cleanup(next.stop)
	return next
}

func (s *server) configure(change func(*agent.Settings)) {
	change(&s.settings)
	s.Configure(s.settings)
}

func (s *server) use(provider string) {
	s.configure(func(settings *agent.Settings) {
		settings.Provider, settings.API = provider, ""
		if provider == "responses" {
			settings.Provider, settings.API = "openai", provider
		}
		settings.BaseURL = s.model.BaseURL(settings.Provider)
	})
}

func (s *server) testWith(command string) {
	s.tools.Configure(tools.Settings{Check: &command, Deny: []string{"forbidden"}})
}

func forEachProvider(t *testing.T, test func(t *testing.T, provider string)) {
	for _, provider := range []string{"openai", "responses", "anthropic"} {
		t.Run(provider, func(t *testing.T) { test(t, provider) })
	}
}

func (s *server) save(content files) {
	s.t.Helper()
	for name, text := range content {
		path := filepath.Join(s.root, name)
		must(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(s.t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func (s *server) hear(e agent.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.events) > 0 && s.events[len(s.events)-1].TaskID == e.TaskID && s.events[len(s.events)-1].Seq+1 != e.Seq {
		s.t.Errorf("event %d follows event %d", e.Seq, s.events[len(s.events)-1].Seq)
	}
	s.events = append(s.events, e)
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *server) forgetEvents() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = nil
}

func (s *server) Approve(_ context.Context, question tools.Question) (tools.Decision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, question)
	if slices.Contains(s.deny, string(question.Kind)) || slices.Contains(s.deny, question.Where) {
		return "deny", nil
	}
	return "once", nil
}

// questions lists those about plans. Whether a command asks depends on the machine's shadow.
func (s *server) questions() []tools.Question {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.asked), func(q tools.Question) bool { return q.Kind == "command" })
}

func (s *server) heard(kind agent.EventType) []agent.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.events), func(e agent.Event) bool { return e.Type != kind })
}

// joined is everything that the events of one type said.
func (s *server) joined(kind agent.EventType) (text string) {
	for _, e := range s.heard(kind) {
		text += e.Delta + e.Message
	}
	return text
}

// outcomes has "ok" or the kind of failure for each call so far.
func (s *server) outcomes() string {
	var outcomes []string
	for _, e := range s.heard(agent.EventToolResult) {
		if e.OK {
			e.Kind = "ok"
		}
		outcomes = append(outcomes, e.Kind)
	}
	return strings.Join(outcomes, " ")
}

// await waits for the nth event of a type, counted from 1.
func (s *server) await(kind agent.EventType, n int) agent.Event {
	s.t.Helper()
	deadline := time.After(2 * time.Minute)
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if events := s.heard(kind); len(events) >= n {
			return events[n-1]
		}
		select {
		case <-changed:
		case <-deadline:
			s.t.Fatalf("no %s event %d", kind, n)
		}
	}
}

func (s *server) start(request agent.Request) agent.Summary {
	s.t.Helper()
	if request.Plan == nil && request.Prompt == "" {
		request.Prompt = "Do the work"
	}
	task, err := s.Start(request)
	must(s.t, err)
	return task
}

// ends waits for the nth turn to end in the given way, with each phrase in its message.
func (s *server) ends(n int, status agent.Status, phrases ...string) agent.Event {
	s.t.Helper()
	done := s.await(agent.EventDone, n)
	if done.Status != status {
		s.t.Fatalf("the turn ended as %s, want %s: %s", done.Status, status, done.Message)
	}
	contains(s.t, done.Message, phrases...)
	return done
}

// complete runs a first turn that must complete.
func (s *server) complete(phrases ...string) agent.Summary {
	s.t.Helper()
	task := s.start(agent.Request{})
	s.ends(1, agent.Completed, phrases...)
	return task
}

// followUp runs another turn that must complete.
func (s *server) followUp(task agent.Summary, prompt string) {
	s.t.Helper()
	turns := len(s.heard(agent.EventDone))
	must(s.t, s.Send(task.ID, prompt))
	s.ends(turns+1, agent.Completed)
}

func (s *server) changeset(task agent.Summary) *workspace.Changeset {
	s.t.Helper()
	changeset, err := s.workspace.Changeset(task.ChangesetID)
	must(s.t, err)
	return changeset
}

// staged lists the paths in a task's changeset.
func (s *server) staged(task agent.Summary) string {
	s.t.Helper()
	var paths []string
	for _, file := range s.changeset(task).Snapshot(s.t.Context()).Files {
		paths = append(paths, file.Path)
	}
	return strings.Join(paths, " ")
}

func (s *server) proposed(task agent.Summary, path string) string {
	s.t.Helper()
	document, err := s.changeset(task).View().Read(path)
	must(s.t, err)
	return document.Text
}

func steps(replies ...reply) (plan []agent.Step) {
	for _, c := range together(replies...).Calls {
		plan = append(plan, agent.Step{Tool: c.Name, Arguments: json.RawMessage(c.Arguments)})
	}
	return plan
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("no %q in:\n%s", phrase, text)
		}
	}
}

func lacks(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("%q is in:\n%s", phrase, text)
		}
	}
}

func refused(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatal("no error")
	}
	contains(t, err.Error(), phrases...)
}
