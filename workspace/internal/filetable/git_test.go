package filetable

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// agreesWithGit compares the table, and the matcher too, with git's own list of what isn't ignored.
func (tr *tree) agreesWithGit(table *Table, dir string) {
	tr.t.Helper()
	want := tr.git(dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	matcher := table.Matcher(tr.t.Context(), nil)
	all, err := table.folder.Walk(tr.t.Context(), "", table.options.Private, nil)
	must(tr.t, err)
	listed := tr.listed(table)
	for _, path := range all {
		_, isListed := slices.BinarySearch(listed, path)
		if kept := slices.Contains(want, path); isListed != kept || matcher.Ignored(path, false) == kept {
			top, _, _ := strings.Cut(path, "/")
			rules, _ := os.ReadFile(tr.path(join(dir, top) + "/.gitignore"))
			tr.t.Fatalf("%q: git keeps it: %v, the table: %v, the matcher: %v; rules %q", path, kept, isListed, !matcher.Ignored(path, false), rules)
		}
	}
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomRules(random *rand.Rand) string {
	rules := pick(random, "", "", "", "\ufeff")
	for range 1 + random.IntN(5) {
		rules += pick(random, "", "", "", "", "!", "!", "/", "!/", "#", `\#`, `\!`, " ")
		for n := random.IntN(5) / 2; n >= 0; n-- {
			rules += pick(random, "a", "b", "ab", "A", "c.o", "*", "*", "**", "**", "***", "*.o", "a*", "*b", "?", "??", "**b", "[ab]", "[!a]", "[^a-b]*",
				"[a-", "[]a]", "[b-a]", "[a-]", "[[:upper:]]", "[[:alpha:][:digit:]]b", "[[:nope:]]", "[[:a]", `[\]]`, `\a`, `\*`, `a\ `, "a b", "é", "[é]", `a\`, "[a/b]", "")
			if n > 0 {
				rules += pick(random, "/", "/", "/", "/", "/", "//")
			}
		}
		rules += pick(random, "", "", "", "/", " ", "/ ") + pick(random, "\n", "\n", "\r\n")
	}
	return strings.TrimSuffix(rules, pick(random, "", "\n"))
}

func TestGeneratedRulesIgnoreWhatGitDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	content := files{}
	for n := range 150 {
		for _, dir := range []string{"", "a/", "a/b/", "ab/a/"} {
			for _, name := range []string{"A", "c.o", "a ", "é", "#a", "!a", "*", "]"} {
				content[fmt.Sprintf("%d/%s%s", n, dir, name)] = ""
			}
		}
		content[fmt.Sprintf("%d/b", n)], content[fmt.Sprintf("%d/a/b/a", n)] = "", ""
	}
	tr := newTree(t, content)
	tr.git("", "init", "-q")
	table := tr.table("", Options{})
	for range 12 {
		for n := range 150 {
			tr.write(files{fmt.Sprintf("%d/.gitignore", n): randomRules(random), fmt.Sprintf("%d/a/.gitignore", n): pick(random, "", randomRules(random))})
		}
		tr.agreesWithGit(table, "")
	}
}

func TestRulesFromOutsideTheTreeAreFollowed(t *testing.T) {
	tr := newTree(t, files{"sub/a.one": "", "sub/a.two": "", "sub/A.THREE": "", "sub/deep/x": "", "sub/deep/y": "", "sub/out/z": "", "out/z": ""})
	tables := map[string]*Table{"": tr.table("", Options{}), "sub": tr.table("sub", Options{})}
	tr.snapshot(tables["sub"])
	tr.git("", "init", "-q")
	for _, change := range []files{
		{"../home/.config/git/ignore": "*.one\n"},
		{".git/info/exclude": "*.two\n!a.one\n/sub/deep/x\n"},
		{".gitignore": "/sub/deep/y\n/out\n!*.two\n"},
		{".git/info/exclude": "", "../home/.gitconfig": "[Core]\n\texcludesFile = \"~/my rules\" # mine\n", "../home/my rules": "x\n"},
		{"../home/.gitconfig": "[include]\npath = more\n", "../home/more": "[core] excludesfile=~/other\r\n", "../home/other": "z\n*.three\n"},
		{"../home/more": "[core]\nexcludesfile=~/other\nignoreCase\n", ".git/config": "[core]\nrepositoryformatversion = 0\n"},
		{"../home/.gitconfig": "[includeIf \"gitdir:elsewhere/\"]\npath = more\n"},
		{"../home/.gitconfig": "[includeIf \"gitdir:root/\"]\npath = more\n"},
	} {
		tr.write(change)
		for dir, table := range tables {
			tr.agreesWithGit(table, dir)
		}
	}
	if above := tables["sub"].Matcher(t.Context(), nil); !above.Ignored("../out/new", false) || above.Ignored("../new", false) || above.Ignored("../../z", false) {
		t.Error("paths above the root are misjudged")
	}
}

func TestTrackedFilesAreNeverIgnored(t *testing.T) {
	bothWays(t, func(t *testing.T, options Options) {
		tr := newTree(t, files{".gitignore": "*.log\nout/\n", "a.log": "", "b.log": "", "out/deep/kept": "", "out/deep/junk": "", "out/.gitignore": "!junk\n"})
		tr.git("", "init", "-q")
		table := tr.table("", options)
		expect(t, tr.listed(table), ".gitignore")
		tr.git("", "add", "-f", "a.log", "out/deep/kept")
		expect(t, tr.listed(table), ".gitignore", "a.log", "out/deep/kept")
		expect(t, pathsOf(tr.snapshot(table).IgnoredRoots()), "b.log", "out/.gitignore", "out/deep/junk")
		tr.git("", "rm", "-q", "--cached", "out/deep/kept")
		expect(t, tr.listed(table), ".gitignore", "a.log")
		expect(t, pathsOf(tr.snapshot(table).IgnoredRoots()), "b.log", "out")
	})
}

func TestALinkedWorktreeSharesItsRepositorysExcludes(t *testing.T) {
	tr := newTree(t, files{"main/a": ""})
	tr.git("main", "init", "-q")
	tr.git("main", "add", "a")
	tr.git("main", "commit", "-qm", "Start")
	tr.git("main", "worktree", "add", "-q", "../linked")
	tr.write(files{"main/.git/info/exclude": "a\nb\n", "linked/b": "", "linked/c": ""})
	expect(t, tr.listed(tr.table("linked", Options{})), "a", "c")
}

func TestANestedRepositoryHasItsOwnRules(t *testing.T) {
	tr := newTree(t, files{".gitignore": "*.o\n", "inner/a.o": "", "inner/b": ""})
	table := tr.table("", Options{})
	expect(t, tr.listed(table), ".gitignore", "inner/b")
	tr.git("inner", "init", "-q")
	tr.write(files{"inner/.git/info/exclude": "/b\n"})
	expect(t, tr.listed(table), ".gitignore", "inner/a.o")
}

func TestARootThatItsRepositoryIgnoresIsListed(t *testing.T) {
	tr := newTree(t, files{".gitignore": "*\n", "project/a": "", "project/b": "", "project/.gitignore": "b\n"})
	tr.git("", "init", "-q")
	expect(t, tr.listed(tr.table("project", Options{})), ".gitignore", "a")
}
