package statefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedReplaceLeavesTheOldFileAndNothingElse(t *testing.T) {
	name := filepath.Join(t.TempDir(), "record")
	if err := Write(name, Synced, []byte("o"), []byte("ld")); err != nil {
		t.Fatal(err)
	}
	full := errors.New("full")
	err := Replace(name, Synced, func(w io.Writer) error {
		_, _ = io.WriteString(w, "ne")
		return full
	})
	data, _ := os.ReadFile(name)
	if entries, _ := os.ReadDir(filepath.Dir(name)); !errors.Is(err, full) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("got %v, %q and %v", err, data, entries)
	}
}

func TestAnExclusiveLockKeepsOthersOutUntilItIsReleased(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]LockMode{filepath.Join(dir, "lock"): Exclusive, dir: Existing} {
		lock, err := Try(name, mode, 0)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Try(name, mode|Shared, 0); !errors.Is(err, ErrLocked) || !IsLocked(name) {
			t.Errorf("a second holder of %s got %v", name, err)
		}
		if lock.Release(); IsLocked(name) {
			t.Errorf("%s is still locked", name)
		}
	}
	if _, err := Try(filepath.Join(dir, "missing"), Existing, 0); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("locking a missing file gave %v", err)
	}
}
