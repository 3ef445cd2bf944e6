package draw

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

const sample = "# Title\n\nSome *words* with `a\\_b` and a [link](http://x.test), 1 &lt; 2 \\*.\n\n" +
	"| Name | What it does |\n|---|---|\n| total | adds up every item of it |\n\n" +
	"```go\nfunc f() {\n\n\treturn // a line that is too long to fit\n}\n```\n\n" +
	"> quoted\n\n9. nine\n   - nested\n10. ten\n\n<b>markup</b> stays\n"

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // unless the command line gives another
	m.Run()
}

func wantLines(t *testing.T, lines []Line, want string) {
	t.Helper()
	if got := terminal.Render(lines, false); got != strings.TrimPrefix(want, "\n") {
		t.Errorf("got:\n%s\nwant:%s", got, want)
	}
}

func TestMarkdown(t *testing.T) {
	wantLines(t, Basic.Markdown(sample, 28), `
Title

Some words with a\_b and a
link (http://x.test), 1 < 2
*.

Name   What it does
────────────────────────────
total  adds up every item of
       it

  func f() {

      return // a line that is too long to fit
  }

│ quoted

9. nine
   • nested
10. ten

<b>markup</b> stays`)
}

func TestWordsLookTheSameHoweverTheyArrive(t *testing.T) {
	whole := "\n" + terminal.Render(Basic.Words(sample, 40), false)
	rapid.Check(t, func(t *rapid.T) {
		var transcript Transcript
		for rest := sample; rest != ""; {
			size := min(len(rest), rapid.IntRange(1, 20).Draw(t, "size"))
			transcript.Add(api.TaskEvent{Type: api.EventText, Delta: rest[:size]})
			transcript.SplitWords()
			rest = rest[size:]
		}
		got := terminal.Render(Basic.Transcript(nil, transcript.Entries, 40), false)
		if got != whole || len(transcript.Entries) < 5 {
			t.Fatalf("in %d entries:\n%s\nwant:\n%s", len(transcript.Entries), got, whole)
		}
	})
}

func FuzzMarkdown(f *testing.F) {
	f.Add(sample, 20)
	f.Add("&#27;[2J [a](\x1b]8;;) <\x1b> `\x07`\n\n|\x1b|\n|-|\n\n-\n-\n\n```\x1b\n\x9b", 1)
	f.Fuzz(func(t *testing.T, source string, width int) {
		_ = source[FinishedMarkdown(source):]
		if text := terminal.Render(Basic.Markdown(source, width%200), false); text != terminal.Visible(text) {
			t.Errorf("%q holds a control character", text)
		}
	})
}

func hunkAt(line int, oldText, newText string) api.Hunk {
	return api.Hunk{Range: api.Range{Start: api.Position{Line: line}}, OldText: oldText, NewText: newText}
}

func TestHunksShareTheirContextAndShowLineEnds(t *testing.T) {
	file := api.ChangedFile{Path: "a.txt", Hunks: []api.Hunk{
		hunkAt(0, "", "first\n"), hunkAt(2, "c\n", "c\r\n"), hunkAt(10, "k", "a line that has to be folded\n"),
	}}
	var lines []Line
	for _, rows := range Basic.Hunks(file, "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk") {
		lines = append(append(lines, plain.Line("@")), Basic.Rows(rows, 24)...)
	}
	wantLines(t, lines, `
@
  1 + first
  2   a
  3   b
@
  3 - c
  4 + c␍
  5   d
  6   e
  7   f
@
  9   h
 10   i
 11   j
 11 - k  (no line end)
 12 + a line that has to
       be folded`)
}

func TestHunksAreWholeWhateverTheTextAroundThem(t *testing.T) {
	file := api.ChangedFile{Path: "a.py", Hunks: []api.Hunk{hunkAt(5, "a\nb\n", "c\n"), hunkAt(6, "d\n", "")}}
	for _, current := range []string{"", "shorter than\nthe hunks say\n"} {
		changed := ""
		for _, rows := range Basic.Hunks(file, current) {
			for _, row := range rows {
				if row.sign != ' ' {
					changed += string(row.sign) + terminal.Render([]Line{row.code}, false)
				}
			}
		}
		if changed != "-a-b+c-d" {
			t.Errorf("with %q the rows are %q", current, changed)
		}
	}
}

func TestFindingsSayWhyACheckFailed(t *testing.T) {
	evidence := api.Evidence{
		Outcome: api.OutcomeBroken, Output: "noise\nthe reason\n",
		NewFailures:   []api.Test{{Name: "test_mul", Path: "test_a.py", Line: 4, Message: "6 != 5"}},
		KnownFailures: []api.Test{{Name: "test_old", Message: "always"}},
	}
	wantLines(t, Basic.Findings(evidence, 60, false), `
  ✗ test_mul  test_a.py:4
      6 != 5
  · test_old failed already`)
	evidence.NewFailures, evidence.KnownFailures = nil, nil
	wantLines(t, Basic.Findings(evidence, 60, false), `
  │ noise
  │ the reason`)
}
