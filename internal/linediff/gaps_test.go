package linediff

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestGapsTurnOneTextIntoTheOther(t *testing.T) {
	lines := rapid.SliceOf(rapid.Uint64Range(0, 5))
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		rebuilt := slices.Clone(before)
		for _, gap := range slices.Backward(Gaps(before, after)) {
			rebuilt = slices.Replace(rebuilt, gap.OldStart, gap.OldEnd, after[gap.NewStart:gap.NewEnd]...)
		}
		if !slices.Equal(rebuilt, after) {
			t.Fatalf("got %v", rebuilt)
		}
	})
}

func TestGapsLeaveSharedLinesOut(t *testing.T) {
	got := Gaps(Hashes("a\nb\nc\nd"), Hashes("A\nb\r\nc\nnew\nd\n"))
	if want := []Gap{{0, 1, 0, 1}, {3, 3, 3, 4}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
