package symbols_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/symbols"
)

const twins = "def a():\n    x = 1\n    return 0\n\n\ndef b():\n    x = 1\n    return 0\n"

func wantLines(t *testing.T, path, text, anchor string, first, last int) {
	t.Helper()
	gotFirst, gotLast, err := symbols.ResolveAnchor(path, text, anchor)
	if gotFirst != first || gotLast != last || (err != nil) != (first == 0) || errors.Is(err, symbols.ErrBadAnchor) {
		t.Errorf("got lines %d-%d (%v), want %d-%d in:\n%s", gotFirst, gotLast, err, first, last, text)
	}
}

func TestLineAnchorKeepsToItsOwnCopy(t *testing.T) {
	cases := map[string]struct {
		after string
		line  int
	}{
		"untouched":          {twins, 3},
		"pushed down":        {"import os\n" + twins, 4},
		"functions swapped":  {twins[strings.Index(twins, "def b"):] + twins[:strings.Index(twins, "def b")], 6},
		"its line edited":    {strings.Replace(twins, "return 0", "return 1", 1), 0},
		"its function gone":  {twins[strings.Index(twins, "def b"):], 0},
		"twin's line edited": {twins[:len(twins)-2] + "1\n", 3},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			wantLines(t, "a.py", c.after, symbols.LineAnchor("a.py", twins, 3, 3), c.line, c.line)
		})
	}
}

func TestLineAnchorWithoutSymbolsUsesItsNeighbours(t *testing.T) {
	anchor := symbols.LineAnchor("a.txt", twins, 8, 8)
	wantLines(t, "a.txt", "new\n"+twins+"more\n", anchor, 9, 9)
	wantLines(t, "a.txt", twins[:strings.Index(twins, "\n\ndef b")], anchor, 0, 0)
}

func TestSymbolAnchor(t *testing.T) {
	anchor := symbols.SymbolAnchor("a.py", twins, symbols.Outline("a.py", twins)[1])
	wantLines(t, "a.py", twins+"    more()\n", anchor, 6, 9)
	wantLines(t, "a.py", "def b(): pass\n"+twins, anchor, 7, 9)
	wantLines(t, "a.py", strings.Replace(twins, "def b", "def c", 1), anchor, 0, 0)

	overloads := "class A {\n  void f() {}\n  void f(int x) {}\n}\n"
	anchor = symbols.SymbolAnchor("A.java", overloads, symbols.Outline("A.java", overloads)[2])
	wantLines(t, "A.java", "\n"+overloads, anchor, 4, 4)
	wantLines(t, "A.java", strings.Replace(overloads, "  void f(int x) {}\n", "", 1), anchor, 0, 0)
}

func TestDamagedAnchorIsRefused(t *testing.T) {
	good := symbols.LineAnchor("a.txt", twins, 1, 2)
	for _, bad := range []string{"", "@", "total", good[1:], good[:len(good)-2], good + "aa", good[:8] + good[9:]} {
		if _, _, err := symbols.ResolveAnchor("a.txt", twins, bad); !errors.Is(err, symbols.ErrBadAnchor) {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

func TestAnchorFindsItsTextOrNothing(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n"}), 1, 12)
	rapid.Check(t, func(t *rapid.T) {
		before, above, below := lines.Draw(t, "text"), lines.Draw(t, "above"), lines.Draw(t, "below")
		first := rapid.IntRange(1, len(before)).Draw(t, "first")
		last := rapid.IntRange(first, len(before)).Draw(t, "last")
		anchor := symbols.LineAnchor("a.txt", strings.Join(before, ""), first, last)
		if got, _, err := symbols.ResolveAnchor("a.txt", strings.Join(before, ""), anchor); got != first {
			t.Fatalf("in the same text: line %d, %v", got, err)
		}
		after := slices.Concat(above, before, below)
		from, to, err := symbols.ResolveAnchor("a.txt", strings.Join(after, ""), anchor)
		if err == nil && !slices.Equal(after[from-1:to], before[first-1:last]) {
			t.Fatalf("lines %d-%d hold other text", from, to)
		}
	})
}

func FuzzAnchor(f *testing.F) {
	f.Add(symbols.LineAnchor("a.py", twins, 3, 3), twins)
	f.Add(symbols.LineAnchor("a.py", "", 1, 0), "")
	f.Fuzz(func(t *testing.T, anchor, text string) {
		if first, last, err := symbols.ResolveAnchor("a.py", text, anchor); err == nil && (first < 1 || last > strings.Count(text, "\n")+1) {
			t.Errorf("lines %d-%d are out of range", first, last)
		}
	})
}

func TestAnAnchorInAStoredTaskStillResolves(t *testing.T) {
	first, last, err := symbols.ResolveAnchor("a.txt", "new\none\ntwo\nthree\n", "@aeaacao3rd5zdzqvacs37ml253y3ehyapq")
	if first != 3 || last != 3 || err != nil {
		t.Errorf("got lines %d-%d, %v", first, last, err)
	}
}
