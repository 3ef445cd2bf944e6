package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/cmd/tenon/internal/harness"
)

// searchWords are what the generated files are made of, and the generated patterns too.
var searchWords = strings.Fields(`open Close read_all WriteTo buffer KEY key size École école straße Ярус ярус 語 0 42 1999 ( ) . , = // -`)

func pickOne(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// searchWord is one of thousands, so that the index has something to rule out.
func searchWord(random *rand.Rand) string {
	return pickOne(random, searchWords...) + pickOne(random, searchWords...) + pickOne(random, searchWords...)
}

func searchText(random *rand.Rand) string {
	var text strings.Builder
	lineEnd := pickOne(random, "\n", "\n", "\n", "\r\n")
	for range []int{0, 1, 20, 200, 3000}[random.IntN(5)] {
		text.WriteString(pickOne(random, "", "\t", searchWord(random), searchWord(random)+" "+searchWord(random)) + lineEnd)
	}
	return text.String() + pickOne(random, "", searchWord(random))
}

// searchPattern keeps to the syntax that means the same to RE2 and to ripgrep.
func searchPattern(random *rand.Rand, depth int) string {
	quote := strings.NewReplacer("(", `\(`, ")", `\)`, ".", `\.`).Replace
	var pattern string
	for range 2 + random.IntN(2) {
		switch word := quote(pickOne(random, searchWords...)); random.IntN(9) {
		case 0:
			pattern += pickOne(random, ".", ".*", "[a-z]+", "[0-9]{2,}", "[^ e]", `\p{Cyrillic}+`, "[oO]pen", `(?-u:\b)`)
		case 1:
			pattern += "(?:" + word + ")" + pickOne(random, "?", "*", "+", "{2}")
		case 2:
			if depth > 0 {
				word = "(" + searchPattern(random, depth-1) + "|" + searchPattern(random, depth-1) + ")"
			}
			fallthrough
		default:
			pattern += word
		}
	}
	return pickOne(random, "", "", "", "^") + pattern + pickOne(random, "", "", "", "$")
}

func ripgrepLines(t *testing.T, p *harness.Project, pattern string, ignoreCase bool) []string {
	output, err := p.Command("rg", "--hidden", "--no-require-git", "--crlf", "--line-number", "--no-heading",
		map[bool]string{true: "-i", false: "-s"}[ignoreCase], "-e", pattern, ".").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		t.Fatalf("rg %q: %v", pattern, err)
	}
	var lines []string
	for line := range strings.Lines(string(output)) {
		lines = append(lines, strings.TrimRight(strings.TrimPrefix(line, "./"), "\r\n"))
	}
	slices.Sort(lines)
	return lines
}

func grepLines(editor *harness.Editor, root, pattern string, ignoreCase bool) []string {
	var lines []string
	arguments := harness.Object{"pattern": strings.ReplaceAll(pattern, `(?-u:\b)`, `\b`), "case_insensitive": ignoreCase, "path": root, "max_results": 100_000}
	for _, match := range editor.OK(editor.Tool("", "grep", arguments)).Data["matches"].([]any) {
		m := match.(harness.Object)
		lines = append(lines, fmt.Sprintf("%s:%v:%s", strings.TrimPrefix(m["path"].(string), root+"/"), m["line"], m["text"]))
	}
	slices.Sort(lines)
	return lines
}

func TestGrepFindsTheSameLinesAsRipgrep(t *testing.T) {
	for _, watch := range []string{"on", "off"} {
		t.Run("watch="+watch, func(t *testing.T) {
			random := rand.New(rand.NewPCG(9, uint64(len(watch))))
			p := harness.NewProject(t, harness.Files{".gitignore": "*3.txt\n!d1/*\n"})
			p.Env = append(p.Env, "TENON_WATCH="+watch)
			rewrite := func(count int) {
				for range count {
					p.Write(harness.Files{fmt.Sprintf("d%d/f%d.txt", random.IntN(4), random.IntN(20)): searchText(random)})
				}
			}
			matched := 0
			compare := func(stage string, editor *harness.Editor, between func()) {
				for range 40 {
					between()
					pattern, ignoreCase := searchPattern(random, 1), random.IntN(3) == 0
					got, want := grepLines(editor, p.Root, pattern, ignoreCase), ripgrepLines(t, p, pattern, ignoreCase)
					if matched += min(len(want), 1); !slices.Equal(got, want) {
						t.Fatalf("%s, %q (ignoring case: %v): %d lines, and ripgrep finds %d", stage, pattern, ignoreCase, len(got), len(want))
					}
				}
			}
			rewrite(100)
			editor := p.Start(nil)
			dir := editor.AwaitIndex()
			compare("indexed", editor, func() {})
			compare("while files change", editor, func() { rewrite(1) })
			editor.Close()

			rewrite(5)
			segments, _ := filepath.Glob(filepath.Join(dir, "*"))
			if len(segments) == 0 || os.Truncate(segments[len(segments)-1], 1000) != nil {
				t.Fatalf("there is no index to damage in %s", dir)
			}
			editor = p.Start(nil)
			compare("after damage", editor, func() {})

			// A folder outside the root never has an index.
			scanner := harness.NewProject(t, nil).Start(harness.Object{"files": harness.Object{"readable": []string{p.Root}}})
			compare("scanned", scanner, func() {})
			if matched < 80 {
				t.Errorf("only %d of the patterns matched anything", matched)
			}
		})
	}
}
