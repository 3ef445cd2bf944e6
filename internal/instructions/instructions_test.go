package instructions

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tenon/workspace"
)

type files = map[string]string

// open makes a repository at repo with its root at repo/web, beside the folders config and home.
// A text that starts with "-> " makes a link.
func open(t *testing.T, content files) *Reader {
	t.Helper()
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", filepath.Join(scratch, "home"))
	content["repo/.git/HEAD"], content["repo/web/a.txt"] = "ref: refs/heads/main\n", "a\n"
	for name, text := range content {
		path := filepath.Join(scratch, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			must(t, os.Symlink(target, path))
		} else {
			must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "SCRATCH", scratch)), 0o644))
		}
	}
	w, err := workspace.Open(filepath.Join(scratch, "repo/web"), workspace.Options{StateHome: filepath.Join(scratch, "state")})
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	must(t, w.Configure(workspace.Settings{Private: []string{"secrets/"}}))
	return NewReader(w, filepath.Join(scratch, "config"))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func reported(t *testing.T, r *Reader, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(r.Problems, "\n"), phrase) {
			t.Errorf("no %q in %q", phrase, r.Problems)
		}
	}
	if len(r.Problems) != len(phrases) {
		t.Errorf("the problems are %q", r.Problems)
	}
}

// firstWords has the first word of each file of rules.
func firstWords(rules []Rules) string {
	var words []string
	for _, file := range rules {
		words = append(words, strings.Fields(file.Text)[0])
	}
	return strings.Join(words, " ")
}

func TestRulesComeFromThePersonThenFromTheTopDown(t *testing.T) {
	r := open(t, files{
		"config/AGENTS.md": "mine 见：@~/notes.md。谢谢", "home/notes.md": "notes", "AGENTS.md": "beyond",
		"repo/AGENTS.md": "top\n- see (@docs/style.md), and @docs/my\\ tests.md#unit.", "repo/CLAUDE.md": "unused",
		"repo/docs/style.md": "style @../AGENTS.md @../package.json", "repo/docs/my tests.md": "tests",
		"repo/package.json": "json @docs/unused.md", "repo/docs/unused.md": "unused",
		"repo/web/AGENTS.md": " \n", "repo/web/CLAUDE.local.md": "local", "repo/web/lib/AGENTS.md": "lib",
		"repo/web/CLAUDE.md": "web `@a.txt` me@a.txt @alice @types/node @/lib @lib\n````\n```\n@a.txt\n````\n",
	})
	equal(t, firstWords(r.Rules(".")), "mine notes top style json tests web local")
	equal(t, firstWords(r.Rules("lib")), "lib")
	equal(t, firstWords(r.Rules("a.txt")), "")
	reported(t, r)
}

func TestARepositorysImportsStayInItAndOutOfPrivateFiles(t *testing.T) {
	for written, why := range map[string]string{
		".env": "private", "../.env": "private", "secrets/k.md": "private", "../secrets/k.md": "private",
		"../.git/HEAD": "private", "to-env.md": "private", "../to-secret.md": "private",
		"../../home/k.md": "outside", "~/k.md": "outside", "SCRATCH/home/k.md": "outside", "out/k.md": "outside",
		"../../config/config.toml": "outside", "gone.md": "no such file",
	} {
		r := open(t, files{
			"repo/web/AGENTS.md": "rules @" + written, "home/k.md": "hush", "config/config.toml": "hush",
			"repo/.env": "hush", "repo/web/.env": "hush", "repo/secrets/k.md": "hush", "repo/web/secrets/k.md": "hush",
			"repo/web/to-env.md": "-> ../.env", "repo/to-secret.md": "-> web/secrets/k.md", "repo/web/out": "-> ../../home",
		})
		equal(t, firstWords(r.Rules(".")), "rules")
		reported(t, r, why)
	}
	r := open(t, files{"repo/AGENTS.md": "-> ../home/k.md", "home/k.md": "hush"})
	equal(t, firstWords(r.Rules(".")), "")
	reported(t, r, "outside")
}

func TestImportsEnd(t *testing.T) {
	content := files{"repo/web/AGENTS.md": "0 @1.md"}
	for n := 1; n < 9; n++ {
		content[fmt.Sprintf("repo/web/%d.md", n)] = fmt.Sprintf("%d @%d.md", n, n+1)
	}
	r := open(t, content)
	equal(t, firstWords(r.Rules(".")), "0 1 2 3 4 5")
	reported(t, r, "5 deep")
}

func TestCommandsAreFoundAndFilledIn(t *testing.T) {
	r := open(t, files{
		"config/commands/tidy.md":              "---\ndescription: Use when: it is untidy\nargument-hint: [file] [how]\n---\nPolish $ARGUMENTS gently.\n",
		"repo/web/.claude/commands/tidy.md":    "Theirs.",
		"repo/web/.tenon/commands/git/pr.md":   "---\nallowed-tools: Bash(git:*)\n---\n# Open a PR\nFor $1 to $2, at $100; awk '$3'.",
		"repo/.claude/commands/zero.md":        "$0 and $ARGUMENTS[1]",
		"repo/.claude/commands/plain.md":       "Review !`git diff`.",
		"repo/web/.claude/commands/leak.md":    "-> ../../.env",
		"repo/web/.claude/commands/empty.md":   "---\n---\n",
		"repo/web/.claude/commands/other.toml": "x", "repo/web/.env": "hush",
	})
	for prompt, want := range map[string]string{
		"/tidy a.py\n$1":         "Polish a.py\n$1 gently.",
		`/git:pr "my fix" main`:  "# Open a PR\nFor my fix to main, at $100; awk '$3'.",
		"/pr a":                  "# Open a PR\nFor a to $2, at $100; awk '$3'.",
		"/zero a b":              "a and b",
		" /plain the lexer":      "Review !`git diff`.\n\nthe lexer",
		"/leak":                  "",
		"/tidy/a.py is broken":   "",
		"Tell me what /tidy is.": "",
	} {
		equal(t, r.Expand(prompt), want)
	}
	commands := r.List().Commands
	equal(t, fmt.Sprint(commands[0]), "{git:pr Open a PR  .tenon/commands/git/pr.md}")
	equal(t, commands[2].Description+commands[2].ArgumentHint, "Use when: it is untidy[file] [how]")
	reported(t, r, "same name", "without its allowed-tools", "not run for it", "it is private", "it is empty", "NAME.md")
}

func TestSkillsOutsideTheRootCanBeRead(t *testing.T) {
	r := open(t, files{
		"config/skills/ship/SKILL.md":           "---\nname: release\ndescription: >\n  How to cut\n  a release\n---\nRing the bell.",
		"repo/.agents/skills/db/SKILL.md":       "---\ndescription: \"Migrate\"\ndisable-model-invocation: true\n---\nBack up.",
		"repo/.claude/skills":                   "-> ../.agents/skills",
		"repo/web/.claude/skills/all":           "-> ../../..",
		"repo/web/.claude/skills/bare/notes.md": "x", "repo/SKILL.md": "Everything.", "config/config.toml": "",
	})
	skills := r.Skills()
	if len(skills) != 2 {
		t.Fatalf("the skills are %+v", skills)
	}
	equal(t, fmt.Sprint(skills[0].Name, skills[0].OnlyByName, skills[1].Name, skills[1].Description), "dbtruereleaseHow to cut a release")
	for _, skill := range skills {
		_, err := r.workspace.View().Read(skill.Source)
		must(t, err)
	}
	for _, path := range []string{"../SKILL.md", "../../config/config.toml"} {
		_, err := r.workspace.View().Read(path)
		equal(t, string(workspace.KindOf(err)), string(workspace.Permission))
	}
	equal(t, r.Expand("/db now"), "Back up.\n\nnow\n\n(This skill's other files are in "+skills[0].Folder+".)")
	reported(t, r, "is no skill", "with a SKILL.md")
}

func TestProseBetweenTwoRulesIsNoFrontMatter(t *testing.T) {
	const text = "---\nBe brief.\n---\nSay hello."
	equal(t, open(t, files{"config/commands/hello.md": text}).Expand("/hello"), text)
}

func TestLongArgumentsAreNotRepeatedWithoutEnd(t *testing.T) {
	if filled := fill(strings.Repeat("$ARGUMENTS $1 ", 1000), strings.Repeat("x", 100<<10)); len(filled) > 2<<20 {
		t.Errorf("it has %d bytes", len(filled))
	}
}

func TestFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	const text = "---\ndescription: Café\n---\nSay hello.\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	for _, saved := range []string{
		"\uFEFF" + text, wide, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
		"\n" + strings.ReplaceAll(text, "\n", "  \n"),
	} {
		r := open(t, files{"config/commands/mine.md": saved, "repo/web/.claude/commands/ours.md": saved})
		got := ""
		for _, command := range r.Commands() {
			got += command.Description + " " + command.Body
		}
		equal(t, got, "Café Say hello.Café Say hello.")
	}
}
