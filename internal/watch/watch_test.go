package watch_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/internal/paths"
	"tenon/internal/runner"
	"tenon/internal/watch"
)

func TestMain(m *testing.M) {
	runner.Reexec()
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func drain(t *testing.T, w watch.Watcher) (touched []string) {
	t.Helper()
	must(t, w.Drain(func(path string) { touched = append(touched, path) }))
	return touched
}

// watched returns a watcher of a small tree, once it has nothing left to report.
func watched(t *testing.T, options watch.Options) (watch.Watcher, string) {
	root := paths.Real(t.TempDir())
	must(t, os.MkdirAll(root+"/dir/sub", 0o755))
	must(t, os.Mkdir(root+"/.git", 0o755))
	must(t, os.WriteFile(root+"/dir/a", nil, 0o644))
	w, err := watch.New(root, options)
	must(t, err)
	t.Cleanup(w.Close)
	for _, dir := range []string{"", ".git", "dir", "dir/sub"} {
		must(t, w.Add(dir))
	}
	for slices.Contains(drain(t, w), "") { // git's monitor starts in the background
		time.Sleep(time.Millisecond)
	}
	return w, root
}

// useGitsMonitor needs a git that has one. On Linux, only recent ones do.
func useGitsMonitor(t *testing.T) {
	var options strings.Builder
	_, err := runner.Run(t.Context(), runner.Command{Args: []string{"git", "version", "--build-options"}, Stdout: &options})
	must(t, err)
	if !strings.Contains(options.String(), "fsmonitor--daemon") {
		if os.Getenv("TENON_TEST_MONITOR") != "" {
			t.Fatalf("this git has no file monitor:\n%s", &options)
		}
		t.Skip("make test-monitor runs this with a git that has a file monitor")
	}
	t.Setenv("TENON_WATCH", "git")
}

func TestADrainReportsEveryFinishedWrite(t *testing.T) {
	for _, kind := range []string{"native", "git"} {
		t.Run(kind, func(t *testing.T) {
			if kind == "git" {
				useGitsMonitor(t)
			}
			w, root := watched(t, watch.Options{WithGit: true})
			expect := func(err error, names ...string) {
				t.Helper()
				must(t, err)
				touched := drain(t, w)
				for _, name := range names {
					if slices.Contains(touched, "") || !slices.ContainsFunc(touched, func(dir string) bool { return paths.Contains(dir, name) }) {
						t.Fatalf("touched %q, want %s and not everything", touched, name)
					}
				}
			}
			for n := range 50 {
				name := []string{"dir/a", "dir/sub/b", "new\nline"}[n%3]
				expect(os.WriteFile(filepath.Join(root, name), []byte{byte(n)}, 0o644), name)
			}
			expect(os.WriteFile(root+"/.git/HEAD", nil, 0o644), ".git/HEAD")
			expect(os.Chmod(root+"/dir/a", 0o755), "dir/a")
			expect(os.Rename(root+"/dir/sub", root+"/moved"), "dir/sub/b", "moved/b")
			expect(os.Remove(root+"/dir/a"), "dir/a")
			if touched := drain(t, w); slices.ContainsFunc(touched, func(name string) bool { return name != ".git" }) {
				t.Errorf("with no write, %q were touched", touched)
			}
		})
	}
}

func TestGitsMonitorListsAFolderAfterARenameThatChangesOnlyCase(t *testing.T) {
	useGitsMonitor(t)
	w, root := watched(t, watch.Options{})
	must(t, os.Rename(root+"/dir/a", root+"/dir/A"))
	if touched := drain(t, w); !slices.Contains(touched, "dir") {
		t.Errorf("touched %q", touched)
	}
}

func TestAMonitorThatCannotStartClaimsNothing(t *testing.T) {
	t.Setenv("TENON_WATCH", "git")
	t.Setenv("PATH", t.TempDir())
	w, err := watch.New(t.TempDir(), watch.Options{})
	must(t, err)
	defer w.Close()
	for err = w.Add(""); err == nil; time.Sleep(time.Millisecond) {
		everything := false
		if err = w.Drain(func(path string) { everything = path == "" }); err == nil && !everything {
			t.Fatal("it said that nothing had changed")
		}
	}
}
