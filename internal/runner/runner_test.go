package runner_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tenon/internal/runner"
)

func TestMain(m *testing.M) {
	runner.Reexec()
	os.Exit(m.Run())
}

// supervised runs a line to its end and returns its standard output.
func supervised(t *testing.T, r *runner.Runner, command runner.Command, line string) (runner.Exit, string) {
	t.Helper()
	var stdout strings.Builder
	command.Args, command.Dir, command.Stdout = runner.Shell(line), t.TempDir(), &stdout
	process, err := r.Start(t.Context(), command)
	if err != nil {
		t.Fatal(err)
	}
	exit, err := process.Wait()
	if err != nil {
		t.Fatal(err)
	}
	return exit, stdout.String()
}

func newRunner(t *testing.T) *runner.Runner {
	r := &runner.Runner{}
	t.Cleanup(r.Close)
	return r
}

func TestExitStatusAndNoInput(t *testing.T) {
	r := newRunner(t)
	for line, want := range map[string]int{
		"true": 0, "exit 3": 3, "kill -KILL $$": 137, "read line": 1, "true </dev/tty": 1, "test -t 1": 1, "-x": 127,
		"for n in 3 4 5 6 7 8 9; do test -e /dev/fd/$n && exit $n; done; true": 0,
	} {
		if exit, _ := supervised(t, r, runner.Command{}, line); exit != (runner.Exit{Code: want}) {
			t.Errorf("%s: %+v, want status %d", line, exit, want)
		}
	}
}

func TestASupervisorIsReused(t *testing.T) {
	r := newRunner(t)
	_, first := supervised(t, r, runner.Command{}, "echo $PPID")
	if _, second := supervised(t, r, runner.Command{}, "echo $PPID"); first != second {
		t.Errorf("supervisors %q and %q", first, second)
	}
}

// witness is a pipe that a command's processes hold open, so that its end shows that they have all gone.
func witness(t *testing.T) (path string, lines *bufio.Reader) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "witness")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, writer := io.Pipe()
	go func() {
		fifo, err := os.Open(path)
		if err == nil {
			defer fifo.Close()
			_, err = io.Copy(writer, fifo)
		}
		writer.CloseWithError(err)
	}()
	return path, bufio.NewReader(reader)
}

func TestTheWholeTreeEnds(t *testing.T) {
	// The child ignores SIGTERM, has a process group of its own, and is an orphan.
	const stubborn = `exec 3>"$1"; trap '' TERM; set -m; (sleep 1000 &); echo up >&3; `
	for name, c := range map[string]struct {
		last    string
		timeout time.Duration
		stop    bool
		want    runner.Exit
	}{
		"at its end":  {last: "true", want: runner.Exit{Orphans: true}},
		"on a stop":   {last: "sleep 1000", stop: true, want: runner.Exit{Code: 137, Cancelled: true}},
		"out of time": {last: "sleep 1000", timeout: 3 * time.Second, want: runner.Exit{Code: 137, TimedOut: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, lines := witness(t)
			command := runner.Command{Args: append(runner.Shell(stubborn+c.last), "bash", path), Dir: "/", Timeout: c.timeout}
			process, err := newRunner(t).Start(t.Context(), command)
			if err != nil {
				t.Fatal(err)
			}
			if line, err := lines.ReadString('\n'); line != "up\n" {
				t.Fatalf("read %q, %v", line, err)
			}
			if c.stop {
				process.Stop()
			}
			if exit, err := process.Wait(); exit != c.want || err != nil {
				t.Errorf("exit %+v, %v, want %+v", exit, err, c.want)
			}
			if _, err := lines.ReadByte(); !errors.Is(err, io.EOF) {
				t.Errorf("the witness gave %v", err)
			}
		})
	}
}

func TestLimitsAreNamed(t *testing.T) {
	for want, c := range map[string]struct {
		limits runner.Limits
		line   string
	}{
		"memoryMb = 8":   {runner.Limits{MemoryMB: 8}, `printf -v held '%20000000s' ''; sleep 100; true`},
		"cpuSeconds = 1": {runner.Limits{CPUSeconds: 1}, `while ((SECONDS < 100)); do /usr/bin/env true; done`},
		"processes = 4":  {runner.Limits{Processes: 4}, `for i in 1 2 3 4 5; do sleep 100 & done; wait`},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if exit, _ := supervised(t, newRunner(t), runner.Command{Limits: c.limits}, c.line); exit.Limit != want || exit.Finished() {
				t.Errorf("exit %+v", exit)
			}
		})
	}
}

func TestAProgramThatCannotStartIsAnError(t *testing.T) {
	r := newRunner(t)
	if _, err := r.Start(t.Context(), runner.Command{Args: []string{"no-such-program"}}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing program gave %v", err)
	}
	_, err := r.Start(t.Context(), runner.Command{Args: runner.Shell("true"), Dir: "/no/such/folder"})
	if err == nil || !strings.Contains(err.Error(), "/no/such/folder") {
		t.Errorf("a missing folder gave %v", err)
	}
	if exit, _ := supervised(t, r, runner.Command{}, "true"); exit.Code != 0 {
		t.Errorf("the next command: %+v", exit)
	}
}

func TestRunEndsOnTime(t *testing.T) {
	exit, err := runner.Run(t.Context(), runner.Command{Args: runner.Shell("sleep 1000 & sleep 1000"), Stdout: io.Discard, Timeout: 200 * time.Millisecond})
	if !exit.TimedOut {
		t.Errorf("exit %+v, %v", exit, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if exit, _ := runner.Run(ctx, runner.Command{Args: runner.Shell("true")}); !exit.Cancelled {
		t.Errorf("exit %+v", exit)
	}
}

func TestLookPathSkipsRelativeFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("git", nil, 0o755); err != nil {
		t.Fatal(err)
	}
	if path, err := runner.LookPath("git", []string{"PATH=.:"}); err == nil {
		t.Errorf("found %s", path)
	}
}

func TestEnvironmentIsClean(t *testing.T) {
	for _, name := range []string{"DATABASE_URL", "CARGO_REGISTRY_TOKEN", "CARGO_HOME", "PAGER", "BASH_ENV", "MINE", "MY_TOKEN", "LANG"} {
		t.Setenv(name, "outer")
	}
	env := runner.Environment([]string{"MINE", "MY_*"}, map[string]string{"LANG": "set"})
	for name, want := range map[string]string{
		"DATABASE_URL": "", "CARGO_REGISTRY_TOKEN": "", "BASH_ENV": "", "PAGER": "cat",
		"CARGO_HOME": "outer", "MINE": "outer", "MY_TOKEN": "outer", "LANG": "set",
	} {
		if got := runner.Getenv(env, name); got != want {
			t.Errorf("%s=%q, want %q", name, got, want)
		}
	}
	if changed := runner.Setenv([]string{"A=1", "AB=2"}, "A", "3"); !slices.Equal(changed, []string{"AB=2", "A=3"}) {
		t.Errorf("Setenv gave %q", changed)
	}
}
