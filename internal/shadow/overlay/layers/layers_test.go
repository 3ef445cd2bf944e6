//go:build linux

package layers

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tenon/internal/shadow"
	"tenon/internal/shadow/installed"
	"tenon/workspace"
)

// entries spell a layer or a tree: "name=text" is a file, "name/" an empty folder, "name!" a whiteout, and
// "name/!" an opaque folder.
type entries = []string

// fixture drives a stack with no mount. Its tests write in the upper layer as the kernel would.
type fixture struct {
	*Stack
	t      *testing.T
	inputs shadow.RunInputs
}

func newFixture(t *testing.T, real ...string) *fixture {
	t.Parallel()
	root := t.TempDir()
	write(t, root, append(real, ".gitignore=out\n"))
	w, err := workspace.Open(root, workspace.Options{StateHome: t.TempDir()})
	must(t, err)
	shadows := shadow.New(shadow.Options{
		Workspace: w, Log: slog.Default(), Copy: func(func(int64) bool) shadow.Backend { return nil },
		Tracked: func(context.Context) ([]string, error) { return nil, nil },
	})
	stack, err := New(shadows.Layout(), t.TempDir())
	must(t, err)
	t.Cleanup(func() {
		stack.Close()
		must(t, shadows.Close())
		must(t, w.Close())
	})
	return &fixture{Stack: stack, t: t, inputs: shadow.RunInputs{Layout: shadows.Layout()}}
}

func (f *fixture) prepare(mode shadow.Mode, overrides ...workspace.Content) *Mount {
	f.t.Helper()
	files, err := f.inputs.Workspace.Files(f.t.Context())
	must(f.t, err)
	f.inputs.Mode, f.inputs.Files, f.inputs.Overrides = mode, files, overrides
	mount, err := f.Prepare(f.t.Context(), &f.inputs)
	must(f.t, err)
	return mount
}

// run plays a command that writes the given entries, and returns those that are for the changeset.
func (f *fixture) run(mode shadow.Mode, written ...string) (staged entries) {
	f.t.Helper()
	mount := f.prepare(mode)
	write(f.t, f.path(mount.Upper), written)
	outcome, err := f.Finish(f.t.Context(), &f.inputs, mount)
	must(f.t, err)
	for _, content := range outcome.Writes {
		suffixes := map[workspace.EntryType]string{workspace.Missing: "!", workspace.Dir: "/", workspace.Regular: "="}
		staged = append(staged, content.Path+suffixes[content.Type]+string(content.Data))
	}
	return staged
}

func (f *fixture) want(layer string, want ...string) {
	f.t.Helper()
	if got := list(f.t, f.path(layer)); !slices.Equal(got, want) {
		f.t.Errorf("the layer holds %q, want %q", got, want)
	}
}

func file(name, text string) workspace.Content {
	return workspace.Content{Path: name, Type: workspace.Regular, Mode: 0o644, Data: []byte(text)}
}

func write(t *testing.T, dir string, spelled entries) {
	t.Helper()
	for _, entry := range spelled {
		name, text, isFile := strings.Cut(entry, "=")
		path := filepath.Join(dir, strings.TrimRight(name, "!"))
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch {
		case isFile:
			must(t, os.WriteFile(path, []byte(text), 0o644))
		case strings.HasSuffix(name, "/!"):
			must(t, os.Mkdir(path, 0o755))
			must(t, unix.Setxattr(path, opaqueAttribute, []byte("y"), 0))
		case strings.HasSuffix(name, "!"):
			must(t, makeWhiteout(path))
		default:
			must(t, os.Mkdir(path, 0o755))
		}
	}
}

func list(t *testing.T, dir string) (spelled entries) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil || name == ".":
		case isWhiteout(entry.Type()):
			spelled = append(spelled, name+"!")
		case !entry.IsDir():
			text, _ := os.ReadFile(path)
			spelled = append(spelled, name+"="+string(text))
		case isOpaque(path):
			spelled = append(spelled, name+"/!")
		}
		return err
	}))
	return spelled
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheStageFollowsTheOverridesAndTheMaskThePrivateFiles(t *testing.T) {
	f := newFixture(t, "dir/a=1", "gone=1")
	f.inputs.Withheld = []string{"api/.env"}
	f.prepare(shadow.Capture, file("dir/a", "2"), workspace.Content{Path: "gone"}, file("new/b", "3"))
	f.want(f.stage.name, "dir/a=2", "gone!", "new/b=3")
	f.want(f.mask.name, "api/.env!")

	f.inputs.Withheld = nil
	f.prepare(shadow.Capture, workspace.Content{Path: "dir"}, workspace.Content{Path: "dir/a"}, file("new", "4"))
	f.want(f.stage.name, "dir!", "gone=1", "new=4") // what comes back needs a new time, so it is copied
	f.want(f.mask.name)
}

func TestAFilesTimeChangesOnlyWithItsContent(t *testing.T) {
	f := newFixture(t, "a.py=1")
	timeWith := func(overrides ...workspace.Content) time.Time {
		f.prepare(shadow.Capture, overrides...)
		info, err := os.Stat(filepath.Join(f.stage.dir, "a.py"))
		must(t, err)
		return info.ModTime()
	}
	edited, same, again, rejected := timeWith(file("a.py", "2")), timeWith(file("a.py", "2")), timeWith(file("a.py", "3")), timeWith()
	// Python notices only another size or whole second.
	if !same.Equal(edited) || again.Unix() <= edited.Unix() || rejected.Unix() <= again.Unix() {
		t.Errorf("the times are %v, %v, %v and %v", edited, same, again, rejected)
	}
}

func TestFinishTakesTheWritesAndLeavesTheOutput(t *testing.T) {
	f := newFixture(t, "a=1", "gone=1", "dir/old=1", ".git/HEAD=main")
	staged := f.run(shadow.Capture, "a=2", "gone!", "dir/!", "dir/new=3", "dir/out/x=4", "empty/", ".git/index=5", "out/y=6")
	if want := (entries{"a=2", "dir!", "dir/new=3", "empty/", "gone!"}); !slices.Equal(staged, want) {
		t.Errorf("staged %q, want %q", staged, want)
	}
	f.want(f.upper, ".git/index=5", "dir/out/x=4", "out/y=6")

	must(t, f.DropOutput())
	f.run(shadow.Discard, "out/x=1")
	f.run(shadow.Check, "a=3", ".git/index=5", "out/y=2")
	f.want(f.upper, "out/y=2")
}

func TestAJobsLayersHoldStill(t *testing.T) {
	f := newFixture(t, "a=1")
	f.run(shadow.Capture, "out/x=built")
	job := f.prepare(shadow.Job, file("a", "2"))
	f.prepare(shadow.Capture, file("a", "3"))
	f.run(shadow.Capture, "out/x=rebuilt")
	f.want(job.Lower[0], "a=2")
	f.want(job.Lower[1], "out/x=built")
	f.want(f.upper, "out/x=rebuilt")
}

func TestOutputGivesWayToTheRealTreeButGitsObjectsAreMerged(t *testing.T) {
	f := newFixture(t, ".git/HEAD=main")
	f.run(shadow.Capture, "out/a=shadow", "out/b=shadow", ".git/objects/ab/!", ".git/objects/ab/mine=1")
	time.Sleep(tick) // so that the files' clock has passed the last Prepare
	write(t, f.layout.Top, entries{"out/a=real", ".git/objects/ab/theirs=2"})
	f.prepare(shadow.Capture)
	f.want(f.upper, ".git/objects/ab/mine=1", "out/b=shadow")

	f.prepare(shadow.Capture, file(".gitignore", ""))
	f.want(f.upper, ".git/objects/ab/mine=1")
}

func TestAnInstallsOutputBecomesALayerOverTheMask(t *testing.T) {
	f := newFixture(t, "out/old=1", "out/p/old=1")
	f.run(shadow.Capture, "out/old!", "out/p/!", "out/p/new=2", "out/__pycache__/x=3", ".git/config=4")
	dir := filepath.Join(t.TempDir(), "layer")
	must(t, installed.Edit(dir, func(layer *installed.Editor) error {
		must(t, layer.AddInstall("install"))
		return f.SaveOutput(layer)
	}))
	must(t, f.DropOutput())
	f.inputs.Installed = installed.Load(dir)
	mount := f.prepare(shadow.Capture)
	f.want(mount.Upper)
	f.want(mount.Lower[1], "out/p/new=2")
	f.want(mount.Lower[2], "out/old!", "out/p!")

	failure := installed.Edit(dir, func(*installed.Editor) error { return fmt.Errorf("the disk is full") })
	if layer := installed.Load(dir); failure == nil || layer.Names != nil || layer.Files() != "" {
		t.Errorf("after an edit that failed with %v, the layer is %+v", failure, layer)
	}
}
