package filetable

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// contents reads every regular file of a snapshot.
func contents(t *testing.T, snapshot *Snapshot) files {
	t.Helper()
	all := files{}
	for entry := range snapshot.All() {
		if entry.Mode.IsRegular() {
			content, _, err := snapshot.ReadFile(entry.Path, nil, 1<<20)
			must(t, err)
			all[entry.Path] = string(content)
		}
	}
	return all
}

// disturb makes one random change. Many fail, as a move into a missing folder does, and that is as good a test.
func disturb(tr *tree, random *rand.Rand) {
	path := func() string {
		name := pick(random, "a", "b", "a.b", "c")
		for range random.IntN(3) {
			name += "/" + pick(random, "a", "b", "a-")
		}
		return tr.path(name)
	}
	switch target := path(); random.IntN(10) {
	case 0:
		_ = os.RemoveAll(target)
	case 1, 2, 3:
		_ = os.Rename(target, path())
	case 4:
		_ = os.WriteFile(filepath.Join(filepath.Dir(target), ".gitignore"), []byte(pick(random, "", "a\n", "b/\n", "!a\n")), 0o644)
	case 5:
		_ = os.Symlink("missing/x", target)
	case 6:
		_ = os.Rename(target, filepath.Join(tr.home, "away"))
		_ = os.Rename(filepath.Join(tr.home, "away"), path())
	default:
		_ = os.MkdirAll(filepath.Dir(target), 0o755)
		_ = os.WriteFile(target, fmt.Appendf(nil, "%04d", random.IntN(10000)), 0o644)
	}
}

func TestTheTableKeepsUpWithRandomChanges(t *testing.T) {
	bothWays(t, func(t *testing.T, options Options) {
		tr, random := newTree(t, files{"../home/x": ""}), rand.New(rand.NewPCG(3, 4))
		table := tr.table("", options)
		older, before := tr.snapshot(table), files{}
		for step := range 600 {
			for range 1 + random.IntN(5) {
				disturb(tr, random)
			}
			fresh := tr.table("", Options{Walk: true})
			expect(t, tr.listed(table), tr.listed(fresh)...)
			expect(t, pathsOf(tr.snapshot(table).IgnoredRoots()), pathsOf(tr.snapshot(fresh).IgnoredRoots())...)
			snapshot := tr.snapshot(table)
			after, changed := contents(t, snapshot), snapshot.Since(older)
			for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
				if before[path] != after[path] && !slices.Contains(changed, path) {
					t.Fatalf("step %d: %s changed, but Since gives %q", step, path, changed)
				}
			}
			if step%7 == 0 && digest(t, snapshot) != digest(t, tr.snapshot(fresh)) {
				t.Fatalf("step %d: the digest differs from that of a fresh table", step)
			}
			fresh.Close()
			older, before = snapshot, after
		}
	})
}

func TestOnlyWhatChangedIsReported(t *testing.T) {
	bothWays(t, func(t *testing.T, options Options) {
		content := files{".gitignore": "*.log\n"}
		for n := range 3 * chunkSize {
			content[fmt.Sprintf("d%d/f%03d", n%3, n)] = "old"
		}
		tr := newTree(t, content)
		table := tr.table("", options)
		first := tr.snapshot(table)
		if tr.snapshot(table) != first {
			t.Fatal("a new snapshot was made though nothing had changed")
		}
		tr.write(files{"d0/f003": "new", "d2/added": "", "d1/a.log": ""})
		must(t, os.Remove(tr.path("d1/f001")))
		must(t, os.Chmod(tr.path("d2/f002"), 0o755))
		second := tr.snapshot(table)
		expect(t, second.Since(first), "d0/f003", "d1/f001", "d2/added", "d2/f002")
		if first.Lookup("d1/f001") == nil || second.Generation() <= first.Generation() {
			t.Error("the older snapshot was changed, or the generation didn't rise")
		}
	})
}

func TestAWriteThroughAnotherNameIsSeen(t *testing.T) {
	tr := newTree(t, files{"a": "old", "b": "old", "../home/x": ""})
	must(t, os.Link(tr.path("a"), tr.path("../home/a")))
	table := tr.table("", Options{})
	first := tr.snapshot(table)
	tr.write(files{"../home/a": "new"})
	expect(t, tr.snapshot(table).Since(first), "a")

	must(t, os.Link(tr.path("b"), tr.path("c")))
	second := tr.snapshot(table)
	tr.write(files{"c": "new"})
	expect(t, tr.snapshot(table).Since(second), "b", "c")
}

func TestPrivateFilesAreListedApart(t *testing.T) {
	bothWays(t, func(t *testing.T, options Options) {
		tr := newTree(t, files{".gitignore": ".env\nout\n", ".env": "", "keys/a": "", "out/deep/.env": ""})
		private := map[string]bool{".env": true}
		options.Private = func(path string) bool { return private[filepath.Base(path)] }
		table := tr.table("", options)
		options.PrivateOnly = true
		deep := tr.table("", options)
		expect(t, pathsOf(tr.snapshot(table).Private()), ".env")
		expect(t, pathsOf(tr.snapshot(deep).Private()), ".env", "out/deep/.env")

		tr.write(files{"out/new/.env": ""})
		expect(t, pathsOf(tr.snapshot(deep).Private()), ".env", "out/deep/.env", "out/new/.env")
		private["keys"] = true
		table.Reclassify()
		expect(t, tr.listed(table), ".gitignore")
		expect(t, pathsOf(tr.snapshot(table).Private()), ".env", "keys")
	})
}

func TestLinksAndPipesLeadNowhere(t *testing.T) {
	tr := newTree(t, files{"../home/secret": "secret", "dir/secret": ""})
	must(t, os.Symlink(tr.home, tr.path("door")))
	must(t, os.Symlink(tr.path("../home/secret"), tr.path("link")))
	must(t, unix.Mkfifo(tr.path("pipe"), 0o644))
	table := tr.table("", Options{})
	expect(t, tr.listed(table), "dir/secret", "door", "link")
	for _, path := range []string{"door/secret", "link", "pipe", "../home/secret", "dir/../../home/secret", tr.path("../home/secret")} {
		if content, _, err := tr.snapshot(table).ReadFile(path, nil, 100); err == nil {
			t.Errorf("%s was read: %q", path, content)
		}
		if fd, err := openStepwise(table.folder.fd, path, unix.O_NOFOLLOW|unix.O_NONBLOCK); err == nil {
			if _ = unix.Close(fd); path != "pipe" {
				t.Errorf("%s was opened step by step", path)
			}
		}
	}
}

func TestACancelledSnapshotLosesNothing(t *testing.T) {
	tr := newTree(t, nil)
	table := tr.table("", Options{})
	tr.snapshot(table)
	tr.write(files{"new/a": ""})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := table.Snapshot(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	expect(t, tr.listed(table), "new/a")
}

func BenchmarkSnapshot(b *testing.B) {
	for _, size := range []int{1000, 100_000} {
		content := files{}
		for n := range size {
			content[fmt.Sprintf("d%d/f%d", n/50, n)] = ""
		}
		tr := newTree(b, content)
		table := tr.table("", Options{})
		digest(b, tr.snapshot(table))
		b.Run(fmt.Sprintf("files=%d/unchanged", size), func(b *testing.B) {
			for b.Loop() {
				tr.snapshot(table)
			}
		})
		b.Run(fmt.Sprintf("files=%d/write+digest", size), func(b *testing.B) {
			for b.Loop() {
				tr.write(files{"d7/f350": ""})
				digest(b, tr.snapshot(table))
			}
		})
	}
}
