package nearmiss

import (
	"slices"
	"strings"
	"testing"
)

const text = "package a\n\nfunc f() int {\n\tsay(\"it’s café\")  \n\n\treturn compute(41) < limit\n}\n"

func TestNearestNamesTheDifference(t *testing.T) {
	for wanted, want := range map[string]struct {
		line int
		says string
	}{
		"    return compute(41)":                {6, "indentation. The file has tabs"},
		"café\")\n\n\treturn":                   {4, "in trailing space."},
		"it's café":                             {4, "in curly and straight quotes."},
		"cafe\u0301":                            {4, "accents"},
		"return\u00a0compute":                   {6, "non-breaking"},
		"café\")  \n\treturn":                   {4, "in blank lines."},
		"RETURN compute":                        {6, "upper and lower case"},
		"compute( 41 )":                         {6, "spaces, tabs or line breaks"},
		"    say(\"it's":                        {4, "indentation and curly and straight quotes"},
		"6: \treturn compute(41) < limit\n7: }": {6, "line number prefixes"},
		`limit\n}`:                              {6, "escaped twice"},
		"&lt; limit":                            {6, "HTML"},
		"}\n\n":                                 {7, "line break"},
		"\treturn compute(42) < limit\n}":       {6, `the file has: "\treturn compute(41) < limit"`},
		"func f() int {\n\tshout(\"it’s café\")": {3, `old_str has:  "\tshout(`},
	} {
		miss, ok := Nearest(text, wanted)
		if !ok || miss.Line != want.line || !strings.Contains(miss.Difference, want.says) {
			t.Errorf("%q: line %d, %q; want line %d, %q", wanted, miss.Line, miss.Difference, want.line, want.says)
		}
	}
	if miss, ok := Nearest(text, "SELECT * FROM orders"); ok {
		t.Errorf("unrelated text is near %v", miss)
	}
}

func TestPaths(t *testing.T) {
	paths := []string{"README.md", "cmd/main.go", "src/price.py", "src/price_test.py", "src/view.tsx", "docs/main.go"}
	for wanted, want := range map[string]string{
		"readme.md": "README.md", "cmds/main.go": "cmd/main.go docs/main.go", "src/pirce.py": "src/price.py",
		"price.py": "src/price.py src/price_test.py", "src/view.js": "src/view.tsx", "zebra.rs": "",
	} {
		if got := strings.Join(Paths(wanted, slices.Values(paths)), " "); got != want {
			t.Errorf("%s: got %q, want %q", wanted, got, want)
		}
	}
}

func FuzzNearest(f *testing.F) {
	f.Add(text, "12: return compute(42)\n}")
	f.Add("", "\n")
	f.Fuzz(func(t *testing.T, text, wanted string) {
		if miss, ok := Nearest(text, wanted); ok && miss.Lines[0] != strings.Split(text, "\n")[miss.Line-1] {
			t.Errorf("line %d is not %q", miss.Line, miss.Lines[0])
		}
	})
}
