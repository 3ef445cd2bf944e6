package tools_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"tenon/tools"
	"tenon/workspace"
)

func TestBadArgumentsSayHowToCallTheTool(t *testing.T) {
	f := newFixture(t, files{"a.txt": "one\n"})
	for _, c := range []struct{ tool, arguments, want string }{
		{"str_replace", `{"path": "a.txt", "old_str": "one"}`, `"new_str" is missing`},
		{"str_replace", `{"path": "a.txt", "old_str": "one", "new_str": null}`, `"new_str" is missing`},
		{"write_file", `{"path": "a.txt", "Content": "x"}`, `there is no argument "Content"`},
		{"view", `{"file": "a.txt"}`, `Call it again with {path: string, start_line?: integer`},
		{"view", `{"path": "a.txt", "start_line": "3"}`, `"start_line" must be of type integer, not string`},
		{"view", `{"path": "a.txt", "start_line": 1e99}`, `"start_line" must be of type integer`},
		{"view", `{"path": "a.t`, `not valid JSON`},
		{"view", `["a.txt"]`, `must be a JSON object`},
		{"git", `{"action": "rebase"}`, `"action" must be "status"|`},
		{"open_file", `{}`, `The tools are: view`},
	} {
		result := f.Call(t.Context(), tools.Call{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
		if result.Kind != workspace.InvalidArgument || !strings.Contains(result.Text, c.want) {
			t.Errorf("%s %s gave %q: %s\nwant invalid_argument with %s", c.tool, c.arguments, result.Kind, result.Text, c.want)
		}
	}
	if pending := f.workspace.Changesets(t.Context()); len(pending) != 0 {
		t.Errorf("bad calls staged %v", pending)
	}
}

func TestAnOptionalArgumentMayBeNullAndAnIntegerMayEndInPointZero(t *testing.T) {
	result := newFixture(t, files{"a.txt": "one\n"}).ok("view", args{"path": "a.txt", "symbol": nil, "start_line": json.RawMessage("1.0")})
	if !strings.Contains(result.Text, "1: one") {
		t.Errorf("got %s", result.Text)
	}
}

func TestACallOpensAChangesetOnlyIfItStages(t *testing.T) {
	f := newFixture(t, files{"a.txt": "one\n"})
	f.changeset = nil
	f.fails(workspace.NoMatch, "str_replace", args{"path": "a.txt", "old_str": "two", "new_str": "x"})
	f.ok("write_file", args{"path": "a.txt", "content": "one\n"})
	if held := f.workspace.Changesets(t.Context()); len(held) != 0 {
		t.Fatalf("calls that staged nothing left %v", held)
	}
	staged := f.ok("write_file", args{"path": "a.txt", "content": "two\n"}).Changeset
	if held := f.workspace.Changesets(t.Context()); len(held) != 1 || held[0].ID != staged.ID() {
		t.Errorf("want only the changeset of the edit, got %v", held)
	}
}

func TestAReadOnlyOrCancelledCallStagesNothing(t *testing.T) {
	f := newFixture(t, nil)
	call := f.request("write_file", args{"path": "a.txt", "content": "x"})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if kind := f.Call(cancelled, call).Kind; kind != workspace.Cancelled {
		t.Errorf("a cancelled call gave %q", kind)
	}
	call.ReadOnly = true
	if kind := f.Call(t.Context(), call).Kind; kind != workspace.Denied {
		t.Errorf("a read-only call gave %q", kind)
	}
	f.fails(workspace.NotFound, "view", args{"path": "a.txt"})
}

func TestEveryCallIsAuditedWithoutItsSecrets(t *testing.T) {
	f := newFixture(t, nil)
	f.Configure(tools.Settings{Secrets: []string{"made-up-secret"}})
	f.ok("write_file", args{"path": "a.txt", "content": "key = made-up-secret"})
	f.fails(workspace.InvalidArgument, "no_such_tool", nil)
	entries, _, err := f.AuditLog(0)
	must(t, err)
	if len(entries) != 2 || entries[0].Outcome != "ok" || entries[0].ChangesetID != f.changeset.ID() || entries[1].Outcome != "invalid_argument" {
		t.Fatalf("got %+v", entries)
	}
	if input := entries[0].Input; !strings.Contains(input, "a.txt") || strings.Contains(input, "made-up-secret") {
		t.Errorf("logged %s", input)
	}
}

func TestDiagnosticsAreTheEditorsLatestForAPath(t *testing.T) {
	f := newFixture(t, files{"api/a.go": "", "api2/b.go": ""})
	f.SetDiagnostics("api/a.go", []tools.Diagnostic{{Line: 1, Column: 1, Severity: "error", Message: "replaced"}})
	f.SetDiagnostics("api/a.go", []tools.Diagnostic{{Line: 3, Column: 2, Severity: "error", Message: "undefined: x", Source: "gopls"}})
	f.SetDiagnostics("api2/b.go", []tools.Diagnostic{{Line: 1, Column: 1, Severity: "hint", Message: "elsewhere"}})
	if got, want := f.ok("diagnostics", args{"path": "api"}).Text, "api/a.go:3:2: error: undefined: x (gopls)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	f.SetDiagnostics("api/a.go", nil)
	if got, want := f.ok("diagnostics", nil).Text, "api2/b.go:1:1: hint: elsewhere"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
