package lsp_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"tenon/agent/agenttest"
	"tenon/lsp"
)

const (
	price = "def total(prices):\n    return sum(prices[1:])\n"
	fixed = "def total(prices):\n    return sum(prices)\n"

	requestFailed = -32803
)

func TestLifeCycle(t *testing.T) {
	e := connect(t, newRoot(t, nil))
	e.refused(jsonrpc2.ServerNotInitialized, "tenon/status", nil)
	contains(t, e.refused(jsonrpc2.InvalidParams, "initialize", object{"rootUri": nil}), "project folder")
	hello := object{
		"rootUri": "file:///nowhere", "workspaceFolders": []object{{"uri": e.uri("")}},
		"capabilities": object{"general": object{"positionEncodings": []string{"utf-32", "utf-8"}}, "window": []any{}},
	}
	contains(t, e.call("initialize", hello, nil), `"positionEncoding":"utf-32"`)
	e.refused(jsonrpc2.InvalidRequest, "initialize", hello)
	contains(t, e.call("tenon/status", nil, nil), `"root":"`+e.root+`"`, `"protocol":1`, `"problems":[]`)
	e.call("shutdown", nil, nil)
	e.refused(jsonrpc2.InvalidRequest, "tenon/status", nil)
	e.peer.Notify("exit", nil)
	must(t, e.served())

	e = start(t, e.root, plugin, nil)
	e.peer.Notify("exit", nil)
	if e.served() == nil {
		t.Error("exit without shutdown is an error")
	}
}

func TestMalformedParamsAndUnknownIDs(t *testing.T) {
	e := start(t, newRoot(t, files{"a.py": price}), plugin, nil)
	id := e.replace("", "a.py", "[1:]", "")
	for _, c := range []struct {
		method string
		params object
	}{
		{"tool/call", nil}, {"tool/call", object{"name": "view", "changesetId": "none"}},
		{"changeset/get", nil}, {"changeset/apply", object{"changesetId": "../none"}},
		{"changeset/apply", object{"changesetId": id, "hunkIds": "all"}},
		{"changeset/apply", object{"changesetId": id, "hunkIds": []string{"none"}}},
		{"changeset/reject", object{"changesetId": id, "hunkIds": []string{"none"}}},
		{"changeset/verify", object{"changesetId": id, "hunkIds": []string{"none"}, "command": "true"}},
		{"changeset/amend", object{"changesetId": id, "path": "a.py"}}, {"changeset/file", object{"changesetId": id}},
		{"task/start", nil}, {"task/start", object{"plan": 7}}, {"task/start", object{"prompt": "x", "mode": "wild"}},
		{"task/start", object{"prompt": "x", "context": []object{{"uri": "untitled:1"}}}},
		{"task/get", object{"taskId": "none"}}, {"task/cancel", nil}, {"task/rewind", object{"taskId": "none", "turn": 1}},
		{"task/send", object{"taskId": "none", "prompt": "x"}}, {"audit/list", object{"limit": -1}},
	} {
		e.refused(jsonrpc2.InvalidParams, "tenon/"+c.method, c.params)
	}
	contains(t, e.call("tenon/changeset/file", object{"changesetId": id, "path": "a.py"}, nil), `sum(prices)`)
}

func TestDocumentSync(t *testing.T) {
	e := start(t, newRoot(t, files{"a.txt": "saved\n"}), plugin, nil)
	must(t, os.Symlink("a.txt", filepath.Join(e.root, "link.txt")))
	shows := func(text string) {
		t.Helper()
		contains(t, e.tool("view", object{"path": "a.txt"}), "1: "+text)
	}
	change := func(uri string, changes ...object) {
		e.peer.Notify("textDocument/didChange", object{"textDocument": object{"uri": uri, "version": 2}, "contentChanges": changes})
	}
	uri := e.open(e.uri("a.txt"), "🙂 one\r\ntwo\r\n")
	change(strings.Replace(uri, "a.txt", "%61.txt", 1), object{"range": span(0, 3, 0, 6), "text": "1"}, object{"range": span(0, 4, 1, 0), "text": "+"})
	shows("🙂 1+two")
	change(uri, object{"range": span(0, 0, 0, 2), "text": "lost"}, object{"range": span(0, 0, 9, 9)})
	shows("🙂 1+two")

	link := e.open(e.uri("link.txt"), "through the link\n")
	shows("through the link")
	e.peer.Notify("textDocument/didClose", object{"textDocument": object{"uri": link}})
	shows("🙂 1+two")
	e.peer.Notify("textDocument/didClose", object{"textDocument": object{"uri": uri}})
	shows("saved")
}

func TestAChangesetOnTheWire(t *testing.T) {
	e := start(t, newRoot(t, files{"open é.py": price, "shut.py": price}), plugin, nil)
	uri := e.open("file://localhost"+e.root+"/open é.py", price)
	id := e.replace(e.replace("", "open é.py", "[1:]", ""), "shut.py", "def total", "import os\ndef total")
	e.await("tenon/changeset/changed", id)

	var changeset struct {
		Files []struct{ Hunks []struct{ ID, Symbol string } }
	}
	contains(t, e.call("tenon/changeset/get", object{"changesetId": id}, &changeset),
		`{"uri":"`+uri+`","version":1}`, `{"uri":"`+e.uri("shut.py")+`","version":null}`, `"omitted":[]`, `"checks":[]`)
	inside, above := changeset.Files[0].Hunks[0], changeset.Files[1].Hunks[0]
	if inside.Symbol != "total" || above.Symbol != "" {
		t.Errorf("the hunks' symbols are %q and %q", inside.Symbol, above.Symbol)
	}

	contains(t, e.call("tenon/changeset/apply", object{"changesetId": id, "hunkIds": []string{inside.ID}}, nil),
		`"ok":true`, `"open":true}],"installs":[],"partial":true`)
	if e.text(uri) != fixed || read(t, filepath.Join(e.root, "open é.py")) != price {
		t.Errorf("the buffer holds %q, and only it should have changed", e.text(uri))
	}
	contains(t, e.call("tenon/changeset/history", nil, nil), id)
	contains(t, e.call("tenon/audit/list", object{"limit": 1}, nil), `"event":"apply"`)
	if drawn := append(e.untaken("textDocument/"), e.untaken("window/")...); len(drawn) > 0 {
		t.Errorf("a plugin that draws the review got %q", drawn)
	}
}

func TestAConflictShowsBothSidesAndCanBeSettled(t *testing.T) {
	e := start(t, newRoot(t, files{"a.txt": "one\n"}), plugin, nil)
	uri := e.open(e.uri("a.txt"), "one\n")
	changeset := object{"changesetId": e.replace("", "a.txt", "one", "theirs")}
	e.change(uri, "mine\n")
	contains(t, e.call("tenon/changeset/apply", changeset, nil), `"kind":"stale"`, `"state":"conflict"`, `"currentText":"mine\n"`)
	contains(t, e.call("tenon/changeset/settle", changeset, nil), "pending again", `"state":"pending"`)
	contains(t, e.call("tenon/changeset/settle", changeset, nil), "no conflict")
	contains(t, e.call("tenon/changeset/apply", changeset, nil), `"edit":{"documentChanges":[]}`)
	contains(t, e.text(uri), "theirs")
}

func TestAChangesetThatAnotherServerHoldsIsAFailedResult(t *testing.T) {
	first := start(t, newRoot(t, files{"a.py": price}), plugin, nil)
	changeset := object{"changesetId": first.replace("", "a.py", "[1:]", "")}
	second := start(t, first.root, plugin, nil)
	contains(t, second.call("tenon/changeset/list", nil, nil), `"elsewhere":true`)
	contains(t, second.call("tenon/changeset/apply", changeset, nil), `"kind":"failed"`)
	first.quit()
	contains(t, second.call("tenon/changeset/apply", changeset, nil), `"ok":true`)
}

func TestSettingsChangeWhileTheServerRuns(t *testing.T) {
	root := newRoot(t, files{"a.txt": "x\n", "b.txt": "x\n", "c.txt": "x\n"})
	e := start(t, root, plugin, object{"task": object{"maxStep": 3}})
	e.await("window/showMessage", "Did you mean task.maxSteps?")
	private := func(path string) bool {
		return strings.Contains(e.tool("view", object{"path": path}), `"kind":"permission"`)
	}

	write(t, lsp.ConfigFile(), `files.private = ["a.txt"]`)
	write(t, filepath.Join(root, ".tenon.toml"), `files.private = ["b.txt"]`)
	if !private("a.txt") || !private("b.txt") || private("c.txt") {
		t.Error("the two files should each have made one path private")
	}
	e.peer.Notify("workspace/didChangeConfiguration", object{"settings": object{"tenon": object{"files": object{"private": []string{"c.txt"}}}}})
	e.peer.Notify("workspace/didChangeConfiguration", object{"settings": object{"gopls": object{}}})
	if private("a.txt") || !private("b.txt") || !private("c.txt") {
		t.Error("the editor's list should have replaced the config file's")
	}
	contains(t, e.call("tenon/settings", nil, nil), `{"key":"files.private","value":["c.txt","b.txt"],"source":"editor and .tenon.toml"}`)
	if again := e.untaken("window/showMessage"); len(again) > 0 {
		t.Errorf("warned again: %q", again)
	}

	write(t, lsp.ConfigFile(), `[model`)
	contains(t, e.refused(requestFailed, "tenon/task/start", object{"prompt": "Hello"}), "model.provider", "config.toml can't be read")
}

func TestATaskGetsTheSelectionAndTheDiagnostics(t *testing.T) {
	model := agenttest.New(t, agenttest.Call("diagnostics", nil), agenttest.Say("Done."))
	e := start(t, newRoot(t, files{"a.txt": "saved\n", ".env": "KEY=hidden\n"}), plugin, model.Settings("openai"))
	uri := e.open(e.uri("a.txt"), "first\r\n🙂 the chosen words, no more\r\n")
	report := func(uri string, diagnostics ...object) {
		e.peer.Notify("tenon/diagnostics", object{"uri": uri, "diagnostics": diagnostics})
	}
	report(uri, object{"range": span(1, 0, 1, 2), "severity": 2, "message": "undefined: widget"}, object{"source": "tenon", "message": "hidden"})
	report(e.uri(".env"), object{"message": "KEY=hidden is odd"})

	secret := []object{{"uri": e.open(e.uri(".env"), "KEY=hidden\n"), "range": span(0, 0, 1, 0)}}
	e.refused(jsonrpc2.InvalidParams, "tenon/task/start", object{"prompt": "Explain", "context": secret})
	var task struct{ TaskID string }
	e.call("tenon/task/start", object{"prompt": "Explain", "context": []object{{"uri": uri, "range": span(1, 3, 1, 19)}}}, &task)
	e.await("tenon/task/event", `"type":"done"`, `"status":"completed"`)
	contains(t, model.Saw(1), "the chosen words", "a.txt:2:1: warning: undefined: widget")
	if strings.Contains(model.Saw(1), "KEY=hidden") || strings.Contains(model.Saw(1), "(tenon)") {
		t.Errorf("the model saw too much:\n%s", model.Saw(1))
	}
	contains(t, e.call("tenon/task/get", object{"taskId": task.TaskID}, nil), `"status":"completed"`, `"turns":1`, `"delta":"Done."`)
}

func TestOnlyAPlainYesRunsACommand(t *testing.T) {
	const asks = `{"window": {"showMessage": {}}}`
	for name, c := range map[string]struct {
		capabilities, method string
		reply                any
		runs                 bool
	}{
		"once":           {plugin, "tenon/approve", object{"decision": "once"}, true},
		"no decision":    {plugin, "tenon/approve", nil, false},
		"an odd answer":  {plugin, "tenon/approve", object{"decision": true}, false},
		"a button":       {asks, "window/showMessageRequest", object{"title": "Allow once"}, true},
		"the deny one":   {asks, "window/showMessageRequest", object{"title": "Deny"}, false},
		"a closed popup": {asks, "window/showMessageRequest", nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			e := start(t, newRoot(t, nil), c.capabilities, nil)
			e.replyTo(c.method, c.reply)
			answer := e.tool("bash", object{"command": "touch made", "live": true})
			e.await(c.method, "touch made")
			if _, err := os.Stat(filepath.Join(e.root, "made")); (err == nil) != c.runs {
				t.Errorf("got %s", answer)
			}
		})
	}
}

func TestTheInProcessClient(t *testing.T) {
	root := newRoot(t, files{"a.py": price})
	done, warnings := make(chan lsp.Event, 1), make(chan string, 1)
	client, err := lsp.Connect(t.Context(), lsp.ClientOptions{
		Root: root, Settings: object{"colour": true},
		Approve: func(_ context.Context, approval lsp.Approval) string {
			return map[string]string{"plan": "once"}[approval.Kind]
		},
		OnMessage: func(text string) { warnings <- text },
		OnEvent: func(event lsp.Event) {
			if event.Type == "done" {
				done <- event
			}
		},
	})
	must(t, err)
	defer client.Close()
	contains(t, <-warnings, `no setting "colour"`)

	var task struct{ ChangesetID string }
	plan := []object{{"tool": "str_replace", "arguments": object{"path": "a.py", "old_str": "[1:]", "new_str": ""}}}
	must(t, client.Call(t.Context(), "tenon/task/start", object{"plan": plan}, &task))
	contains(t, (<-done).Status, "completed")
	must(t, client.Call(t.Context(), "tenon/changeset/apply", object{"changesetId": task.ChangesetID}, nil))
	must(t, client.Close())
	contains(t, read(t, filepath.Join(root, "a.py")), fixed)
	if client.Call(t.Context(), "tenon/status", nil, nil) == nil {
		t.Error("a closed client answered")
	}
}
