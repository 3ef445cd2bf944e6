package sandbox

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
)

// confined runs work on a thread that enter has confined, and that ends with it.
func confined(t *testing.T, enter func() error, work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := enter(); err != nil {
			t.Error(err)
			return
		}
		work()
	}()
	<-done
}

func TestRules(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"open/a", "real/a", "real/objects/a", "real/state/copy/a", "cache/pkg/a", "cache/bin/a", "cache/token"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("real", "alias"); err != nil {
		t.Fatal(err)
	}
	all := func(names ...string) []string {
		for i, name := range names {
			names[i], _ = filepath.Abs(name)
		}
		return names
	}
	rules := Rules{
		Writable: all("real/state/copy", "cache", "missing"), Frozen: all("cache/bin"),
		Hidden: all("real", "cache/token", "missing"), Readable: all("real/objects"),
	}
	confined(t, rules.Enter, func() {
		for name, want := range map[string]string{
			"open/a": "r", "real/a": "", "alias/a": "", "real/objects/a": "r", "real/state/copy/a": "rw",
			"cache/pkg/a": "rw", "cache/bin/a": "r", "cache/token": "", os.DevNull: "rw",
		} {
			got := ""
			if _, err := os.ReadFile(name); err == nil {
				got += "r"
			}
			if os.WriteFile(name, nil, 0o644) == nil {
				got += "w"
			}
			if got != want {
				t.Errorf("%s allows %q, want %q", name, got, want)
			}
		}
		if err := os.Rename("cache/pkg/a", "real/state/copy/b"); err != nil {
			t.Errorf("a rename between writable folders: %v", err)
		}
		if os.Remove("open/a") == nil || os.Truncate("open/a", 0) == nil || os.Mkdir("open/b", 0o755) == nil {
			t.Error("a folder that isn't writable was changed")
		}
	})
}

func TestOnlySocketsIn(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"inside", "outside"} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		listener, err := net.Listen("unix", dir+"/s")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
	}
	confined(t, func() error { return OnlySocketsIn("inside") }, func() {
		for dir, want := range map[string]bool{"inside": true, "outside": !BlocksSockets()} {
			connection, err := net.Dial("unix", dir+"/s")
			if (err == nil) != want {
				t.Errorf("connecting %s: %v", dir, err)
			} else if err == nil {
				connection.Close()
			}
			if err := os.WriteFile(dir+"/file", nil, 0o644); (err == nil) != (dir == "inside") {
				t.Errorf("opening a file %s for writing, as one would a pipe: %v", dir, err)
			}
		}
	})
}
