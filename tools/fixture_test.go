package tools_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"tenon/tools"
	"tenon/workspace"
)

func TestMain(m *testing.M) {
	tools.Reexec()
	os.Exit(m.Run())
}

type (
	files = map[string]string
	args  = map[string]any
)

// fixture is a real dispatcher on a scratch project. Its calls share one changeset, and it approves them all once.
type fixture struct {
	*tools.Dispatcher
	t         *testing.T
	root      string
	workspace *workspace.Workspace
	changeset *workspace.Changeset

	mu     sync.Mutex
	answer tools.Decision
	asked  []tools.Question
}

func newFixture(t *testing.T, content files) *fixture {
	t.Helper()
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{t: t, root: filepath.Join(scratch, "project"), answer: "once"}
	must(t, os.Mkdir(f.root, 0o755))
	f.write(content)
	state := filepath.Join(scratch, "state")
	f.workspace, err = workspace.Open(f.root, workspace.Options{
		StateHome: state,
		Tracked:   func(ctx context.Context) ([]string, error) { return f.Tracked(ctx) },
	})
	must(t, err)
	f.Dispatcher = tools.New(f.workspace, tools.Options{Approver: f, Hidden: []string{state}})
	f.changeset = f.workspace.NewChangeset("test")
	t.Cleanup(func() {
		must(t, f.Close())
		must(t, f.workspace.Close())
	})
	return f
}

func (f *fixture) Approve(_ context.Context, question tools.Question) (tools.Decision, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.asked = append(f.asked, question)
	return f.answer, nil
}

// questions lists what the person has been asked so far.
func (f *fixture) questions() []tools.Question {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.asked)
}

func (f *fixture) write(content files) {
	f.t.Helper()
	for name, text := range content {
		path := filepath.Join(f.root, name)
		must(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(f.t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// request is a call in the fixture's changeset, for a test to adjust.
func (f *fixture) request(name string, arguments args) tools.Call {
	f.t.Helper()
	raw, err := json.Marshal(arguments)
	must(f.t, err)
	return tools.Call{Name: name, Arguments: raw, Changeset: f.changeset}
}

// ok makes a call that must succeed.
func (f *fixture) ok(name string, arguments args) tools.Result {
	f.t.Helper()
	return f.fails("", name, arguments)
}

// fails makes a call that must fail in the given way.
func (f *fixture) fails(kind workspace.Kind, name string, arguments args) tools.Result {
	f.t.Helper()
	result := f.Call(f.t.Context(), f.request(name, arguments))
	if result.Kind != kind {
		f.t.Fatalf("%s %v: kind %q, want %q: %s", name, arguments, result.Kind, kind, result.Text)
	}
	return result
}

// dataOf decodes a result's data as a client would.
func dataOf[T any](t *testing.T, result tools.Result) (data T) {
	t.Helper()
	raw, err := json.Marshal(result.Data)
	must(t, err)
	must(t, json.Unmarshal(raw, &data))
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
