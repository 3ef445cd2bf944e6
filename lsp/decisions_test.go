package lsp_test

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"tenon/agent/agenttest"
	"tenon/internal/api"
)

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%s", part, text)
		}
	}
}

func (e *fakeEditor) act(action string, params object) string {
	e.Helper()
	return e.call("tenon/changeset/"+action, params, nil)
}

func TestDecisionsAreTakenBackInTurnAndSayWhoseTheyWere(t *testing.T) {
	e := start(t, newRoot(t, files{"a.txt": "a\n", "b.txt": "b\n"}), plugin, nil)
	contains(t, e.act("undo", nil), `"not_found"`, "no apply to undo")
	first, second := e.replace("", "a.txt", "a", "A"), e.replace("", "b.txt", "b", "B")
	contains(t, e.act("apply", object{"changesetId": first}), `"applyId":"a1"`)
	contains(t, e.act("reject", object{"changesetId": second}), `"canRestore":true`)
	lacks(t, e.act("history", nil), second)
	contains(t, e.act("history", object{"rejected": true}), second, `"applyId":"a1"`, `"outcome":"untested"`)

	contains(t, e.act("takeBack", nil), `Restored 1 rejected hunk of \"`, second)
	contains(t, e.act("takeBack", nil), `Undid 1 hunk of \"`, first)
	contains(t, e.act("takeBack", nil), `"not_found"`)
	contains(t, read(t, filepath.Join(e.root, "a.txt")), "a\n")
	e.act("reject", object{"changesetId": first})
	contains(t, e.act("restore", nil), `"ok":true`, first)
	e.refused(jsonrpc2.InvalidParams, "tenon/changeset/undo", object{"changesetId": first, "applyId": "a9"})
}

func TestAClientCanAskForLess(t *testing.T) {
	const less = `{"experimental": {"tenon": {"review": true, "omit": ["edit", "diff"]}}}`
	e := start(t, newRoot(t, files{"a.txt": "a\n", "b.txt": "b\n"}), less, nil)
	id := e.replace(e.replace("", "a.txt", "a", "A"), "b.txt", "b", "B")
	contains(t, e.act("get", object{"changesetId": id}), `"diff":""`, `"documentChanges":[]`, `"newText":"A\n"`)
	one := e.act("get", object{"changesetId": id, "omit": []string{}, "paths": []string{"b.txt"}})
	contains(t, one, `+B\n`, `"textDocument"`)
	lacks(t, one, `A\n`)
	lacks(t, e.act("apply", object{"changesetId": id, "omit": []string{"changeset"}}), `"changeset"`)
}

func git(t *testing.T, root string, args ...string) string {
	t.Helper()
	output, err := exec.Command("git", append([]string{"-C", root}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args[0], err, output)
	}
	return string(output)
}

func newRepository(t *testing.T, content files) string {
	root := newRoot(t, content)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	git(t, root, "init", "-q")
	git(t, root, "config", "user.name", "Test")
	git(t, root, "config", "user.email", "test@example.com")
	git(t, root, "add", ".")
	git(t, root, "commit", "-qm", "Start")
	return root
}

func TestACommitHoldsOnlyTheAcceptedFiles(t *testing.T) {
	root := newRepository(t, files{"a.txt": "a\n\n\n\nend\n", "old.txt": "old\n", "left.txt": "left\n", "mine.txt": "1\n", "i.txt": "i\n"})
	write(t, root+"/mine.txt", "2\n")
	git(t, root, "add", "mine.txt")
	write(t, root+"/i.txt", "not matched by [i].txt\n")
	write(t, root+"/a.txt", "a\n\n\n\nmy end\n")
	e := start(t, root, plugin, nil)
	id := e.replace(e.replace("", "a.txt", "a", "A"), "left.txt", "left", "pending")
	for name, arguments := range map[string]object{
		"write_file": {"path": "[i].txt", "content": "new\n"}, "move": {"path": "old.txt", "to": "moved.txt"},
	} {
		contains(t, e.call("tenon/tool/call", object{"name": name, "arguments": arguments, "changesetId": id}, nil), `"ok":true`)
	}
	e.call("tenon/changeset/verify", object{"changesetId": id, "title": "please tidy the files. Then more", "command": "true"}, nil)
	var changeset api.Changeset
	e.call("tenon/changeset/get", object{"changesetId": id}, &changeset)
	choice := api.Choice{ChangesetID: id}
	for _, file := range changeset.Files {
		if file.Path != "left.txt" {
			choice.HunkIDs = append(choice.HunkIDs, file.Hunks[0].ID)
		}
	}
	contains(t, e.call("tenon/changeset/commitMessage", choice, nil), `"message":"Tidy the files"`, "edits in a.txt would")

	hook := root + "/.git/hooks/pre-commit"
	write(t, hook, "#!/bin/sh\necho the hook says no; exit 1\n")
	must(t, os.Chmod(hook, 0o755))
	contains(t, e.call("tenon/changeset/commit", choice, nil), `"ok":false`, "accepted, but not committed", "the hook says no")
	contains(t, git(t, root, "status", "--porcelain"), "?? [i].txt")
	must(t, os.Remove(hook))
	contains(t, e.act("commit", object{"changesetId": id, "hunkIds": []string{}, "message": "#1: it's done"}), `"ok":true`, `"commit":"`)

	got := git(t, root, "show", "--name-status", "--no-renames", "--format=%s") + git(t, root, "status", "--porcelain")
	if want := "#1: it's done\n\nA\t[i].txt\nM\ta.txt\nA\tmoved.txt\nD\told.txt\n M i.txt\nM  mine.txt\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestACommitOfEarlierAcceptsWarnsOfOnlyThePersonsOwnEdits(t *testing.T) {
	const text = "one\r\n\r\n\r\ntwo\r\n\r\n\r\nend\r\n"
	root := newRepository(t, files{"a.txt": text, "before.txt": text, "after.txt": text, "old.txt": text})
	write(t, root+"/before.txt", text+"mine\r\n")
	write(t, root+"/untracked.txt", text)
	e := start(t, root, plugin, nil)
	id := ""
	for _, name := range []string{"a.txt", "before.txt", "after.txt", "old.txt", "untracked.txt"} {
		id = e.replace(id, name, "one", "1")
	}
	for name, arguments := range map[string]object{
		"write_file": {"path": "new.txt", "content": "new\n"}, "move": {"path": "old.txt", "to": "moved.txt"},
	} {
		contains(t, e.call("tenon/tool/call", object{"name": name, "arguments": arguments, "changesetId": id}, nil), `"ok":true`)
	}
	changeset := object{"changesetId": id}
	contains(t, e.act("apply", changeset), `"ok":true`)
	write(t, root+"/after.txt", strings.Replace(read(t, root+"/after.txt"), "end\r\n", "", 1))
	contains(t, e.act("commitMessage", changeset), "edits in after.txt, before.txt, untracked.txt would")

	contains(t, e.act("commit", changeset), `"ok":true`)
	e.replace(e.replace(id, "a.txt", "two", "2"), "new.txt", "new", "newer")
	contains(t, e.act("apply", changeset), `"ok":true`)
	lacks(t, e.act("commitMessage", changeset), "caution")
	e.open(e.uri("new.txt"), "newer\ntyped\n")
	contains(t, e.act("commitMessage", changeset), "edits in new.txt would")
}

func TestACommitNeverLeavesOutUnsavedTextOrHalfHappensOutsideARepository(t *testing.T) {
	e := start(t, newRoot(t, files{"a.txt": "a\n"}), plugin, nil)
	contains(t, e.act("commit", object{"changesetId": e.replace("", "a.txt", "a", "A")}), "nothing was accepted or committed")
	contains(t, read(t, e.root+"/a.txt"), "a\n")

	e = start(t, newRepository(t, files{"a.txt": "a\n", "b.txt": "b\n"}), plugin, nil)
	e.open(e.uri("a.txt"), "a\n")
	contains(t, e.act("commit", object{"changesetId": e.replace("", "a.txt", "a", "A")}), "Committed as")
	contains(t, git(t, e.root, "show"), "+A\n")
	e.open(e.uri("b.txt"), "b\n\ntyped\n")
	contains(t, e.act("commit", object{"changesetId": e.replace("", "b.txt", "b", "B")}), "Save b.txt in your editor")
	contains(t, read(t, e.root+"/b.txt"), "b\n")
}

func TestFileNamesAreCompleted(t *testing.T) {
	e := start(t, newRoot(t, files{
		"src/shop/Cart.py": "", "cart/readme.md": "", "docs/scarto.md": "", "c/a/r/t": "", "other": "",
		".env.cart": "", "build/cart.py": "", ".gitignore": "build\n",
	}), plugin, nil)
	var found api.FileList
	e.call("tenon/file/find", object{"query": "cart"}, &found)
	var paths []string
	for _, file := range found.Files {
		paths = append(paths, file.Path)
	}
	if want := []string{"src/shop/Cart.py", "cart/readme.md", "docs/scarto.md", "c/a/r/t"}; !slices.Equal(paths, want) {
		t.Errorf("got %q, want %q", paths, want)
	}
	contains(t, e.call("tenon/file/find", object{"limit": 1}, nil), `{"files":[{"path":"other","uri":"`+e.uri("other")+`"}]}`)
	e.refused(jsonrpc2.InvalidParams, "tenon/file/find", object{"limit": -1})
}

func TestAPromptCarriesAttachmentsAndCanBeWithdrawn(t *testing.T) {
	hold := make(chan struct{})
	model := agenttest.New(t, agenttest.Reply{Text: "Read.", Hold: hold}, agenttest.Say("Again."))
	e := start(t, newRoot(t, nil), plugin, withModel(model, ""))
	write(t, e.root+"/../outside.log", "from outside\n")
	write(t, e.root+"/../.env", "KEY=hidden\n")
	for _, uri := range []string{e.uri("../.env"), e.uri("../missing"), e.uri(".."), "data:text/plain", "data:,", "data:;base64,!"} {
		e.refused(jsonrpc2.InvalidParams, "tenon/task/start", object{"prompt": "Read", "context": []object{{"uri": uri}}})
	}
	var task api.TaskStarted
	e.call("tenon/task/start", object{"prompt": "Read", "context": []object{
		{"uri": e.uri("../outside.log")}, {"uri": "data:,plain%20words"},
		{"uri": "data:text/plain;base64," + base64.StdEncoding.EncodeToString([]byte("piped in")), "name": "stdin"},
	}}, &task)
	e.await("tenon/task/event", `"type":"text"`)
	contains(t, model.Saw(0), "from outside", "plain words", "piped in", "stdin")

	var sent api.Sent
	e.call("tenon/task/send", object{"taskId": task.TaskID, "prompt": "Never mind"}, &sent)
	contains(t, e.call("tenon/task/list", nil, nil), `"own":true`)
	e.call("tenon/task/withdraw", sent, nil)
	close(hold)
	e.await("tenon/task/event", `"type":"done"`)
	e.call("tenon/task/send", object{"taskId": task.TaskID, "prompt": "Go on", "mode": "ask", "model": "other"}, nil)
	e.await("tenon/task/event", `"type":"done"`, `"turn":2`)
	lacks(t, model.Saw(1), "Never mind")
	contains(t, e.call("tenon/task/list", nil, nil), `"mode":"ask"`, `"model":"other"`, `"own":false`)
	contains(t, e.act("get", object{"changesetId": task.TaskID}), `"id":"`+task.ChangesetID+`"`)
}

func TestAChangeOnDiskBringsACaution(t *testing.T) {
	root := newRoot(t, files{"a.txt": "a\n", "closed.txt": "x\n"})
	e := start(t, root, plugin, object{"task": object{"check": "grep A a.txt"}, "shell": object{"allow": []string{"grep"}}})
	changeset := object{"changesetId": e.replace("", "a.txt", "a", "A")}
	passed := e.act("verify", changeset)
	contains(t, passed, `"outcome":"passed"`)
	lacks(t, passed, `"caution":`)
	write(t, root+"/closed.txt", "y\n")
	contains(t, e.act("get", changeset), `"outcome":"stale"`, `"caution":`)
}

func TestAPartialAcceptGivesTheVerdictOnThatPart(t *testing.T) {
	for verifyPart, want := range map[bool]string{false: "This part alone is untested.", true: "This part alone: Passed"} {
		settings := object{"task": object{"check": "grep A a.txt"}, "shell": object{"allow": []string{"grep"}}}
		e := start(t, newRoot(t, files{"a.txt": "a\n", "b.txt": "b\n"}), plugin, settings)
		id := e.replace(e.replace("", "a.txt", "a", "A"), "b.txt", "b", "B")
		contains(t, e.act("verify", object{"changesetId": id}), `"outcome":"passed"`)
		part := object{"changesetId": id, "hunkIds": []string{"h1"}}
		if verifyPart {
			e.act("verify", part)
		}
		contains(t, e.act("apply", part), want)
	}
}
