package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/coder/acp-go-sdk"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

// acpEditor picks the options that it is given, in order. Any request that it doesn't expect, such as a write, panics.
type acpEditor struct {
	*acp.ClientSideConnection
	t *testing.T

	mu      sync.Mutex // guards the fields below
	heard   strings.Builder
	answers []acp.PermissionOptionId
	unsaved map[string]string
	onCall  func()
}

type acpHandler struct {
	acp.Client
	e *acpEditor
}

func (h acpHandler) SessionUpdate(_ context.Context, params acp.SessionNotification) error {
	h.e.mu.Lock()
	defer h.e.mu.Unlock()
	if params.Update.ToolCall != nil && h.e.onCall != nil {
		go h.e.onCall()
	}
	return json.NewEncoder(&h.e.heard).Encode(params.Update)
}

func (h acpHandler) RequestPermission(context.Context, acp.RequestPermissionRequest) (response acp.RequestPermissionResponse, _ error) {
	h.e.mu.Lock()
	defer h.e.mu.Unlock()
	if len(h.e.answers) == 0 {
		h.e.t.Error("a question that wasn't expected")
		return response, errors.New("no answer")
	}
	response.Outcome.Selected, h.e.answers = &acp.RequestPermissionOutcomeSelected{OptionId: h.e.answers[0]}, h.e.answers[1:]
	return response, nil
}

func (h acpHandler) ReadTextFile(_ context.Context, params acp.ReadTextFileRequest) (acp.ReadTextFileResponse, error) {
	h.e.mu.Lock()
	defer h.e.mu.Unlock()
	if text, isOpen := h.e.unsaved[params.Path]; isOpen {
		return acp.ReadTextFileResponse{Content: text}, nil
	}
	content, err := os.ReadFile(params.Path)
	return acp.ReadTextFileResponse{Content: string(content)}, err
}

func succeeded[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func startACP(t *testing.T, p *harness.Project, model *agenttest.Model) *acpEditor {
	cmd := p.Command(harness.Binary, append([]string{"acp"}, modelFlags(model)...)...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(in.Close(), cmd.Wait()); err != nil {
			t.Error(err)
		}
	})
	e := &acpEditor{t: t}
	e.ClientSideConnection = acp.NewClientSideConnection(acpHandler{e: e}, in, out)
	hello := acp.InitializeRequest{ProtocolVersion: 1, ClientCapabilities: acp.ClientCapabilities{Fs: acp.FileSystemCapabilities{ReadTextFile: true}}}
	succeeded[acp.InitializeResponse](t)(e.Initialize(t.Context(), hello))
	return e
}

func (e *acpEditor) open(p *harness.Project) acp.SessionId {
	return succeeded[acp.NewSessionResponse](e.t)(e.NewSession(e.t.Context(), acp.NewSessionRequest{Cwd: p.Root, McpServers: []acp.McpServer{}})).SessionId
}

func (e *acpEditor) say(id acp.SessionId, text string, answers ...acp.PermissionOptionId) acp.StopReason {
	e.mu.Lock()
	e.answers = answers
	e.mu.Unlock()
	request := acp.PromptRequest{SessionId: id, Prompt: []acp.ContentBlock{acp.TextBlock(text)}}
	return succeeded[acp.PromptResponse](e.t)(e.Prompt(e.t.Context(), request)).StopReason
}

func (e *acpEditor) hasHeard(phrases ...string) {
	e.t.Helper()
	e.mu.Lock()
	defer e.mu.Unlock()
	wantPhrases(e.t, e.heard.String(), phrases...)
}

func TestAnACPEditorAppliesByFileNeverOverUnsavedTextAndResumes(t *testing.T) {
	p, _ := projectToFix(t)
	p.Write(harness.Files{"b.txt": "bad\n", "c.txt": "bad\n"})
	model := agenttest.New(t)
	for _, name := range []string{"a.txt", "b.txt", "c.txt"} {
		model.Then(agenttest.Call("str_replace", agenttest.Args{"path": name, "old_str": "bad", "new_str": "good"}))
	}
	model.Then(agenttest.Say("All three."))
	e := startACP(t, p, model)
	e.mu.Lock()
	e.unsaved = map[string]string{p.Path("c.txt"): "bad\nmy typing\n"}
	e.mu.Unlock()
	id := e.open(p)
	e.say(id, "Fix them", "each", "file", "keep", "file")
	e.hasHeard("Edited a.txt", p.Path("a.txt"), `"newText":"good\n"`, "Passed", "unsaved text", "stays pending")
	if got := p.Read("a.txt") + p.Read("b.txt") + p.Read("c.txt"); got != "good\nbad\nbad\n" {
		t.Fatalf("the files hold %q", got)
	}

	later := startACP(t, p, model)
	succeeded[acp.LoadSessionResponse](t)(later.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: id, Cwd: p.Root, McpServers: []acp.McpServer{}}))
	later.hasHeard("Fix them", "Edited c.txt")
	later.say(id, "/pending", "all")
	p.WantFile("c.txt", "good\n")
	for _, unsaved := range []map[string]string{{p.Path("c.txt"): "good\nmy typing\n"}, nil} {
		p.WantFile("c.txt", "good\n")
		later.mu.Lock()
		later.unsaved = unsaved
		later.mu.Unlock()
		later.say(id, "/undo")
	}
	later.hasHeard("Nothing was undone")
	p.WantFile("c.txt", "bad\n")
}

func TestAnACPEditorSetsTheModeAndCancels(t *testing.T) {
	p, _ := projectToFix(t)
	model := agenttest.New(t, agenttest.Call("delete", agenttest.Args{"path": "a.txt"}), agenttest.Say("I may not."),
		agenttest.Call("bash", agenttest.Args{"command": "sleep 600"}))
	e := startACP(t, p, model)
	id := e.open(p)
	succeeded[acp.SetSessionModeResponse](t)(e.SetSessionMode(t.Context(), acp.SetSessionModeRequest{SessionId: id, ModeId: "ask"}))
	huge := acp.PromptRequest{SessionId: id, Prompt: []acp.ContentBlock{acp.TextBlock(strings.Repeat("x", 10<<20))}}
	if _, err := e.Prompt(t.Context(), huge); err == nil || !strings.Contains(err.Error(), "over 10 MiB") {
		t.Errorf("a huge prompt gives %v", err)
	}
	e.say(id, "Delete it")
	wantPhrases(t, model.Saw(1), "may only look")

	e.mu.Lock()
	e.onCall = func() { _ = e.Cancel(t.Context(), acp.CancelNotification{SessionId: id}) }
	e.mu.Unlock()
	if reason := e.say(id, "Wait"); reason != acp.StopReasonCancelled {
		t.Errorf("it ended with %s", reason)
	}
}
