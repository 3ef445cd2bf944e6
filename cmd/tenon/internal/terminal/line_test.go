package terminal

import (
	"flag"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // unless the command line gives another
	m.Run()
}

var awkwardText = rapid.StringOf(rapid.SampledFrom([]rune("ab  漢é\u0301🙂\t\n\r\x1b\a\x7f\u009b\u202e[")))

func TestLinesFitAndLoseNothingAndSendNoControlCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := Bold.Line(awkwardText.Draw(t, "first")).Add(Red, "x"+awkwardText.Draw(t, "second"))
		width, whole := rapid.IntRange(2, 12).Draw(t, "width"), Render([]Line{line}, false)
		if strings.ContainsFunc(whole, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Fatalf("%q holds a control character", whole)
		}
		folded, wrapped := line.Fold(width), line.Wrap(width)
		for _, row := range append(append(folded, wrapped...), line.Cut(width)) {
			if row.Width() > width {
				t.Fatalf("%q is wider than %d", Render([]Line{row}, false), width)
			}
		}
		if got := Render([]Line{Join(folded...)}, false); got != whole {
			t.Fatalf("folding turned %q into %q", whole, got)
		}
		got := Render([]Line{Join(wrapped...)}, false)
		if strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(whole, " ", "") {
			t.Fatalf("wrapping turned %q into %q", whole, got)
		}
	})
}

func TestContrastMarksOnlyWhatDiffers(t *testing.T) {
	before, after := Contrast(Plain.Line("return a - b"), Plain.Line("return a ** b"), Red, Green)
	if got := Render([]Line{before, after}, true); got != "return a \x1b[31m-\x1b[0m b\nreturn a \x1b[32m**\x1b[0m b" {
		t.Errorf("got %q", got)
	}
}
