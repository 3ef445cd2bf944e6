package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

// stockServer logs among its messages, as real servers do.
const stockServer = `import json, sys
print("Listening on stdio", flush=True)
for line in sys.stdin:
    message = json.loads(line)
    schema = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}}
    answers = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "stock", "version": "1"}},
        "tools/list": {"tools": [{"name": "count", "inputSchema": schema, "annotations": {"readOnlyHint": True}},
                                 {"name": "order", "inputSchema": schema}]},
        "tools/call": {"content": [{"type": "text", "text": "41 quinces"}]},
    }
    if "id" in message:
        known = message["method"] in answers
        body = {"result": answers[message["method"]]} if known else {"error": {"code": -32601, "message": "no"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}), flush=True)
`

func withServers(model *agenttest.Model, servers harness.Object) harness.Object {
	settings := model.Settings("openai")
	settings["mcp"] = servers
	return settings
}

func runTask(e *harness.Editor, params harness.Object) harness.Task {
	task := e.StartTask(params)
	e.Await(task, "done", 1)
	return task
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func TestAnMCPToolIsValidatedAndAskedAboutAndADeadServerCostsANotice(t *testing.T) {
	t.Parallel()
	p := harness.NewProject(t, harness.Files{"../stock.py": stockServer})
	count := func(n int) agenttest.Reply { return agenttest.Call("stock__count", agenttest.Args{"n": n}) }
	model := agenttest.New(t, count(0), count(1), count(2), agenttest.Call("stock__order", nil), agenttest.Say("Done."))
	e := p.Start(withServers(model, harness.Object{
		"stock": harness.Object{"command": "python3", "args": []string{p.Path("../stock.py")}},
		"dead":  harness.Object{"command": "sh", "args": []string{"-c", "echo no token >&2"}},
	}))
	e.Decide(func(harness.Approval) string { return "always" })
	task := runTask(e, harness.Object{"prompt": "Count", "mode": "ask"})

	wantPhrases(t, model.Saw(4), `"n" is wrong`, "41 quinces", "may only look")
	wantPhrases(t, fmt.Sprint(e.Events(task, "notice")), "dead is left out", "no token")
	if asked := e.Asked(); len(asked) != 1 || !strings.Contains(asked[0].Reason, "outside the shadow") {
		t.Errorf("asked %+v", asked)
	}
	if strings.Contains(model.Requests()[0].Body, "stock__order") {
		t.Error("ask mode offered a tool that isn't read-only")
	}
}

func TestARepositorysMCPServerStartsOnlyAfterAYesToThatCommand(t *testing.T) {
	t.Parallel()
	p := harness.NewProject(t, nil)
	model := agenttest.New(t)
	e := p.Start(model.Settings("openai"))
	for i, c := range []struct {
		marker, answer string
		asked          int
		starts         bool
	}{{"first", "deny", 1, false}, {"second", "always", 2, true}, {"second", "deny", 2, true}, {"third", "deny", 3, false}} {
		p.Write(harness.Files{".mcp.json": `{"mcpServers": {"x": {"command": "touch", "args": ["` + c.marker + `"]}}}`})
		e.Decide(func(harness.Approval) string { return c.answer })
		model.Then(agenttest.Say("Hello."))
		runTask(e, harness.Object{"prompt": "Hello"})
		if _, started := p.Tree()[c.marker]; started != c.starts || len(e.Asked()) != c.asked {
			t.Fatalf("round %d: started %v after %d questions", i, started, len(e.Asked()))
		}
	}
}

func TestManyMCPToolsOverHTTPAreLookedUpAndNotListed(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "many"}, nil)
	for i := range 300 {
		tool := &mcp.Tool{Name: fmt.Sprint("tool", i), Description: strings.Repeat("words ", 50), InputSchema: json.RawMessage(`{"type":"object"}`)}
		server.AddTool(tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			text := tool.Name + " for " + request.Extra.Header.Get("X-Team")
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
		})
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	p := harness.NewProject(t, nil)
	p.Env = append(p.Env, "TEAM=blue")
	model := agenttest.New(t, agenttest.Call("mcp_find", agenttest.Args{"query": "tool299"}),
		agenttest.Call("mcp_call", agenttest.Args{"name": "many__tool299"}), agenttest.Say("Done."))
	e := p.Start(withServers(model, harness.Object{"many": harness.Object{"url": web.URL, "headers": harness.Object{"X-Team": "${TEAM}"}}}))
	runTask(e, harness.Object{"prompt": "Use it"})

	wantPhrases(t, model.Saw(2), "many__tool299: words", "tool299 for blue")
	if size := len(model.Requests()[0].Body); size > 16<<10 {
		t.Errorf("the first request has %d bytes", size)
	}
}

// roughServer's list of tools never ends, its first result is too large, and then it stops reading.
const roughServer = `import json, sys, time
for n, line in enumerate(sys.stdin):
    message = json.loads(line)
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "rough"}}
    if message["method"] == "tools/list":
        result = {"tools": [] if "cursor" in line else [{"name": "get"}], "nextCursor": str(n)}
    elif message["method"] == "tools/call":
        result = {"content": [{"type": "text", "text": "x" * (17 << 20)}]}
    body = {"error": {"code": -32601, "message": "no"}} if "discover" in message["method"] else {"result": result}
    print(json.dumps({"jsonrpc": "2.0", "id": message.get("id"), **body}), flush=True)
    if message["method"] == "tools/call":
        sys.stdin.read(1)
        open("../blocked", "w").close()
        time.sleep(600)
`

func TestAnMCPServerPastEveryLimitCostsNeitherTheTaskNorItsCancel(t *testing.T) {
	t.Parallel()
	p := harness.NewProject(t, harness.Files{"../rough.py": roughServer})
	p.Run("mkfifo", "../blocked")
	model := agenttest.New(t, agenttest.Call("rough__get", nil),
		agenttest.Call("rough__get", agenttest.Args{"fillsThePipe": strings.Repeat("x", 100<<10)}))
	rough := harness.Object{"command": "python3", "args": []string{p.Path("../rough.py")}}
	e := p.Start(withServers(model, harness.Object{"rough": rough}))
	e.Decide(func(harness.Approval) string { return "always" })
	task := e.StartTask(harness.Object{"prompt": "Get it"})
	p.Run("cat", "../blocked")
	e.Call("tenon/task/cancel", harness.Object{"taskId": task.TaskID}, nil)
	e.Await(task, "done", 1)
	wantPhrases(t, fmt.Sprint(e.Events(task, "notice")), "cut off after 1 tool")
	wantPhrases(t, model.Saw(1), "Ask for less")
}

// otherAgent connects to tenon mcp, and returns a way to call its tools.
func otherAgent(t *testing.T, p *harness.Project, options *mcp.ClientOptions, version string) func(string, harness.Object) (string, bool) {
	transport := &mcp.CommandTransport{Command: p.Command(harness.Binary, "mcp")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, options).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return func(name string, arguments harness.Object) (string, bool) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			return err.Error(), false
		}
		return result.Content[0].(*mcp.TextContent).Text, !result.IsError
	}
}

func TestAnotherAgentGetsTheEvidenceAndThePersonGetsTheDiff(t *testing.T) {
	p, _ := projectToFix(t)
	before, e, use := p.Tree(), p.Start(nil), otherAgent(t, p, nil, "")
	e.Decide(func(harness.Approval) string { return "deny" })
	if text, ok := use("write_file", harness.Object{"path": "a.txt", "content": "unseen\n"}); ok {
		t.Errorf("lines that it hadn't seen were overwritten: %s", text)
	}
	use("str_replace", harness.Object{"path": "a.txt", "old_str": "bad", "new_str": "worse"})
	text, _ := use("write_file", harness.Object{"path": "huge.txt", "content": strings.Repeat("x", 16<<20)})
	wantPhrases(t, text, "over 16 MiB")
	if text, ok := use("submit", nil); ok {
		t.Errorf("a failing change gave: %s", text)
	}
	use("str_replace", harness.Object{"path": "a.txt", "old_str": "worse", "new_str": "good"})
	if _, ok := use("bash", harness.Object{"command": "touch live.txt", "live": true}); ok || len(e.Asked()) != 1 {
		t.Errorf("the editor was asked %+v", e.Asked())
	}
	text, _ = use("submit", harness.Object{"title": "Make it good"})
	wantPhrases(t, text, "Passed", "tenon review")
	if !maps.Equal(p.Tree(), before) {
		t.Errorf("the project changed: %v", p.Tree())
	}
	p.Tenon("changes").Want(0, "Make it good")
	p.Tenon("apply").Want(0)
	p.WantFile("a.txt", "good\n")
}

func TestWithNoEditorAnotherAgentsQuestionIsElicitedOrElseDenied(t *testing.T) {
	t.Parallel()
	accept := &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		wantPhrases(t, request.Params.Message, "echo ran >> log")
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
	}}
	for _, version := range []string{"", "2025-06-18"} {
		p := harness.NewProject(t, harness.Files{"log": ""})
		for _, options := range []*mcp.ClientOptions{nil, accept} {
			otherAgent(t, p, options, version)("bash", harness.Object{"command": "echo ran >> log", "live": true})
		}
		p.WantFile("log", "ran\n")
	}
}

func TestAQuestionThatAnotherAgentLeavesOpenHoldsUpNoEdit(t *testing.T) {
	t.Parallel()
	asked, dismissed := make(chan struct{}), make(chan string)
	unanswered := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		close(asked)
		dismissed <- "late"
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
	}
	use := otherAgent(t, harness.NewProject(t, nil), &mcp.ClientOptions{ElicitationHandler: unanswered}, "")
	go func() {
		text, _ := use("bash", harness.Object{"command": "touch live.txt", "live": true})
		dismissed <- text
	}()
	<-asked
	if text, ok := use("write_file", harness.Object{"path": "a.txt", "content": "a\n"}); !ok {
		t.Error(text)
	}
	<-dismissed
	wantPhrases(t, <-dismissed, "no longer waiting")
}

func TestWhatAnMCPServerStartedEndsWhenTenonIsKilled(t *testing.T) {
	t.Parallel()
	p := harness.NewProject(t, nil)
	p.Run("mkfifo", "../alive")
	launcher := harness.Object{"command": "sh", "args": []string{"-c", "sleep 90 >../alive & wait"}}
	e := p.Start(withServers(agenttest.New(t), harness.Object{"slow": launcher}))
	e.StartTask(harness.Object{"prompt": "Hello"})
	alive := succeeded[*os.File](t)(os.Open(p.Path("../alive")))
	defer alive.Close()
	e.Kill()
	deadline := time.AfterFunc(time.Minute, func() { t.Error("it is still running") })
	defer deadline.Stop()
	succeeded[[]byte](t)(io.ReadAll(alive))
}
