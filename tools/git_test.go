package tools_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"tenon/tools"
	"tenon/workspace"
)

type gitStatus struct {
	Branch                      string
	Staged, Modified, Untracked []string
}

func (f *fixture) git(arguments ...string) string {
	f.t.Helper()
	command := exec.Command("git", arguments...)
	command.Dir = f.root
	output, err := command.CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v: %s", arguments, err, output)
	}
	return strings.TrimSpace(string(output))
}

// newRepository commits content in a repository whose top is the given folder, relative to the root.
func newRepository(t *testing.T, top string, content files) *fixture {
	f := newFixture(t, content)
	f.write(files{"../gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(f.root, "../gitconfig"))
	f.git("init", "-q", "-b", "main", top)
	f.git("add", ".")
	f.git("commit", "-q", "--allow-empty", "-m", "First")
	return f
}

func (f *fixture) gitSays(arguments args, parts ...string) string {
	f.t.Helper()
	text := f.ok("git", arguments).Text
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.t.Errorf("git %v lacks %q:\n%s", arguments, part, text)
		}
	}
	return text
}

func TestGitLooksOnlyAtTheWorkspacesPartOfARepository(t *testing.T) {
	f := newRepository(t, "..", files{"a.txt": "one\n", "b.txt": "one\n"})
	f.write(files{"a.txt": "two\n", "b.txt": "staged\n", "new/file é.txt": "", "../outside.txt": ""})
	f.git("add", "b.txt")
	want := gitStatus{"main", []string{"b.txt"}, []string{"a.txt"}, []string{"new/file é.txt"}}
	if got := dataOf[gitStatus](t, f.ok("git", args{"action": "status"})); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	f.gitSays(args{"action": "diff"}, "+++ b/a.txt", "+two", "+staged")
	f.gitSays(args{"action": "log"}, "Test: First")
	if tracked, err := f.Tracked(t.Context()); err != nil || fmt.Sprint(tracked) != "[a.txt b.txt]" || len(f.questions()) > 0 {
		t.Errorf("tracked %v, %v; asked %v", tracked, err, f.questions())
	}
}

func TestGitLooksWithoutRunningTheRepositorysCode(t *testing.T) {
	f := newRepository(t, ".", files{"a.txt": "one\n", "same.txt": "x\n", ".gitattributes": "*.txt filter=x diff=x\n", "go.mod": "module m\n"})
	f.write(files{"sub/.gitattributes": "* filter=y\n", "sub/b.txt": "one\n", "bin/go": "", "hooks/post-index-change": ""})
	f.git("-C", "sub", "init", "-q")
	f.git("-C", "sub", "add", ".")
	f.git("-C", "sub", "commit", "-qm", "Inner")
	f.git("add", "sub")
	marker, program := filepath.Join(f.root, "../ran"), filepath.Join(f.root, "bin/go")
	for _, path := range []string{program, filepath.Join(f.root, "hooks/post-index-change")} {
		must(t, os.WriteFile(path, []byte("#!/bin/sh\ntouch "+marker+"\n"), 0o755))
		must(t, os.Chmod(path, 0o755))
	}
	t.Setenv("PATH", filepath.Dir(program)+":"+os.Getenv("PATH"))
	f.git("-C", "sub", "config", "filter.y.clean", program)
	for _, key := range []string{"core.fsmonitor", "core.pager", "diff.external", "diff.x.command", "diff.x.textconv", "filter.x.clean", "filter.x.process"} {
		f.git("config", key, program)
	}
	f.git("config", "filter.x.required", "true")
	f.git("config", "core.hooksPath", "hooks")
	f.write(files{"a.txt": "two\n", "same.txt": "x\n", "sub/b.txt": "two\n"})

	f.gitSays(args{"action": "status"}, "Modified: a.txt\n")
	f.gitSays(args{"action": "diff"}, "+two")
	f.gitSays(args{"action": "log"}, "First")
	if probe := f.Probe(t.Context()); !strings.Contains(probe, "On branch main") || !strings.Contains(probe, "go 1.") || !strings.Contains(probe, "sub/") {
		t.Errorf("the probe says:\n%s", probe)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("the repository's program ran")
	}
}

func TestALookTakesNoGitFromTheRepositoryAboveTheRoot(t *testing.T) {
	f := newRepository(t, "..", files{"a.txt": "one\n"})
	f.write(files{"../node_modules/.bin/git": "#!/bin/sh\nexit 9\n"})
	bin := filepath.Join(f.root, "../node_modules/.bin")
	must(t, os.Chmod(filepath.Join(bin, "git"), 0o755))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	f.gitSays(args{"action": "log"}, "First")
}

func TestGitDiffHidesPrivateFilesAndSaysWhatItCut(t *testing.T) {
	f := newRepository(t, ".", files{".env": "A=old-secret\n", "web/.env.local": "B=old-secret\n", "big.txt": ""})
	f.git("rm", "-q", "web/.env.local")
	f.write(files{".env": "A=new-secret\n", "big.txt": strings.Repeat("line\n", 20000)})
	for _, paths := range [][]string{nil, {"*"}} {
		if text := f.gitSays(args{"action": "diff", "paths": paths}, ".env is private", "more bytes"); strings.Contains(text, "-secret") {
			t.Errorf("a private value shows:\n%.600s", text)
		}
	}
}

func TestGitRefusesBadArgumentsWithoutAsking(t *testing.T) {
	f := newRepository(t, ".", nil)
	for _, arguments := range []args{
		{"action": "add"}, {"action": "commit", "message": " "},
		{"action": "push", "remote": "--receive-pack=x"}, {"action": "push", "branch": "+main"}, {"action": "push", "branch": ":main"},
	} {
		f.fails(workspace.InvalidArgument, "git", arguments)
	}
	for _, path := range []string{".env", "..", "../x", "/etc/hosts"} {
		f.fails(workspace.Permission, "git", args{"action": "add", "paths": []string{path}})
	}
	call := f.request("git", args{"action": "push"})
	call.ReadOnly = true
	f.gitSays(args{"action": "commit", "message": "Empty"}, "Nothing to commit")
	if result := f.Call(t.Context(), call); result.Kind != workspace.Denied || len(f.questions()) > 0 {
		t.Errorf("got %+v, asked %v", result, f.questions())
	}
}

func TestAPushAlwaysAsksAndNamesWhatGitCannotSee(t *testing.T) {
	f := newRepository(t, ".", files{"a.txt": "one\n"})
	f.Configure(tools.Settings{Allow: []string{"git"}})
	f.ok("write_file", args{"path": "b.txt", "content": "pending\n"})
	f.workspace.SetBuffer("a.txt", "typed\n", 1)
	f.answer = "deny"
	f.fails(workspace.Denied, "git", args{"action": "push", "branch": "main", "force": true})
	question := f.questions()[0]
	if question.Command != "git push --force-with-lease origin main" ||
		!strings.Contains(question.Summary, "Pending hunks (1)") || !strings.Contains(question.Summary, "unsaved changes in a.txt") {
		t.Errorf("asked %+v", question)
	}
}

func TestACommitRunsThePersonsHooksWithTheirAgent(t *testing.T) {
	f := newRepository(t, ".", nil)
	t.Setenv("SSH_AUTH_SOCK", "/made/up")
	f.write(files{"app/[id].tsx": "", "app/i.tsx": ""})
	must(t, os.MkdirAll(filepath.Join(f.root, ".git/hooks"), 0o755))
	must(t, os.WriteFile(filepath.Join(f.root, ".git/hooks/pre-commit"), []byte("#!/bin/sh\necho hook saw $SSH_AUTH_SOCK\n"), 0o755))
	const message = `-Say "$(hello)", it's fine`
	f.ok("git", args{"action": "add", "paths": []string{"app/[id].tsx"}})
	f.gitSays(args{"action": "commit", "message": message}, "hook saw /made/up")
	if got := f.git("show", "--name-only", "--format=%s"); got != message+"\n\napp/[id].tsx" {
		t.Errorf("committed %q", got)
	}
}

func TestAddingAFolderLeavesOutItsPrivateFiles(t *testing.T) {
	f := newRepository(t, "..", files{".env": "A=old\n"})
	f.write(files{".gitignore": "/.env\n.gitignore\n"})
	f.write(files{".env": "A=new\n", "web/.env.local": "B=new\n", "web/a.txt": ""})
	f.gitSays(args{"action": "add", "paths": []string{"."}}, "[.env is private", "[web/.env.local is private")
	if got := f.git("diff", "--cached", "--name-only", "--relative"); got != "web/a.txt" {
		t.Errorf("git has staged %q", got)
	}
}
