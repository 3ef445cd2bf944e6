package shadow_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/container"
	"tenon/internal/shadow/copyshadow"
	"tenon/internal/shadow/overlay"
	"tenon/workspace"
)

func TestMain(m *testing.M) {
	runner.Reexec()
	os.Exit(m.Run())
}

// kinds are those that inEachShadow runs in, and containerWanted the container's settings. The tag "containers" sets both.
var (
	kinds           = []string{"overlay", "copy"}
	containerWanted shadow.Preference
)

type files = map[string]string

// fixture is a scratch project and home folder, with one changeset and its shadows.
type fixture struct {
	*shadow.Shadows
	t                  *testing.T
	kind               string
	scratch, top, root string
	workspace          *workspace.Workspace
	changeset          *workspace.Changeset
	more               []string // variables
	wanted             shadow.Preference
}

// inEachShadow holds every kind of shadow to the same behaviour. The root is a folder of the top, or ".".
func inEachShadow(t *testing.T, root string, content files, test func(*fixture)) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, kind, root, content))
		})
	}
}

func newFixture(t *testing.T, kind, root string, content files) *fixture {
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{t: t, kind: kind, scratch: scratch, top: filepath.Join(scratch, "project")}
	f.root, f.wanted = filepath.Join(f.top, root), containerWanted
	f.wanted.Kind = kind
	f.write(files{"../home/.profile": ""})
	f.write(content)
	f.real("git init -q && git config user.name Test && git config user.email test@example.com && git add -A && git commit -qm Start")
	f.open()
	t.Cleanup(func() {
		must(t, f.Close())
		must(t, f.workspace.Close())
	})
	return f
}

func (f *fixture) open() {
	var err error
	f.workspace, err = workspace.Open(f.root, workspace.Options{StateHome: filepath.Join(f.scratch, "state")})
	must(f.t, err)
	f.changeset = f.workspace.NewChangeset("test")
	f.openShadows()
}

func (f *fixture) openShadows() {
	f.Shadows = shadow.New(shadow.Options{
		Workspace: f.workspace, Overlay: overlay.Backend{}, Copy: copyshadow.New, Containers: container.New,
		Log:     slog.Default(),
		Tracked: func(context.Context) ([]string, error) { return nil, nil },
	})
}

// restart leaves only what the shadows store for good.
func (f *fixture) restart() {
	must(f.t, f.Close())
	f.openShadows()
}

func (f *fixture) env() []string {
	return append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(f.scratch, "home")}, f.more...)
}

// write writes real files, by paths relative to the top.
func (f *fixture) write(content files) {
	f.t.Helper()
	for name, text := range content {
		path := filepath.Join(f.top, name)
		must(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(f.t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// real runs a line in the real tree.
func (f *fixture) real(line string) string {
	f.t.Helper()
	var printed strings.Builder
	command := runner.Command{Args: runner.Shell("exec 2>&1; " + line), Dir: f.top, Env: f.env(), Stdout: &printed}
	if exit, err := runner.Run(f.t.Context(), command); err != nil || exit.Code != 0 {
		f.t.Fatalf("%s: status %d, %v\n%s", line, exit.Code, err, &printed)
	}
	return strings.TrimSpace(printed.String())
}

// call is one line for a shadow.
type call struct {
	shadow.RunInputs
	line string
	// in is "clean", "baseline", or "" for the shadow of the changeset's own commands.
	in      string
	stdio   []*os.File
	limits  runner.Limits
	timeout time.Duration
	// after runs before the lease ends.
	after func(*shadow.Lease, *result)
}

type result struct {
	shadow.Outcome
	printed string
	exit    runner.Exit
	saved   bool // as an install
}

func (f *fixture) start(c call) (*shadow.Lease, func() result) {
	f.t.Helper()
	ctx, choice := f.t.Context(), f.ChooseFor(f.t.Context(), f.wanted)
	must(f.t, choice.Refusal)
	acquire := map[string]func(context.Context, shadow.Backend, string) (*shadow.Lease, error){
		"": f.Acquire, "clean": f.AcquireClean, "baseline": f.AcquireBaseline,
	}[c.in]
	lease, err := acquire(ctx, choice.Backend, f.changeset.ID())
	must(f.t, err)
	view := f.changeset.View()
	if c.in == "baseline" {
		view = f.workspace.View()
	}
	must(f.t, view.Pin(ctx))
	c.Files, err = f.workspace.Files(ctx)
	must(f.t, err)
	c.Layout, c.Overrides, c.Env = f.Layout(), view.Overrides(), f.env()
	run, err := lease.Prepare(ctx, &c.RunInputs)
	must(f.t, err)
	var printed strings.Builder
	process, err := run.Start(ctx, runner.Command{
		Args: runner.Shell("exec 2>&1; " + c.line), Dir: f.root, Env: c.Env, Stdout: &printed, Stdio: c.stdio,
		Limits: c.limits, Timeout: c.timeout,
	})
	must(f.t, err)
	return lease, func() (r result) {
		defer lease.Release()
		if c.Mode == shadow.Job {
			process.Stop()
		}
		exit, err := process.Wait()
		must(f.t, err)
		r.Outcome, err = run.Finish(ctx)
		must(f.t, err)
		r.printed, r.exit = strings.TrimSpace(printed.String()), exit
		if c.after != nil {
			c.after(lease, &r)
		}
		if c.Mode == shadow.Capture {
			_, err = f.changeset.Capture(ctx, view, r.Writes)
			must(f.t, err)
		}
		return r
	}
}

// run runs a line that must succeed, and stages what it wrote if its mode says so.
func (f *fixture) run(c call) result {
	f.t.Helper()
	_, finish := f.start(c)
	r := finish()
	if r.exit.Code != 0 {
		f.t.Fatalf("%s: status %d\n%s", c.line, r.exit.Code, r.printed)
	}
	return r
}

func (f *fixture) bash(line string) result {
	f.t.Helper()
	return f.run(call{line: line})
}

// check runs a line in the clean shadow, as a verdict does.
func (f *fixture) check(line string) result {
	f.t.Helper()
	return f.run(call{line: line, in: "clean", RunInputs: shadow.RunInputs{Mode: shadow.Check}})
}

// job starts a line in the background, and returns what ends it.
func (f *fixture) job(line string) func() result {
	lease, finish := f.start(call{line: line, RunInputs: shadow.RunInputs{Mode: shadow.Job}})
	lease.Yield()
	return finish
}

// wantStaged takes the paths that the changeset changes, with "-" before each that it deletes.
func (f *fixture) wantStaged(want ...string) {
	f.t.Helper()
	var staged []string
	for _, content := range f.changeset.View().Overrides() {
		if content.Type == workspace.Missing {
			content.Path = "-" + content.Path
		}
		if content.Type != workspace.Dir {
			staged = append(staged, content.Path)
		}
	}
	if slices.Sort(staged); !slices.Equal(staged, slices.Sorted(slices.Values(want))) {
		f.t.Errorf("staged %q, want %q", staged, want)
	}
}

func (f *fixture) wantPrinted(r result, want string) {
	f.t.Helper()
	if r.printed != want {
		f.t.Errorf("printed %q, want %q", r.printed, want)
	}
}

func (f *fixture) wantNote(r result, want string) {
	f.t.Helper()
	if !strings.Contains(strings.Join(r.Notes, "\n"), want) {
		f.t.Errorf("the notes %q lack %q", r.Notes, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
