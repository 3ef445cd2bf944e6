package mirror

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/internal/shadow/copyshadow/relocate"
	"tenon/workspace"
)

type fixture struct {
	*Mirror
	t    *testing.T
	view View
	room int64
}

func newFixture(t *testing.T, watch bool, files ...string) *fixture {
	scratch := t.TempDir()
	source, dir := filepath.Join(scratch, "source"), filepath.Join(scratch, "copy")
	f := &fixture{t: t, room: 1 << 30, view: View{
		Withheld:  func(name string) bool { return path.Base(name) == ".env" },
		Generated: func(name string) bool { return strings.HasPrefix(name, "build/") },
	}}
	f.must(os.Mkdir(source, 0o755))
	for _, name := range files {
		f.write(source, name, "old")
		f.must(os.Chtimes(filepath.Join(source, name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	var err error
	f.Mirror, err = New(Options{Source: source, Dir: dir, Moves: relocate.Moves{{From: source, To: dir}}, Watch: watch,
		Skip: func(string) bool { return false }, MakeRoom: func(bytes int64) bool { return bytes <= f.room }})
	f.must(err)
	t.Cleanup(func() { f.Close() })
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) write(root, name, text string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Join(root, path.Dir(name)), 0o755))
	f.must(os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
}

func (f *fixture) update(overrides ...workspace.Content) {
	f.t.Helper()
	f.view.Overrides = overrides
	f.must(f.Update(context.Background(), f.view))
}

func (f *fixture) modified(name string) time.Time {
	f.t.Helper()
	info, err := os.Stat(filepath.Join(f.Dir, name))
	f.must(err)
	return info.ModTime()
}

func file(name, text string) workspace.Content {
	return workspace.Content{Path: name, Type: workspace.Regular, Mode: 0o644, Data: []byte(text)}
}

// describe maps every path of a tree to what is there.
func (f *fixture) describe(root string) map[string]string {
	tree := map[string]string{}
	f.must(filepath.WalkDir(root, func(full string, entry fs.DirEntry, err error) error {
		f.must(err)
		name, _ := filepath.Rel(root, full)
		if info, _ := entry.Info(); entry.IsDir() {
			tree[name] = "folder"
		} else if target, err := os.Readlink(full); err == nil {
			tree[name] = "link to " + target
		} else {
			data, _ := os.ReadFile(full)
			tree[name] = fmt.Sprintf("%v %s", info.Mode(), data)
		}
		return nil
	}))
	return tree
}

func randomPath(random *rand.Rand) string {
	parts := make([]string, 1+random.IntN(3))
	for i := range parts {
		parts[i] = []string{"a", "b", "a.b"}[random.IntN(3)]
	}
	return path.Join(parts...)
}

// disturb does a few things that a person or a command might. Those that the tree doesn't allow just fail.
func (f *fixture) disturb(random *rand.Rand, dir string) {
	root, err := os.OpenRoot(dir)
	f.must(err)
	defer root.Close()
	for range random.IntN(5) {
		name := randomPath(random)
		switch random.IntN(8) {
		case 0:
			_ = root.RemoveAll(name)
		case 1:
			_ = root.Rename(name, randomPath(random))
		case 2:
			_ = root.MkdirAll(name, 0o755)
		case 3:
			_ = root.Symlink(path.Base(randomPath(random)), name)
		case 4:
			_ = root.Chmod(name, 0o755)
		default:
			_ = root.MkdirAll(path.Dir(name), 0o755)
			_ = root.WriteFile(name, fmt.Append(nil, random.IntN(10)), 0o644)
		}
	}
}

// stage changes a described tree as a changeset might, and returns the overrides that say so.
func stage(random *rand.Rand, tree map[string]string) []workspace.Content {
	overrides := map[string]workspace.Content{}
	for range random.IntN(3) {
		name, isFree := randomPath(random), true
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			_, staged := overrides[dir]
			isFree = isFree && !staged && (tree[dir] == "folder" || tree[dir] == "")
		}
		if !isFree {
			continue
		}
		for entry := range tree {
			if entry == name || strings.HasPrefix(entry, name+"/") {
				overrides[entry] = workspace.Content{Path: entry}
				delete(tree, entry)
			}
		}
		if text := fmt.Sprint("staged ", random.IntN(2)); random.IntN(3) > 0 {
			overrides[name], tree[name] = file(name, text), "-rw-r--r-- "+text
			for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
				if tree[dir] == "" {
					overrides[dir] = workspace.Content{Path: dir, Type: workspace.Dir, Mode: 0o755}
				}
				tree[dir] = "folder"
			}
		}
	}
	return slices.Collect(maps.Values(overrides))
}

func TestTheCopyEqualsTheViewWhateverHappenedBefore(t *testing.T) {
	for seed := range uint64(40) {
		random, f := rand.New(rand.NewPCG(seed, 0)), newFixture(t, seed%4 != 0)
		for round := range 25 {
			f.disturb(random, f.Source)
			want := f.describe(f.Source)
			f.update(stage(random, want)...)
			before := f.describe(f.Dir)
			if !maps.Equal(before, want) {
				t.Fatalf("seed %d, round %d:\n got %q\nwant %q\nwith %+v", seed, round, before, want, f.view.Overrides)
			}
			f.disturb(random, f.Dir)
			reported := map[string]bool{}
			for _, change := range f.Written() {
				reported[change.Path] = true
				f.Reset(change.Path)
			}
			after := f.describe(f.Dir)
			for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
				if before[name] != after[name] && !reported[name] {
					t.Fatalf("seed %d, round %d: the write to %s went unseen", seed, round, name)
				}
			}
		}
	}
}

func TestOnlyWhatDiffersGetsANewTime(t *testing.T) {
	f := newFixture(t, true, "a.py", "b")
	f.update()
	untouched, seconds := f.modified("b"), map[int64]bool{f.modified("a.py").Unix(): true}
	if time.Since(untouched) < time.Minute {
		t.Fatal("the first copy lost a file's time")
	}
	for _, overrides := range [][]workspace.Content{{file("a.py", "one")}, {file("a.py", "two")}, nil} {
		began := time.Now()
		f.write(f.Source, "b", "old")
		f.update(overrides...)
		if got := f.modified("a.py"); got.Before(began) || seconds[got.Unix()] || !f.modified("b").Equal(untouched) {
			t.Fatalf("with %v: a is dated %v and b %v", overrides, got, f.modified("b"))
		}
		seconds[f.modified("a.py").Unix()] = true
	}
}

func TestWhatAChangedLinkLeadsToGetsANewTime(t *testing.T) {
	f := newFixture(t, true, "a", "dir/b", "c")
	f.must(os.Symlink("a", filepath.Join(f.Source, "link")))
	f.update()
	began := time.Now()
	f.update(workspace.Content{Path: "link", Type: workspace.Symlink, Data: []byte("dir")})
	f.update()
	if f.modified("dir/b").Before(began) || f.modified("a").Before(began) || f.modified("c").After(began) {
		t.Errorf("a is dated %v, dir/b %v and c %v", f.modified("a"), f.modified("dir/b"), f.modified("c"))
	}
}

func TestKeptOutputYieldsToTheSource(t *testing.T) {
	f := newFixture(t, true, "a")
	f.update(file("a", "staged"))
	f.write(f.Dir, "build/out", "kept")
	f.Written()
	f.update(file("a", "staged"))
	if got := f.describe(f.Dir)["build/out"]; !strings.HasSuffix(got, "kept") {
		t.Fatalf("the output is %q", got)
	}
	f.write(f.Source, "build/out", "built from the real a")
	f.update(file("a", "staged"))
	if got := f.describe(f.Dir)["build/out"]; !strings.HasSuffix(got, "real a") || !f.modified("a").After(f.modified("build/out")) {
		t.Errorf("want the source's output, older than the staged file; got %q", got)
	}
}

func TestALinkThatACommandLeftIsNeverWrittenThrough(t *testing.T) {
	f := newFixture(t, true, "dir/a", "b")
	f.update()
	before := f.describe(f.Source)
	for _, name := range []string{"dir", "b"} {
		f.must(os.RemoveAll(filepath.Join(f.Dir, name)))
		f.must(os.Symlink(filepath.Join(f.Source, name), filepath.Join(f.Dir, name)))
	}
	f.Written()
	f.update(file("dir/a", "staged"), file("b", "staged"))
	if got := f.describe(f.Source); !maps.Equal(got, before) || !strings.HasSuffix(f.describe(f.Dir)["dir/a"], "staged") {
		t.Errorf("the source is now %q", got)
	}
}

func TestWritesThatInotifyMissesAreFound(t *testing.T) {
	f := newFixture(t, true, "a", "many/0")
	f.update()
	f.must(os.Link(filepath.Join(f.Dir, "a"), filepath.Join(f.Dir, "link")))
	f.write(f.Dir, "link", "through a hard link")
	if changes := f.Written(); len(changes) != 2 {
		t.Errorf("got %+v, want both names", changes)
	}
	const files = 6000 // each raises three events, and the kernel queues 16,384
	for i := range files {
		f.write(f.Dir, fmt.Sprint("many/", i), "x")
	}
	if got := len(f.Written()); got != files {
		t.Errorf("found %d of %d files", got, files)
	}
}

func TestATreePastTheCapIsRefusedBeforeItIsCopied(t *testing.T) {
	f := newFixture(t, true, ".env", "small")
	f.write(f.Source, "build/big", strings.Repeat("x", 3<<20))
	f.room = 1 << 20
	if err := f.Update(context.Background(), f.view); !f.clones &&
		(workspace.KindOf(err) != workspace.TooLarge || !strings.Contains(err.Error(), "3 MB of it for build") || len(f.describe(f.Dir)) > 1) {
		t.Fatalf("got %v", err)
	}
	f.room = 4 << 20
	f.update()
	if got := slices.Sorted(maps.Keys(f.describe(f.Dir))); !slices.Equal(got, []string{".", "build", "build/big", "small"}) {
		t.Errorf("the second try copied %q", got)
	}
}
