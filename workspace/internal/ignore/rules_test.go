package ignore

import (
	"strings"
	"testing"
)

// The comparisons with git itself are in package filetable, which finds the files.

func TestAHostilePatternIsCheap(t *testing.T) {
	rules := (*Rules)(nil).With("", []byte(strings.Repeat("*a", 100)+"b*\n"+strings.Repeat("**/a/", 100)+"b/**\n"))
	if rules.Ignores(strings.Repeat("a/", 200)+strings.Repeat("a", 200), false) {
		t.Error("a path with no b is ignored")
	}
}

func FuzzRules(f *testing.F) {
	f.Add("*.o\n![a-c[:digit:]]/**\n\\ \r\n", "a/b.o")
	f.Fuzz(func(t *testing.T, content, path string) {
		rules := (*Rules)(nil).With("", []byte(content))
		rules.Ignores(path, true)
		if !rules.With("", []byte("*")).Ignores(path, false) || rules.With("", []byte("!*")).Ignores(path, false) {
			t.Errorf("a later pattern didn't decide %q", path)
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add("[core]\nexcludesFile = \"a\\\" b\" ; c\n[include]\npath = self\n[includeIf \"gitdir/i:~/x/\"] path=y")
	f.Fuzz(func(t *testing.T, content string) {
		settings := loadConfig("/x/.git", "/x/.git", func(path string) []byte {
			if strings.HasSuffix(path, "/config.worktree") {
				return []byte("[core]\nexcludesFile = last\n")
			}
			return []byte(content)
		})
		if settings.excludesFile != "last" {
			t.Errorf("the last file didn't decide: %q", settings.excludesFile)
		}
	})
}
