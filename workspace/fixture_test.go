package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tenon/internal/linediff"
	"tenon/internal/paths"
)

// tree maps paths to bytes. A link's value is "-> target", and an empty folder's path ends in a slash.
type tree map[string]string

// failer is what *testing.T, *testing.B and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// fixture is a project on disk, a workspace on it, and an editor that behaves as the protocol asks.
type fixture struct {
	*Workspace
	t          failer
	dir, state string
	settings   Settings
	texts      tree // the editor's buffers
	versions   map[string]int
	// onEdit, if set, stands in for the editor's handling of a workspace edit.
	onEdit func([]FileEdit) error
}

var background = context.Background()

func scratchIn(t failer, parent string) string {
	scratch, err := os.MkdirTemp(parent, "tenon-fixture-")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	return paths.Real(scratch)
}

func newFixture(t failer, files tree) *fixture { return newFixtureIn(t, "", files) }

// newFixtureIn puts the project, but not its state, under a given folder.
func newFixtureIn(t failer, parent string, files tree) *fixture {
	d := &fixture{t: t, dir: filepath.Join(scratchIn(t, parent), "project"), state: filepath.Join(scratchIn(t, ""), "state"),
		texts: tree{}, versions: map[string]int{}}
	d.must(os.Mkdir(d.dir, 0o755))
	d.put(files)
	d.start()
	return d
}

func (d *fixture) start() {
	w, err := Open(d.dir, Options{StateHome: d.state, Editor: d, Settings: d.settings})
	d.must(err)
	d.Workspace, w.engine.Patience = w, 0 // the fixture's editor has finished by the time it answers
	d.t.Cleanup(func() { _ = w.Close() })
	for name, text := range d.texts {
		d.show(name, text)
	}
}

// second is another editor window on the same project.
func (d *fixture) second() *fixture {
	other := &fixture{t: d.t, dir: d.dir, state: d.state, texts: tree{}, versions: map[string]int{}}
	other.start()
	return other
}

// crash restarts the server without letting it store anything, and returns the changeset as the new one has it.
func (d *fixture) crash(c *Changeset) *Changeset {
	d.t.Helper()
	for _, other := range d.Held() {
		if other.phase = closed; other.holding != nil {
			other.holding.Release()
		}
	}
	d.must(d.Close())
	d.start()
	c, err := d.Changeset(c.ID())
	d.must(err)
	return c
}

func (d *fixture) configure(settings Settings) {
	d.settings = settings
	d.must(d.Configure(settings))
}

func (d *fixture) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatalf("unexpected error: %v", err)
	}
}

func (d *fixture) fails(err error, kind Kind, phrases ...string) {
	d.t.Helper()
	if err == nil || KindOf(err) != kind {
		d.t.Fatalf("want a %s error, got %v (%s)", kind, err, KindOf(err))
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			d.t.Fatalf("want %q in the error %q", phrase, err)
		}
	}
}

func errOf[T any](_ T, err error) error { return err }

func (d *fixture) path(name string) string { return filepath.Join(d.dir, name) }

func (d *fixture) put(files tree) { d.must(writeTree(d.dir, files)) }

func writeTree(dir string, files tree) error {
	var errs []error
	for name, data := range files {
		file := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, isLink := strings.CutPrefix(data, "-> "); isLink {
			errs = append(errs, os.Symlink(target, file))
		} else if strings.HasSuffix(name, "/") {
			errs = append(errs, os.MkdirAll(file, 0o755))
		} else {
			errs = append(errs, os.WriteFile(file, []byte(data), 0o644))
		}
	}
	return errors.Join(errs...)
}

func (d *fixture) readTree(dir string) tree {
	files := tree{}
	d.must(filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(dir, file)
		switch {
		case err != nil || name == ".":
		case name == ".git":
			return fs.SkipDir
		case entry.IsDir():
			if entries, _ := os.ReadDir(file); len(entries) == 0 {
				files[name+"/"] = ""
			}
		case entry.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(file)
			files[name] = "-> " + target
		case !entry.Type().IsRegular():
			files[name] = entry.Type().String()
		default:
			data, readErr := os.ReadFile(file)
			files[name], err = string(data), readErr
		}
		return err
	}))
	return files
}

func (d *fixture) onDisk() tree { return d.readTree(d.dir) }

// seen is what the person sees: their buffers over the disk.
func (d *fixture) seen() tree {
	files := d.onDisk()
	maps.Copy(files, d.texts)
	return files
}

func (d *fixture) same(what string, got, want tree) {
	d.t.Helper()
	if !maps.Equal(got, want) {
		d.t.Fatalf("%s:\n got %.300q\nwant %.300q", what, got, want)
	}
}

func (d *fixture) wantDisk(want tree) {
	d.t.Helper()
	d.same("the disk", d.onDisk(), want)
}

func (d *fixture) wantSeen(want tree) {
	d.t.Helper()
	d.same("the buffers over the disk", d.seen(), want)
}

func (d *fixture) mode(name string) fs.FileMode {
	info, err := os.Lstat(d.path(name))
	d.must(err)
	return info.Mode().Perm()
}

// show opens a buffer, or changes its text.
func (d *fixture) show(name, text string) {
	d.texts[name] = text
	d.versions[name]++
	d.SetBuffer(d.path(name), text, d.versions[name])
}

func (d *fixture) open(name string) { d.show(name, strings.TrimPrefix(d.onDisk()[name], "\ufeff")) }

func (d *fixture) discard(name string) {
	delete(d.texts, name)
	d.CloseBuffer(d.path(name))
}

// Edit makes fixture an Editor.
func (d *fixture) Edit(_ context.Context, edits []FileEdit) error {
	if d.onEdit != nil {
		return d.onEdit(edits)
	}
	return d.obey(edits)
}

// obey applies a workspace edit to buffers where they are open, and otherwise to the disk. Like the
// least careful editors, it closes a file that it renames without saving it.
func (d *fixture) obey(edits []FileEdit) error {
	for _, edit := range edits {
		source := cmp.Or(edit.From, edit.Path)
		text, open := d.texts[source]
		if open != edit.Open || open && (edit.Version != d.versions[source] || text != edit.Text) {
			return errors.New("wrong version of " + source)
		}
		var err error
		switch {
		case open && len(edit.Edits) > 0:
			d.show(source, linediff.Apply(text, edit.Edits))
		case edit.Change == Create || len(edit.Edits) > 0:
			data, _ := os.ReadFile(d.path(source))
			text = strings.TrimPrefix(string(data), "\ufeff")
			err = writeTree(d.dir, tree{source: string(data[:len(data)-len(text)]) + linediff.Apply(text, edit.Edits)})
		}
		switch edit.Change {
		case Delete:
			err = os.RemoveAll(d.path(source))
		case Move:
			err = errors.Join(err, os.MkdirAll(filepath.Dir(d.path(edit.Path)), 0o755), os.Rename(d.path(source), d.path(edit.Path)))
		}
		if err != nil {
			return err
		}
		if open && (edit.Change == Delete || edit.Change == Move) {
			d.discard(source)
		}
	}
	return nil
}

func tryReplace(c *Changeset, name, before, after string) error {
	return errOf(c.Edit(name, func(document *Document) ([]Splice, error) {
		at := strings.Index(document.Text, before)
		if at < 0 {
			return nil, Errorf(NoMatch, "%q is not in %q", before, document.Text)
		}
		return []Splice{{Start: at, End: at + len(before), Text: after}}, nil
	}))
}

// replace stages an edit in c, or in a new changeset if c is nil.
func (d *fixture) replace(c *Changeset, name, before, after string) *Changeset {
	d.t.Helper()
	if c == nil {
		c = d.NewChangeset("test")
	}
	d.must(tryReplace(c, name, before, after))
	return c
}

func (d *fixture) write(c *Changeset, name, text string) {
	d.t.Helper()
	d.must(errOf(c.Write(name, text, nil)))
}

// accept applies the given hunks, or all if there are none.
func (d *fixture) accept(c *Changeset, ids ...string) {
	d.t.Helper()
	d.must(errOf(c.Apply(background, ids, nil)))
}

func (d *fixture) undo(c *Changeset) {
	d.t.Helper()
	d.must(errOf(c.Undo(background)))
}

func hunksOf(c *Changeset) []Hunk {
	var all []Hunk
	for _, file := range c.Snapshot(background).Files {
		all = append(all, file.Hunks...)
	}
	return all
}

// wantHunks takes a letter for each unresolved hunk: p if it is pending, c if it conflicts.
func (d *fixture) wantHunks(c *Changeset, want string) []Hunk {
	d.t.Helper()
	all, got := hunksOf(c), ""
	for _, h := range all {
		got += map[bool]string{false: "p", true: "c"}[h.Conflict]
	}
	if got != want {
		d.t.Fatalf("hunks are %q, want %q: %+v", got, want, all)
	}
	return all
}

func (d *fixture) read(v *View, name string) string {
	d.t.Helper()
	document, err := v.Read(name)
	d.must(err)
	return document.Text
}

// patched is what git apply makes of a diff, in a copy of files.
func (d *fixture) patched(files tree, diff string) tree {
	d.t.Helper()
	dir, err := os.MkdirTemp(filepath.Dir(d.state), "patched-")
	d.must(errors.Join(err, writeTree(dir, files)))
	d.git(dir, diff, "apply", "--allow-empty", "--whitespace=nowarn")
	return d.readTree(dir)
}

// git knows of no repository or configuration outside the fixture.
func (d *fixture) git(dir, input string, args ...string) {
	d.t.Helper()
	git := exec.Command("git", args...)
	git.Dir, git.Stdin = dir, strings.NewReader(input)
	git.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Join(dir, "../..")}
	if out, err := git.CombinedOutput(); err != nil {
		d.t.Fatalf("git %s: %v\n%s\n%q", args[0], err, out, input)
	}
}
