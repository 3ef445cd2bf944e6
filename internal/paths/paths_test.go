package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWithin(t *testing.T) {
	for _, c := range []struct{ dir, name, want string }{
		{"/a", "/a", "."}, {"/a", "/a/b/c", "b/c"}, {"/", "/a", "a"}, {".", "a/b", "a/b"},
		{"/a", "/ab", ""}, {"/a/b", "/a", ""}, {"", "/a", ""},
	} {
		if got, inside := Within(c.dir, c.name); got != c.want || inside != (c.want != "") {
			t.Errorf("Within(%q, %q) = %q, %v; want %q", c.dir, c.name, got, inside, c.want)
		}
	}
}

func TestRealResolvesThePartThatExists(t *testing.T) {
	dir := Real(t.TempDir())
	if err := os.Symlink(dir, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	if got, want := Real("link/not/yet"), filepath.Join(dir, "not/yet"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
