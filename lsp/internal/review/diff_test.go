package review

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/workspace"
)

// A page is for reading, but its line numbers and context must be true, and git is the judge of that.
func TestADiffPageIsAPatchThatGitApplies(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.txt")
	rapid.Check(t, func(t *rapid.T) {
		file := workspace.File{Path: "a.txt", Change: workspace.Modify}
		var proposed string
		for i, fate := range rapid.SliceOfN(rapid.SampledFrom([]string{"keep", "keep", "keep", "change", "drop", "insert"}), 1, 12).Draw(t, "fates") {
			line := strconv.Itoa(i) + "\n"
			hunk := workspace.Hunk{ID: line, Start: len(file.Text)}
			if fate == "change" || fate == "drop" {
				hunk.OldText = line
			}
			if fate == "change" || fate == "insert" {
				hunk.NewText = "new\n" + "new " + line
			}
			if hunk.End = hunk.Start + len(hunk.OldText); fate != "keep" {
				file.Hunks = append(file.Hunks, hunk)
			}
			file.Text += hunk.OldText + "after " + line
			proposed += hunk.NewText + "after " + line
		}
		if len(file.Hunks) == 0 {
			return
		}
		p := diffPage(workspace.Snapshot{Title: "A title", Files: []workspace.File{file}}, "An answer with\n--- a/b\n+++ b/b\nin it.")
		if err := os.WriteFile(path, []byte(file.Text), 0o644); err != nil {
			t.Fatal(err)
		}
		patch := strings.Join(p.lines, "\n") + "\n"
		git := exec.Command("git", "apply", "--verbose", "--unidiff-zero")
		git.Dir, git.Stdin = dir, strings.NewReader(patch)
		git.Env = append(os.Environ(), "LC_ALL=C", "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
		output, err := git.CombinedOutput()
		if got, _ := os.ReadFile(path); err != nil || string(got) != proposed || strings.Contains(string(output), "offset") {
			t.Fatalf("%s\ngives %q: %s", patch, got, output)
		}
		for i, s := range p.sections {
			if before := strings.Count(file.Text[:file.Hunks[i].Start], "\n"); s.line != before || !strings.HasPrefix(p.lines[s.first], "@@") {
				t.Fatalf("section %+v is not at line %d in\n%s", s, before, patch)
			}
		}
	})
}

func TestShorten(t *testing.T) {
	for text, want := range map[string]string{"short": "short", "  two\nlines": "two…", "日本語の長い題名です": "日本語の長い題…", "a\x1bb": `a\u001bb`} {
		if got := shorten(text, 8); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
