package tools_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tenon/tools"
	"tenon/workspace"
)

type commandData struct {
	ExitCode                               int
	Stdout, Stderr, Where, JobID, OutputID string
	Truncated, Running                     bool
	NextOffset                             int
}

func (f *fixture) bash(line string) tools.Result {
	f.t.Helper()
	return f.ok("bash", args{"command": line})
}

// prints runs a line that must succeed and print want, give or take white space at its ends.
func (f *fixture) prints(line, want string) {
	f.t.Helper()
	if result := f.bash(line); strings.TrimSpace(dataOf[commandData](f.t, result).Stdout) != want {
		f.t.Fatalf("%s: want %q, got %s", line, want, result.Text)
	}
}

func (f *fixture) wantPending(want ...string) {
	f.t.Helper()
	var paths []string
	for _, file := range f.changeset.Snapshot(f.t.Context()).Files {
		paths = append(paths, file.Path)
	}
	if !slices.Equal(paths, want) {
		f.t.Fatalf("pending %q, want %q", paths, want)
	}
}

func (f *fixture) wantTested(want workspace.Tested) {
	f.t.Helper()
	if checks, got := f.changeset.Checks(f.t.Context()); got != want {
		f.t.Fatalf("tested is %s, want %s: %+v", got, want, checks)
	}
}

func (f *fixture) rejectAll() {
	f.t.Helper()
	_, err := f.changeset.Reject(nil)
	must(f.t, err)
}

func TestBashRefusesBadArguments(t *testing.T) {
	f := newFixture(t, files{"a.txt": ""})
	for kind, calls := range map[workspace.Kind][]args{
		workspace.InvalidArgument: {{"command": " "}, {"command": "a\x00"}, {"command": "true", "timeout_s": 0}, {"command": "true", "cwd": "a.txt"}},
		workspace.Permission:      {{"command": "true", "cwd": ".."}},
		workspace.NotFound:        {{"command": "true", "cwd": "none"}, {"command": "true", "cwd": "none", "live": true}, {"command": "true", "cwd": "none", "background": true}},
		workspace.TooLarge:        {{"command": strings.Repeat("#", 1<<20)}},
	} {
		for _, call := range calls {
			f.fails(kind, "bash", call)
		}
	}
	f.fails(workspace.NotFound, "job", args{"id": "job-9", "action": "stop"})
}

func TestBashStreamsAndCanBeCancelled(t *testing.T) {
	f := newFixture(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	call := f.request("bash", args{"command": "trap 'exit 0' TERM; printf started; sleep 1000 & wait"})
	call.Output = func(string) { cancel() }
	result := f.Call(ctx, call)
	if data := dataOf[commandData](t, result); result.Kind != workspace.Cancelled || data.Stdout != "started" || data.ExitCode == 0 {
		t.Errorf("%s: %s", result.Kind, result.Text)
	}
}

func TestBashOutputThatWasCutCanBePaged(t *testing.T) {
	f := newFixture(t, nil)
	result := f.bash("seq 30000; echo aside >&2")
	cut := dataOf[commandData](t, result)
	mustSay(t, result, "1\n2\n", "\n30000\n", "aside", `"id": "`+cut.OutputID)
	var whole, want strings.Builder
	for page := (commandData{Truncated: true}); page.Truncated; whole.WriteString(page.Stdout) {
		page = dataOf[commandData](t, f.ok("job", args{"id": cut.OutputID, "action": "output", "offset": page.NextOffset}))
	}
	for n := range 30000 {
		want.WriteString(strconv.Itoa(n+1) + "\n")
	}
	if whole.String() != want.String() {
		t.Errorf("the pages hold %d bytes, want %d", whole.Len(), want.Len())
	}
	f.fails(workspace.InvalidArgument, "job", args{"id": cut.OutputID, "action": "output", "offset": 1 << 30})
}

func TestBashNamesTheLimitThatItHit(t *testing.T) {
	f := newFixture(t, nil)
	f.Configure(tools.Settings{Limits: tools.Limits{Processes: 2}})
	mustSay(t, f.fails(workspace.Failed, "bash", args{"command": "sleep 100 & sleep 100 & wait"}), "shell.limits.processes = 2")
}

func TestBashOpensAChangesetOnlyToStage(t *testing.T) {
	f := newFixture(t, files{"a.txt": "one\n"})
	f.changeset = nil
	for _, call := range []args{{"command": "touch a.txt; mkdir node_modules; echo old > node_modules/old"}, {"command": "true", "live": true}} {
		if result := f.ok("bash", call); result.Changeset != nil {
			t.Errorf("%v opened a changeset", call)
		}
	}
	f.changeset = f.bash("mkdir -p node_modules; echo p > node_modules/p; echo lock > deps.lock").Changeset
	f.wantPending("deps.lock")
	f.prints("ls node_modules", "p")
}

func TestBashInAReadOnlyCall(t *testing.T) {
	f := newFixture(t, files{"a.txt": "one\n"})
	call := f.request("bash", args{"command": "echo two > a.txt; cat a.txt"})
	call.ReadOnly = true
	mustSay(t, f.Call(t.Context(), call), "two", "dropped: a.txt")
	f.wantPending()
	f.prints("cat a.txt", "one")
	call = f.request("bash", args{"command": "true", "live": true})
	if call.ReadOnly = true; f.Call(t.Context(), call).Kind != workspace.Denied || len(f.questions()) > 0 {
		t.Error("a live run was not refused outright")
	}
}

func TestOnlyATransientNetworkFailureIsRetried(t *testing.T) {
	const counting = "mkdir -p node_modules; echo >> node_modules/n; n=$(wc -l < node_modules/n); echo attempt $n; "
	for _, c := range []struct {
		call     args
		kind     workspace.Kind
		attempts string
	}{
		{args{"command": counting + "((n == 2)) || { echo ECONNRESET; false; }", "network": true}, "", "attempt 2"},
		{args{"command": counting + "echo 503 Service Unavailable; false", "network": true}, workspace.Failed, "attempt 3"},
		{args{"command": counting + "echo 404 Not Found; false", "network": true}, workspace.Failed, "attempt 1"},
		{args{"command": counting + "echo ECONNRESET; false"}, workspace.Failed, "attempt 1"},
		{args{"command": counting + "echo ECONNRESET; false", "live": true, "network": true}, workspace.Failed, "attempt 1"},
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			mustSay(t, newFixture(t, nil).fails(c.kind, "bash", c.call), c.attempts)
		})
	}
}

func TestALiveRunLacksPendingHunksAndCanBeUndone(t *testing.T) {
	f := newFixture(t, files{"a.txt": "one\n", "b.txt": "one\n", ".env": "TOKEN=made-up-secret\n"})
	f.ok("str_replace", replacing("a.txt", "one", "staged"))
	result := f.fails(workspace.Failed, "bash", args{"command": "cat a.txt .env; rm b.txt; false", "live": true})
	mustSay(t, result, "one\nTOKEN=[redacted]", "pending hunks are not there", "b.txt")
	_, err := f.changeset.Undo(t.Context())
	must(t, err)
	if restored, _ := os.ReadFile(filepath.Join(f.root, "b.txt")); string(restored) != "one\n" {
		t.Errorf("b.txt holds %q", restored)
	}
}

func TestVerifyProvesOnlyWhatItSaw(t *testing.T) {
	f := newFixture(t, files{"sub/a.txt": "bad\n", ".gitignore": "out\n"})
	verify := func(line string, hunkIDs []string) tools.Result {
		return f.Verify(t.Context(), tools.Verification{Changeset: f.changeset, Command: line, HunkIDs: hunkIDs})
	}
	mustSay(t, verify("", nil), "task.check")
	f.ok("str_replace", replacing("sub/a.txt", "bad", "good"))
	mustSay(t, verify("sed -i s/good/best/ sub/a.txt; touch out; grep best sub/a.txt", nil), "doesn't count as a pass")
	if _, tested := f.changeset.Checks(t.Context()); tested == workspace.TestsPassed {
		t.Error("a test that rewrote its subject passed")
	}
	f.prints("cat sub/a.txt; test ! -e out", "good")

	f.ok("str_replace", replacing("sub/a.txt", "good", "very good"))
	f.Configure(tools.Settings{Check: new("grep good sub/a.txt")})
	f.bash("grep good sub/a.txt")
	f.wantTested(workspace.TestsPassed)
	if result := verify("", []string{}); result.Kind != workspace.Failed {
		t.Errorf("with no hunks: %s", result.Text)
	}
	f.wantTested(workspace.TestsPassed)
}

func TestATestThatTimesOutHasFailed(t *testing.T) {
	f := newFixture(t, files{"check": "trap 'exit 0' TERM; sleep 1000 & wait"})
	f.Configure(tools.Settings{Check: new("bash check")})
	f.fails(workspace.Timeout, "bash", args{"command": "bash check", "timeout_s": 0.5})
	f.wantTested(workspace.TestsFailed)
}
