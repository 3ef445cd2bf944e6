//go:build peers

package e2e

// These tests use other people's programs, which call home. `make test-peers` runs them in a network namespace that
// has only loopback.

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"strings"
	"testing"
	"time"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
	"tenon/internal/api"
)

func peerProject(t *testing.T) *harness.Project {
	if links, err := net.Interfaces(); err != nil || len(links) != 1 {
		t.Fatalf("these tests need a network with only loopback; run `make test-peers`")
	}
	p := harness.NewProject(t, harness.Files{"a.txt": "bad\n", ".tenon.toml": "[task]\ncheck = \"grep good a.txt\"\n"})
	p.Commit()
	return p
}

// wantTestedDiff checks that the fix is pending and passed, and that the real tree doesn't have it.
func wantTestedDiff(t *testing.T, p *harness.Project, before harness.Files) {
	t.Helper()
	if !maps.Equal(p.Tree(), before) {
		t.Errorf("the project changed: %v", p.Tree())
	}
	var listed api.ChangesetList
	p.Start(nil).Call("tenon/changeset/list", nil, &listed)
	if all := listed.Changesets; len(all) != 1 || all[0].Files != 1 || all[0].Outcome != api.OutcomePassed {
		t.Errorf("pending: %+v", all)
	}
}

var fixArguments = agenttest.Args{"path": "a.txt", "old_str": "bad", "new_str": "good"}

func TestPeerReferenceServer(t *testing.T) {
	p := peerProject(t)
	const address = "127.0.0.1:3917" // the namespace is this test's own
	web := p.Command("mcp-server-everything", "streamableHttp")
	web.Env = append(web.Env, "PORT=3917")
	if err := web.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = web.Process.Kill(), web.Wait() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			break
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
	model := agenttest.New(t, agenttest.Call("piped__echo", agenttest.Args{"message": "one"}),
		agenttest.Call("web__get-sum", agenttest.Args{"a": "2", "b": 40}), agenttest.Say("Done."))
	runTask(p.Start(withServers(model, harness.Object{
		"piped": harness.Object{"command": "mcp-server-everything"}, "web": harness.Object{"url": "http://" + address + "/mcp"},
	})), harness.Object{"prompt": "Use them"})
	wantPhrases(t, model.Requests()[2].Body, "Echo: one", "is 42")
}

func TestPeerInspector(t *testing.T) {
	p := peerProject(t)
	output := p.Run("mcp-inspector", "--cli", harness.Binary, "mcp", "--method", "tools/call", "--tool-name", "view", "--tool-arg", "path=a.txt")
	wantPhrases(t, output, "1: bad")
}

func TestPeerAcpx(t *testing.T) {
	p := peerProject(t)
	model := agenttest.New(t, agenttest.Call("str_replace", fixArguments), agenttest.Say("Fixed."))
	agent := harness.Binary + " acp " + strings.Join(modelFlags(model), " ")
	wantPhrases(t, p.Run("acpx", "--agent", agent, "--approve-all", "exec", "Fix it"), "Passed", "Applied 1 hunk")
	p.WantFile("a.txt", "good\n")
}

func configureCodex(p *harness.Project, model *agenttest.Model, more string) []string {
	p.Write(harness.Files{p.Home + "/.codex/config.toml": fmt.Sprintf(`model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = %q
wire_api = "responses"
env_key = "OPENAI_API_KEY"
%s`, model.BaseURL("openai"), more)})
	p.Env = append(p.Env, "OPENAI_API_KEY=made-up-secret")
	return []string{"codex", "exec", "-m", "gpt-5.5", "-s", "danger-full-access", "Fix it"}
}

func configureOpencode(p *harness.Project, model *agenttest.Model, config harness.Object) []string {
	config["model"] = "mock/scripted"
	config["provider"] = harness.Object{"mock": harness.Object{
		"npm": "@ai-sdk/openai-compatible", "models": harness.Object{"scripted": harness.Object{}},
		"options": harness.Object{"baseURL": model.BaseURL("openai"), "apiKey": "none"},
	}}
	encoded, _ := json.Marshal(config)
	p.Write(harness.Files{p.Home + "/.config/opencode/opencode.json": string(encoded)})
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"} {
		p.Env = append(p.Env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	return []string{"opencode", "run", "--title", "Fix", "Fix it"} // or it would ask the model for a title
}

func TestPeerCodexUnderRun(t *testing.T) {
	p := peerProject(t)
	before := p.Tree()
	model := agenttest.New(t, codexCall(nil, "exec_command", agenttest.Args{"cmd": "sed -i s/bad/good/ a.txt"}), codexIsDone)
	p.Tenon(append([]string{"run", "--network", "--"}, configureCodex(p, model, "")...)...).Want(0, "Fixed.", "+good")
	wantTestedDiff(t, p, before)
}

func TestPeerOpencodeUnderRun(t *testing.T) {
	p := peerProject(t)
	before := p.Tree()
	model := agenttest.New(t, agenttest.Call("bash", agenttest.Args{"command": "sed -i s/bad/good/ a.txt", "description": "Fix"}), agenttest.Say("Fixed."))
	p.Tenon(append([]string{"run", "--network", "--"}, configureOpencode(p, model, harness.Object{})...)...).Want(0, "Fixed.", "+good")
	wantTestedDiff(t, p, before)
}

// forCodex is a reply of one item, in the Responses API's events.
func forCodex(item harness.Object) agenttest.Reply {
	encoded, _ := json.Marshal(item)
	return agenttest.Reply{Raw: fmt.Sprintf("data: {\"type\":\"response.output_item.done\",\"item\":%s}\n\n"+
		"data: {\"type\":\"response.completed\",\"response\":{\"id\":\"r\"}}\n\n", encoded)}
}

var codexIsDone = forCodex(harness.Object{
	"type": "message", "role": "assistant", "content": []harness.Object{{"type": "output_text", "text": "Fixed."}},
})

func codexCall(namespace any, name string, arguments agenttest.Args) agenttest.Reply {
	encoded, _ := json.Marshal(arguments)
	return forCodex(harness.Object{
		"type": "function_call", "call_id": "call_" + name, "namespace": namespace, "name": name, "arguments": string(encoded),
	})
}

func TestPeerCodexThroughMCP(t *testing.T) {
	p := peerProject(t)
	before := p.Tree()
	model := agenttest.New(t, codexCall("mcp__tenon", "str_replace", fixArguments), codexCall("mcp__tenon", "submit", agenttest.Args{}), codexIsDone)
	args := configureCodex(p, model, fmt.Sprintf("[mcp_servers.tenon]\ncommand = %q\nargs = [\"mcp\"]\nrequired = true\n", harness.Binary))
	p.Run(args[0], args[1:]...)
	wantPhrases(t, model.Saw(2), "Passed")
	wantTestedDiff(t, p, before)
}

func TestPeerOpencodeThroughMCP(t *testing.T) {
	p := peerProject(t)
	before := p.Tree()
	model := agenttest.New(t, agenttest.Call("tenon_str_replace", fixArguments), agenttest.Call("tenon_submit", agenttest.Args{}), agenttest.Say("Fixed."))
	args := configureOpencode(p, model, harness.Object{
		"mcp":        harness.Object{"tenon": harness.Object{"type": "local", "command": []string{harness.Binary, "mcp"}}},
		"permission": harness.Object{"*": "deny", "tenon_*": "allow"},
	})
	p.Run(args[0], args[1:]...)
	wantPhrases(t, model.Saw(2), "Passed")
	wantTestedDiff(t, p, before)
}
