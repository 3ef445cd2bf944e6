package workspace

import (
	"path/filepath"
	"testing"
)

func TestTheDigestAboveTheRootFollowsSiblingPackages(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	d := &fixture{t: t, dir: top}
	d.put(tree{"go.work": "", "app/a": "1\n", "shared/k": "good\n", ".gitignore": "out\n"})
	w, err := Open(filepath.Join(top, "app"), Options{StateHome: t.TempDir()})
	d.must(err)
	defer w.Close()
	after := func(files tree) string {
		d.put(files)
		digest, err := w.digestAbove(t.Context())
		d.must(err)
		return digest
	}
	first := after(nil)
	if after(tree{"app/a": "2\n", "app/b": "", "shared/out/k": "built\n"}) != first {
		t.Error("a change in the root, or an ignored one, counted")
	}
	if after(tree{"shared/k": "bad\n"}) == first {
		t.Error("a change in a sibling did not count")
	}
	if after(tree{"shared/k": "good\n"}) != first {
		t.Error("the same content has another digest")
	}
}
