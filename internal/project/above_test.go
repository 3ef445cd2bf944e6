package project

import (
	"os"
	"path/filepath"
	"testing"

	"tenon/internal/paths"
)

func TestTheProjectAboveIsNeverHomeOrPastARepository(t *testing.T) {
	home := paths.Real(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	in := func(name string) string { return filepath.Join(home, name) }
	for _, dir := range []string{
		in("plain/sub/deep"), in("plain/own"), in("plain/repo/sub"), in("plain/repo/.git/objects"), in("opened/sub"),
		in("new"), stateDir(in("opened")), stateDir(in("opened/sub")), stateDir(home) + "/tasks/t",
		stateDir(in("plain")) + "/changesets/c", stateDir(in("plain/own")) + "/tasks/t",
	} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(in("plain/repo/.git/HEAD"), []byte("ref: refs/heads/main\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ from, withWork, around string }{
		{"plain/sub/deep", "plain", "plain"},
		{"plain/own", "plain/own", "plain/own"},
		{"plain/repo/sub", "plain/repo/sub", "plain/repo"},
		{"opened/sub", "opened/sub", "opened"},
		{"new", "new", "new"},
		{".", ".", "."},
	} {
		withWork, around := WithWork(in(c.from)), Around(in(c.from))
		if withWork != in(c.withWork) || around != in(c.around) {
			t.Errorf("want %+v, but WithWork is %s and Around %s", c, withWork, around)
		}
	}
}
