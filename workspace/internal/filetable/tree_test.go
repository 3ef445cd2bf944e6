package filetable

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type files = map[string]string

// A tree is a scratch folder, with a home folder of its own so that the person's git settings play no part.
type tree struct {
	t          testing.TB
	root, home string
}

func newTree(t testing.TB, content files) *tree {
	t.Helper()
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	tr := &tree{t, filepath.Join(scratch, "root"), filepath.Join(scratch, "home")}
	must(t, os.Mkdir(tr.root, 0o755))
	t.Setenv("HOME", tr.home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(tr.home, ".config"))
	t.Setenv("GIT_CONFIG_GLOBAL", "")
	must(t, os.Unsetenv("GIT_CONFIG_GLOBAL"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	tr.write(content)
	return tr
}

func (tr *tree) path(name string) string { return filepath.Join(tr.root, name) }

func (tr *tree) write(content files) {
	tr.t.Helper()
	for name, text := range content {
		must(tr.t, os.MkdirAll(filepath.Dir(tr.path(name)), 0o755))
		must(tr.t, os.WriteFile(tr.path(name), []byte(text), 0o644))
	}
}

// git runs in a folder of the tree and returns the NUL-terminated names that it prints.
func (tr *tree) git(dir string, args ...string) []string {
	tr.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = tr.path(dir)
	output, err := cmd.Output()
	if err != nil {
		tr.t.Fatalf("git %v: %v", args, err)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 })
}

// table opens a table of a folder of the tree, in which files named .env are private.
func (tr *tree) table(dir string, options Options) *Table {
	tr.t.Helper()
	folder, err := OpenFolder(tr.path(dir))
	must(tr.t, err)
	options.Tracked = func(context.Context) ([]string, error) { return tr.git(dir, "ls-files", "-z"), nil }
	options.Log, options.Report = slog.New(slog.DiscardHandler), func(string) {}
	if options.Private == nil {
		options.Private = func(path string) bool { return filepath.Base(path) == ".env" }
	}
	table := New(folder, options)
	tr.t.Cleanup(table.Close)
	return table
}

func (tr *tree) snapshot(table *Table) *Snapshot {
	tr.t.Helper()
	snapshot, err := table.Snapshot(tr.t.Context())
	must(tr.t, err)
	return snapshot
}

// listed returns the table's files and links.
func (tr *tree) listed(table *Table) []string {
	tr.t.Helper()
	return pathsOf(slices.DeleteFunc(slices.Collect(tr.snapshot(table).All()), func(entry *Entry) bool { return entry.Mode.IsDir() }))
}

func pathsOf(entries []*Entry) (paths []string) {
	for _, entry := range entries {
		paths = append(paths, entry.Path)
	}
	return paths
}

// bothWays runs a test with the watcher and with the walk that replaces it.
func bothWays(t *testing.T, test func(*testing.T, Options)) {
	t.Run("watch", func(t *testing.T) { test(t, Options{}) })
	t.Run("walk", func(t *testing.T) { test(t, Options{Walk: true}) })
}

func expect(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
