package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tenon/internal/fault"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/store"
)

var (
	before = map[string]string{"edited": "one", "linked": "a longer text", "twin": "a longer text", "gone": "1", "old": "moved"}
	after  = map[string]string{"edited": "two", "linked": "short", "twin": "short", "dir/made": "2", "dir/new": "moved"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(text string) *layer.Node { return layer.NewNode(layer.Regular, 0o600, blob.New(text), "") }

// begun returns a journal that turns before into after, with that many more steps which change nothing.
func begun(t *testing.T, idle int) *Journal {
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	t.Cleanup(func() { _ = root.Close() })
	for name, text := range before {
		must(t, root.WriteFile(name, []byte(text), 0o600))
	}
	must(t, errors.Join(root.Remove("twin"), root.Link("linked", "twin")))
	steps := append([]Step{
		{Path: "gone", Before: file("1"), After: layer.Nothing},
		{Path: "dir", Before: layer.Nothing, After: layer.Folder()},
		{Path: "dir/new", From: "old", Before: layer.Nothing, After: layer.Nothing},
		{Path: "dir/made", Before: layer.Nothing, After: file("2")},
		{Path: "edited", Before: file("one"), After: file("two")},
		{Path: "linked", Before: file("a longer text"), After: file("short")},
	}, slices.Repeat([]Step{{Path: "never", Before: layer.Nothing, After: layer.Nothing}}, idle)...)
	j := New(&layer.Disk{Root: root}, filepath.Join(t.TempDir(), "journal"), "changeset", steps)
	must(t, j.Begin())
	return j
}

func all(int) (bool, error) { return true, nil }

func wantFiles(t *testing.T, j *Journal, when string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, fs.WalkDir(j.disk.Root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[name] = j.disk.Read(name).Data.Data
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Fatalf("%s, the files are %q, want %q", when, got, want)
	}
}

func TestAJournalThatStopsAnywhereIsRolledBackFromItsFile(t *testing.T) {
	for _, idle := range []int{0, batchFrom} {
		for n, stopped := 0, "the start"; stopped != ""; n++ {
			j, left := begun(t, idle), n
			stopped, j.Probe = "", func(point string) error {
				if left--; left >= 0 {
					return nil
				}
				stopped = point
				return fs.ErrClosed
			}
			if err := j.RunAll(all); stopped == "" {
				must(t, err)
				wantFiles(t, j, "at the end", after)
			}
			loaded, err := Load(j.disk, j.file)
			must(t, err)
			if spared, err := loaded.Rollback(); err != nil || len(spared) > 0 || loaded.ID != j.ID {
				t.Fatalf("after stopping at %q, it spared %q: %v", stopped, spared, err)
			}
			wantFiles(t, j, fmt.Sprintf("after stopping at %q", stopped), before)
			if _, err := Load(j.disk, j.file); !errors.Is(err, fs.ErrNotExist) {
				t.Fatalf("the journal is still there: %v", err)
			}
		}
	}
}

func TestAFileThatHoldsNeitherSideIsLeftAlone(t *testing.T) {
	j := begun(t, 0)
	must(t, j.disk.Root.WriteFile("edited", []byte("mine"), 0o600))
	if err := j.RunAll(all); fault.KindOf(err) != fault.Stale {
		t.Fatalf("want stale, got %v", err)
	}
	if spared, err := j.Rollback(); err != nil || !slices.Equal(spared, []string{"edited"}) {
		t.Fatalf("it spared %q: %v", spared, err)
	}
	want := maps.Clone(before)
	want["edited"] = "mine"
	wantFiles(t, j, "after the rollback", want)
}

func TestAJournalThatIsCutShortIsDamaged(t *testing.T) {
	j := begun(t, 0)
	data, err := os.ReadFile(j.file)
	must(t, err)
	for _, size := range []int{0, 50, len(data) - 1} {
		must(t, os.WriteFile(j.file, data[:size], 0o600))
		if _, err := Load(j.disk, j.file); !errors.Is(err, store.ErrDamaged) {
			t.Errorf("with %d of %d bytes, the error is %v", size, len(data), err)
		}
	}
}

func FuzzADamagedJournalIsNeverMisread(f *testing.F) {
	f.Add("text", uint16(500), byte('x'), uint16(0))
	f.Add("\xff\n", uint16(0), byte('{'), uint16(2))
	f.Fuzz(func(t *testing.T, text string, at uint16, with byte, cut uint16) {
		j := New(nil, filepath.Join(t.TempDir(), "journal"), "c", []Step{{Path: "a", Before: file(text), After: layer.Nothing}})
		j.Unsaved = []Step{{Path: "a", Before: file(text + "typed"), After: layer.Nothing}}
		must(t, j.Begin())
		data, err := os.ReadFile(j.file)
		must(t, err)
		data[int(at)%len(data)] = with
		must(t, os.WriteFile(j.file, data[:len(data)-int(cut)%len(data)], 0o600))
		loaded, err := Load(nil, j.file)
		if errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrNewer) {
			return
		}
		if must(t, err); loaded.Steps[0].Before.Data.Data != text || loaded.Unsaved[0].Before.Data.Data != text+"typed" {
			t.Errorf("it is read as %+v", loaded)
		}
	})
}
