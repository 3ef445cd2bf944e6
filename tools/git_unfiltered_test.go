package tools_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestGitShowsAChangedSubmoduleWithoutRunningItsFilters(t *testing.T) {
	f := newRepository(t, ".", files{".gitmodules": ""})
	for _, name := range []string{"changed", "clean"} {
		f.write(files{name + "/.gitattributes": "* filter=y\n", name + "/b.txt": "one\n"})
		f.git("-C", name, "init", "-q")
		f.git("-C", name, "add", ".")
		f.git("-C", name, "commit", "-qm", "Inner")
	}
	f.git("add", ".")
	f.git("commit", "-qm", "Submodules")
	marker := filepath.Join(f.root, "../ran")
	f.git("-C", "changed", "config", "filter.y.clean", "touch "+marker)
	f.write(files{"changed/b.txt": "two\n"})

	if got := dataOf[gitStatus](t, f.ok("git", args{"action": "status"})).Modified; !slices.Equal(got, []string{"changed"}) {
		t.Errorf("modified: %q", got)
	}
	f.gitSays(args{"action": "diff"}, "submodule changed has uncommitted")
	if _, err := os.Stat(marker); err == nil {
		t.Error("the submodule's filter ran")
	}
}

func TestGitDoesNotCallAnUntouchedLFSFileModified(t *testing.T) {
	const content = "large\n"
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 6\n", sha256.Sum256([]byte(content)))
	f := newRepository(t, ".", files{".gitattributes": "*.bin filter=lfs\n", "same.bin": pointer, "edited.bin": pointer})
	f.git("config", "filter.lfs.clean", "git-lfs clean -- %f")
	f.write(files{"same.bin": content, "edited.bin": "other\n"})

	if got := dataOf[gitStatus](t, f.ok("git", args{"action": "status"})).Modified; !slices.Equal(got, []string{"edited.bin"}) {
		t.Errorf("modified: %q", got)
	}
	if diff := f.gitSays(args{"action": "diff"}, "edited.bin"); strings.Contains(diff, "same.bin") {
		t.Errorf("got %s", diff)
	}
}

func TestALiveRebaseGoesOnWithoutAnEditor(t *testing.T) {
	f := newRepository(t, ".", files{"a.txt": "base\n"})
	f.write(files{"a.txt": "main\n"})
	f.git("commit", "-qam", "Main")
	f.git("checkout", "-qb", "topic", "HEAD~")
	f.write(files{"a.txt": "topic\n"})
	f.git("commit", "-qam", "Topic")
	f.ok("bash", args{"command": "git rebase main || { echo both > a.txt; git add a.txt; git rebase --continue; }", "live": true})
	if got := f.git("log", "--format=%s", "topic"); got != "Topic\nMain\nFirst" {
		t.Errorf("got %q", got)
	}
}
