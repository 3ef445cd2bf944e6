package lsp_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/internal/api"
	"tenon/lsp/internal/editor"
)

type codeAction struct {
	Title   string
	Command struct {
		Command   string            `json:"command"`
		Arguments []json.RawMessage `json:"arguments"`
	}
}

func (e *fakeEditor) actions(uri string, at, context object) (actions []codeAction) {
	e.Helper()
	e.call("textDocument/codeAction", object{"textDocument": object{"uri": uri}, "range": at, "context": context}, &actions)
	return actions
}

// menu is the titles of the code actions at a range, one a line.
func (e *fakeEditor) menu(uri string, at, context object) string {
	e.Helper()
	var titles []string
	for _, action := range e.actions(uri, at, context) {
		titles = append(titles, strings.TrimPrefix(action.Title, "Tenon: "))
	}
	return strings.Join(titles, "\n")
}

func (e *fakeEditor) find(uri string, line int, title string) codeAction {
	e.Helper()
	actions := e.actions(uri, span(line, 0, line, 0), nil)
	at := slices.IndexFunc(actions, func(action codeAction) bool { return strings.Contains(action.Title, title) })
	if at < 0 {
		e.Fatalf("no %q among:\n%s", title, e.menu(uri, span(line, 0, line, 0), nil))
	}
	return actions[at]
}

// choose runs the code action with a title on a line.
func (e *fakeEditor) choose(uri string, line int, title string) {
	e.Helper()
	e.call("workspace/executeCommand", e.find(uri, line, title).Command, nil)
}

func (e *fakeEditor) execute(command string, arguments ...any) string {
	e.Helper()
	return e.call("workspace/executeCommand", object{"command": command, "arguments": arguments}, nil)
}

// page awaits a page that the server opens, and returns its URI and text.
func (e *fakeEditor) page(extension string) (uri, text string) {
	e.Helper()
	var shown struct{ URI string }
	must(e.T, json.Unmarshal([]byte(e.await("window/showDocument", extension+`"`)), &shown))
	path, _ := editor.FilePath(shown.URI)
	return shown.URI, read(e.T, path)
}

func lineOf(text, part string) int {
	return strings.Count(text[:strings.Index(text, part)], "\n")
}

// withModel are settings under which test runs without a question in either shadow.
func withModel(model *agenttest.Model, test string) object {
	settings := model.Settings("openai")
	settings["task"], settings["shell"] = object{"check": test}, object{"allow": []string{"grep"}}
	return settings
}

var fixPrice = agenttest.Call("str_replace", agenttest.Args{"path": "price.py", "old_str": "[1:]", "new_str": ""})

func TestNothingAdvertisedTakesOverFromTheLanguagesServer(t *testing.T) {
	for capabilities, want := range map[string]string{
		plain:  "codeActionProvider codeLensProvider executeCommandProvider experimental hoverProvider positionEncoding textDocumentSync",
		plugin: "codeActionProvider experimental positionEncoding textDocumentSync",
	} {
		var hello struct{ Capabilities object }
		must(t, json.Unmarshal([]byte(start(t, newRoot(t, nil), capabilities, nil).hello), &hello))
		if got := strings.Join(slices.Sorted(maps.Keys(hello.Capabilities)), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTaskActionsFitWhatIsUnderTheCursor(t *testing.T) {
	e := start(t, newRoot(t, nil), plain, nil)
	uri := e.open(e.uri("a.py"), price+"\n\n# Add a mean,\n# rounded.\nprint('# no comment')\n")
	problem := object{"diagnostics": []object{{"range": span(7, 0, 7, 1), "message": "x is unused"}, {"source": "tenon", "message": "Proposed"}}}
	for name, c := range map[string]struct {
		at, context object
		want        string
	}{
		"a symbol":          {span(1, 4, 1, 5), nil, "Fix total\nExplain total\nAdd tests for total\nDocument total"},
		"a selection":       {span(1, 4, 1, 12), nil, "Fix this\nExplain this\nAdd tests for this\nDocument this"},
		"a comment":         {span(5, 0, 5, 0), nil, "Do what this comment says"},
		"a diagnostic":      {span(6, 0, 6, 0), problem, `Fix "x is unused"`},
		"nothing":           {span(2, 0, 2, 0), nil, ""},
		"a moving cursor":   {span(1, 4, 1, 4), object{"triggerKind": 2}, ""},
		"actions upon save": {span(0, 0, 7, 0), object{"only": []string{"source.organizeImports"}}, ""},
	} {
		if got := e.menu(uri, c.at, c.context); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	contains(t, string(e.find(uri, 5, "comment").Command.Arguments[0]), `"prompt":"Add a mean,\n# rounded.`)
}

func TestFromACodeActionToAnAcceptedDiff(t *testing.T) {
	model := agenttest.New(t, fixPrice, agenttest.Say("The first price was skipped."))
	e := start(t, newRoot(t, files{"price.py": price}), plain, withModel(model, "grep -F 'sum(prices)' price.py"))
	uri := e.open(e.uri("price.py"), price)
	e.choose(uri, 1, "Fix total")

	page, text := e.page(".diff")
	contains(t, text, "# Fix total\n# Passed\n# Check: grep", "# The first price was skipped.", "@@ -1,2 +1,2 @@\n def total(prices):\n-    return sum(prices[1:])\n+    return sum(prices)\n")
	e.await("$/progress", `"begin"`, `"cancellable":true`)
	e.await("$/progress", `"end"`)
	e.await("textDocument/publishDiagnostics", uri, `"severity":4`, "return sum(prices)")
	document := object{"textDocument": object{"uri": uri}, "position": object{"line": 1}}
	contains(t, e.call("textDocument/codeLens", document, nil), "Accept this hunk", "Reject this hunk", "tests passed")
	contains(t, e.call("textDocument/hover", document, nil), `+    return sum(prices)\n`)
	document["position"] = object{"line": 0}
	contains(t, "("+e.call("textDocument/hover", document, nil)+")", "(null)")

	e.choose(page, 0, "Accept all (1 hunk, tests passed)")
	e.await("window/showDocument", uri)
	e.await("textDocument/publishDiagnostics", uri, `"diagnostics":[]`)
	contains(t, e.text(uri), fixed)
	e.choose(uri, 0, "Undo the last accept")
	contains(t, e.text(uri), price)
	e.choose(uri, 1, "Verify")
	e.await("window/showMessage", "Passed")

	e.call("shutdown", nil, nil) // Helix kills the server next
	path, _ := editor.FilePath(page)
	if _, err := os.Stat(path); err == nil {
		t.Error("the page outlived the shutdown")
	}
}

func TestHunksAreSettledOneByOneOnThePage(t *testing.T) {
	const text = "1\n2\n3\n4\n5\n"
	e := start(t, newRoot(t, files{"a.txt": text}), plain, nil)
	id := e.replace(e.replace(e.replace("", "a.txt", "1", "one"), "a.txt", "3", "three"), "a.txt", "5", "five")
	e.execute("tenon.review")
	page, diff := e.page(".diff")

	e.choose(page, lineOf(diff, "+one"), "Reject this hunk")
	e.await("textDocument/publishDiagnostics", page, "No longer pending")
	e.await("window/showDocument", page, fmt.Sprintf(`"line":%d`, lineOf(diff, "@@ -3")))
	e.choose(page, lineOf(diff, "+three"), "Accept this hunk")
	contains(t, read(t, filepath.Join(e.root, "a.txt")), "1\n2\nthree\n4\n5\n")

	all := e.find(page, 0, "Accept all (1 hunk, untested)")
	e.replace(id, "a.txt", "2", "unseen")
	contains(t, e.call("workspace/executeCommand", all.Command, nil), `"kind":"stale"`)
	contains(t, e.execute("tenon.accept"), `"kind":"stale"`)
	e.choose(page, 0, "Open the newer diff")
	page, diff = e.page("-2.diff")
	contains(t, diff, "+unseen")

	e.change(e.open(page, diff), "\n\n"+diff)
	if menu := e.menu(page, span(0, 0, 99, 0), nil); !strings.HasPrefix(menu, "Review") {
		t.Errorf("a page whose lines have moved offers:\n%s", menu)
	}
}

func TestEachAcceptCanBeUndoneInTurn(t *testing.T) {
	e := start(t, newRoot(t, files{"a.txt": "a\n", "b.txt": "b\n"}), plain, nil)
	for _, name := range []string{"a", "b"} {
		e.execute("tenon.accept", object{"changesetId": e.replace("", name+".txt", name, "changed")})
	}
	for _, name := range []string{"b", "a"} {
		e.choose(e.uri("c.txt"), 0, "Undo the last accept")
		if got := read(t, filepath.Join(e.root, name+".txt")); got != name+"\n" {
			t.Errorf("%s.txt holds %q", name, got)
		}
	}
	if menu := e.menu(e.uri("c.txt"), span(0, 0, 0, 0), nil); strings.Contains(menu, "Undo") {
		t.Errorf("with nothing to undo, the menu is:\n%s", menu)
	}
}

func TestAConflictOffersMineTheirsOrRedo(t *testing.T) {
	model := agenttest.New(t, fixPrice, agenttest.Say("Done."), agenttest.Say("It is right already."))
	e := start(t, newRoot(t, files{"price.py": price}), plain, withModel(model, ""))
	uri := e.open(e.uri("price.py"), price)
	e.execute("tenon.task", "Fix", "it")
	e.page(".diff")
	e.change(uri, strings.Replace(price, "1:", "2:", 1))
	e.await("textDocument/publishDiagnostics", "Conflict")
	if menu := e.menu(uri, span(1, 0, 1, 0), nil); !strings.Contains(menu, "Keep my lines") || strings.Contains(menu, "Accept") {
		t.Errorf("the menu is:\n%s", menu)
	}
	e.choose(uri, 1, "Redo it")
	_, diff := e.page(".diff")
	contains(t, diff, "CONFLICT", "-    return sum(prices[2:])")
	contains(t, model.Saw(2), "I edited price.py at line 2")
	e.choose(uri, 1, "Take the proposal")
	e.choose(uri, 1, "Accept this hunk")
	contains(t, e.text(uri), fixed)
}

func TestAPageNeverTakesTheFocusFromSomeoneWhoHasTyped(t *testing.T) {
	hold := make(chan struct{})
	model := agenttest.New(t, agenttest.Reply{Text: "It adds prices.", Hold: hold})
	e := start(t, newRoot(t, files{"price.py": price}), plain, withModel(model, ""))
	uri := e.open(e.uri("price.py"), price)
	e.choose(uri, 0, "Explain total")
	e.change(uri, price+"# typing\n")
	e.find(uri, 0, "Cancel")
	close(hold)
	e.await("window/showMessage", "The answer is ready. See the code actions.")
	if opened := e.untaken("window/showDocument"); len(opened) > 0 {
		t.Errorf("opened %q", opened)
	}
	e.choose(uri, 0, "Read the answer")
	_, answer := e.page(".md")
	contains(t, answer, "It adds prices.")
}

func TestProgressCanBeCancelled(t *testing.T) {
	hold := make(chan struct{})
	defer close(hold)
	model := agenttest.New(t, agenttest.Reply{Text: "Thinking it over.", Hold: hold})
	e := start(t, newRoot(t, nil), plain, withModel(model, ""))
	e.execute("tenon.task", "Take your time")
	e.peer.Notify("window/workDoneProgress/cancel", json.RawMessage(e.await("$/progress", `"begin"`)))
	e.await("tenon/task/event", `"status":"cancelled"`)
	e.await("$/progress", `"end"`)
}

func TestShutdownEndsATaskThatWaitsForAnAnswer(t *testing.T) {
	model := agenttest.New(t, agenttest.Call("bash", agenttest.Args{"command": "touch made", "live": true}))
	e := start(t, newRoot(t, nil), plain, withModel(model, ""))
	e.execute("tenon.task", "Make a file")
	e.await("window/showMessage", "touch made")
	e.call("shutdown", nil, nil)
	e.await("tenon/task/event", `"status":"cancelled"`)
}

func TestQuestionsAreAnsweredWithCodeActions(t *testing.T) {
	long := "touch" + strings.Repeat(" ", 210) + "long"
	live := func(command string) agenttest.Reply {
		return agenttest.Call("bash", agenttest.Args{"command": command, "live": true})
	}
	model := agenttest.New(t, live("touch short"), live("touch denied"), live(long), agenttest.Say("Done."))
	e := start(t, newRoot(t, files{"a.txt": ""}), plain, withModel(model, ""))
	uri := e.open(e.uri("a.txt"), "")
	e.execute("tenon.task", "Make files")

	e.await("window/showMessage", "touch short")
	first := e.find(uri, 0, "Allow once: Run live: touch short")
	e.call("workspace/executeCommand", first.Command, nil)
	e.await("window/showMessage", "touch denied")
	e.refused(requestFailed, "workspace/executeCommand", first.Command)
	e.change(uri, "typing")
	e.choose(uri, 0, "Deny")

	e.await("window/showMessage", "touch…")
	if menu := e.menu(uri, span(0, 0, 0, 0), nil); strings.Contains(menu, "llow") {
		t.Errorf("a yes is offered for a command that can't be read whole:\n%s", menu)
	}
	e.choose(uri, 0, "Read the whole question")
	page, text := e.page(".md")
	contains(t, text, "touch", "long", "real files")
	if slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return len(line) > 80 }) {
		t.Errorf("part of the question is off the screen:\n%s", text)
	}
	e.choose(page, 0, "Allow once")
	e.await("tenon/task/event", `"type":"done"`)
	made, _ := filepath.Glob(filepath.Join(e.root, "*"))
	if want := []string{e.root + "/a.txt", e.root + "/long", e.root + "/short"}; !slices.Equal(made, want) {
		t.Errorf("got %q, want %q", made, want)
	}
}

func TestWhatIsPendingComesBackAfterARestart(t *testing.T) {
	e := start(t, newRoot(t, files{"price.py": price}), plain, nil)
	e.replace("", "price.py", "[1:]", "")
	e.quit()
	e = start(t, e.root, plain, nil)
	e.await("window/showMessage", "1 earlier change")
	e.await("textDocument/publishDiagnostics", e.open(e.uri("price.py"), price), "Proposed")
}

func TestAnApplyOffersTheInstallsWithoutWaitingForTheAnswer(t *testing.T) {
	bin := t.TempDir()
	write(t, bin+"/npm", "#!/bin/sh\nmkdir -p node_modules/p && echo code > node_modules/p/index.js && echo p > package-lock.json\n")
	must(t, os.Chmod(bin+"/npm", 0o755))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	e := start(t, newRoot(t, files{"package.json": "{}"}), plain, object{"shell": object{"allow": []string{"npm"}}})
	contains(t, e.tool("bash", object{"command": "npm install", "network": true}), `"ok":true`)
	contains(t, e.execute("tenon.accept"), `"installs":["npm install"]`)
	e.await("window/showMessage", "Install for real: npm install")
	e.choose(e.uri("package.json"), 0, "Allow once")
	e.await("window/showMessage", "Ran `npm install`")
	contains(t, read(t, filepath.Join(e.root, "node_modules/p/index.js")), "code")
}

func TestARejectCanBeRestoredFromTheMenu(t *testing.T) {
	e := start(t, newRoot(t, files{"a.txt": "a\n"}), plain, nil)
	e.replace("", "a.txt", "a", "changed")
	e.execute("tenon.review")
	page, _ := e.page(".diff")
	e.choose(page, 0, "Reject all")
	e.await("textDocument/publishDiagnostics", page, "No longer pending")
	e.choose(page, 0, "Restore the last reject")
	e.await("textDocument/publishDiagnostics", page, `"diagnostics":[]`)
	contains(t, e.execute("tenon.accept", object{"changesetId": e.pendingID()}), `"ok":true`)
	contains(t, read(t, filepath.Join(e.root, "a.txt")), "changed")
}

func (e *fakeEditor) pendingID() string {
	e.Helper()
	var list api.ChangesetList
	e.call("tenon/changeset/list", nil, &list)
	return list.Changesets[0].ID
}

func TestABrokenChangeSaysSoBeforeItIsAccepted(t *testing.T) {
	const tests = "import unittest\nfrom price import total\n\n\nclass Total(unittest.TestCase):\n" +
		"    def test_all(self):\n        self.assertEqual(total([1, 2]), 3)\n"
	root := newRoot(t, files{"price.py": fixed, "test_price.py": tests})
	e := start(t, root, plain, object{"task": object{"check": "python3 -m unittest"}, "shell": object{"allow": []string{"python3"}}})
	uri := e.open(e.uri("price.py"), fixed)
	id := e.replace("", "price.py", "(prices)\n", "(prices[1:])\n")
	contains(t, e.call("tenon/changeset/verify", object{"changesetId": id}, nil), `"outcome":"broken"`, `"caution":`)
	contains(t, e.menu(uri, span(1, 0, 1, 0), nil), "Accept this hunk anyway (BREAKS TESTS)", "Accept all anyway (1 hunk, BREAKS TESTS)")

	contains(t, e.execute("tenon.accept"), `"ok":false`, "Run it again to accept anyway")
	contains(t, e.text(uri), fixed)
	e.execute("tenon.review")
	page, text := e.page(".diff")
	e.choose(page, lineOf(text, "# New failure: "), "Go to test_price.py:7")
	e.await("window/showDocument", e.uri("test_price.py"), `"line":6`)
	contains(t, e.execute("tenon.accept"), `"ok":true`)
}

func TestATestLeadsToItsLineInTheDiffOrInTheFile(t *testing.T) {
	e := start(t, newRoot(t, files{"a.txt": "1\n2\n3\n4\n5\n6\n7\n8\n9\n"}), plain, nil)
	e.replace("", "a.txt", "2\n", "two\nand\nmore\n")
	e.execute("tenon.review")
	page, text := e.page(".diff")
	e.execute("tenon.review", object{"from": page, "at": object{"path": "a.txt", "line": 3}})
	e.await("window/showDocument", page, fmt.Sprintf(`"line":%d`, lineOf(text, "+and")))
	e.execute("tenon.review", object{"from": page, "at": object{"path": "a.txt", "line": 11}})
	e.await("window/showDocument", e.uri("a.txt"), `"line":8`)
}
