package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const searchedCart = `import functools

class Cart:
    def total(self):
        # total of all lines
        return 0

    def label(self):
        return "total: %d" % self.total()

TOTAL = 1
`

type grepped struct {
	Matches []struct {
		Path, Text, Symbol, Role string
		Line                     int
	}
	Total                   int
	TotalIsExact, Truncated bool
	Skipped                 []struct{ Path string }
}

// greps checks the places of grep's matches, each given as path:line.
func (f *fixture) greps(arguments args, want ...string) {
	f.t.Helper()
	var got []string
	for _, m := range dataOf[grepped](f.t, f.ok("grep", arguments)).Matches {
		got = append(got, fmt.Sprintf("%s:%d", m.Path, m.Line))
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("grep %v:\ngot  %q\nwant %q", arguments, got, want)
	}
}

func (f *fixture) globs(pattern string, want ...string) {
	f.t.Helper()
	if got := dataOf[struct{ Paths []string }](f.t, f.ok("glob", args{"pattern": pattern})).Paths; got == nil || !slices.Equal(got, want) {
		f.t.Errorf("glob %s:\ngot  %q\nwant %q", pattern, got, want)
	}
}

func (f *fixture) findsSymbols(arguments args, want ...string) {
	f.t.Helper()
	var got []string
	for _, symbol := range dataOf[struct{ Symbols []struct{ Name string } }](f.t, f.ok("find_symbol", arguments)).Symbols {
		got = append(got, symbol.Name)
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("find_symbol %v:\ngot  %q\nwant %q", arguments, got, want)
	}
}

// withAndWithoutIndex runs a test on a project that is scanned, and again on one whose index is ready.
func withAndWithoutIndex(t *testing.T, content files, test func(*testing.T, *fixture)) {
	t.Run("scan", func(t *testing.T) { test(t, newFixture(t, content)) })
	t.Run("index", func(t *testing.T) {
		f := newFixture(t, content)
		for f.Warm(); !f.Status(t.Context()).IndexReady; {
			time.Sleep(5 * time.Millisecond) // readiness is only ever polled
		}
		test(t, f)
	})
}

func TestGrepGroupsItsTextByFileAndSymbol(t *testing.T) {
	withAndWithoutIndex(t, files{"cart.py": searchedCart, "notes.txt": "a\ntotal\n"}, func(t *testing.T, f *fixture) {
		const want = `cart.py
  in Cart.total
3- class Cart:
4:     def total(self):
5:         # total of all lines
6-         return 0
  in Cart.label
8-     def label(self):
9:         return "total: %d" % self.total()
10- 

notes.txt
1- a
2: total

[4 matching lines.]
`
		if got := f.ok("grep", args{"pattern": "total", "context": 1}).Text; got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}

func TestGrepByRole(t *testing.T) {
	withAndWithoutIndex(t, files{"cart.py": searchedCart}, func(_ *testing.T, f *fixture) {
		for role, place := range map[string]string{"definition": "cart.py:4", "comment": "cart.py:5", "string": "cart.py:9", "reference": "cart.py:9"} {
			f.greps(args{"pattern": "total", "role": role}, place)
		}
	})
}

func TestGrepCountsPastWhatItReturns(t *testing.T) {
	content := files{}
	for n := range 30 {
		content[fmt.Sprintf("f%02d.txt", n)] = strings.Repeat("needle needle "+strings.Repeat("x", 100)+"\n", 50)
	}
	withAndWithoutIndex(t, content, func(t *testing.T, f *fixture) {
		for _, c := range []struct {
			arguments       args
			returned, total int
			exact           bool
		}{
			{args{}, 50, 1000, false},
			{args{"glob": "f[01]*"}, 50, 1000, true},
			{args{"max_results": 1499}, 1499, 1499, false},
			{args{"max_results": 1500}, 1500, 1500, true},
			{args{"max_results": 1 << 40}, 1500, 1500, true},
		} {
			c.arguments["pattern"] = "needle"
			result := f.ok("grep", c.arguments)
			got := dataOf[grepped](t, result)
			last := got.Matches[len(got.Matches)-1]
			if len(got.Matches) != c.returned || got.Total != c.total || got.TotalIsExact != c.exact || got.Truncated != (c.returned < 1500) ||
				last.Path != fmt.Sprintf("f%02d.txt", (c.returned-1)/50) {
				t.Errorf("%v: %d of %d (exact: %v), ending in %s", c.arguments, len(got.Matches), got.Total, got.TotalIsExact, last.Path)
			}
			if len(result.Text) > tool.MaxText || !strings.Contains(result.Text, "Narrow the search") {
				t.Errorf("%v: the text doesn't say what was cut", c.arguments)
			}
		}
	})
}

func TestGrepReadsTextAsToolsShowIt(t *testing.T) {
	filler := strings.Repeat("hay\r\n", 20_000)
	withAndWithoutIndex(t, files{
		"binary": "needle\n\x00", "crlf": filler + "needle\r\n", "marked": "\ufeffneedle", "latin": "caf\xe9\nneedle\n", "empty": "",
		"late-binary": "needle\n" + strings.Repeat(filler, 4) + "\x00", "wide": "\xff\xfen\x00e\x00e\x00d\x00l\x00e\x00", "kelvin": "\u212aeyword\n",
	}, func(t *testing.T, f *fixture) {
		f.greps(args{"pattern": "^needle$"}, "crlf:20001", "latin:2", "marked:1", "wide:1")
		f.greps(args{"pattern": "needle", "path": "binary"})
		f.greps(args{"pattern": "keyword", "case_insensitive": true}, "kelvin:1")
		f.greps(args{"pattern": "café"})
		must(t, f.workspace.Configure(workspace.Settings{Encoding: "windows-1252"}))
		f.greps(args{"pattern": "café"}, "latin:1")
	})
}

func TestGrepCutsALongLineAroundItsHit(t *testing.T) {
	f := newFixture(t, files{"min.js": strings.Repeat("é", 5000) + "needle" + strings.Repeat("語", 5000)})
	text := dataOf[grepped](t, f.ok("grep", args{"pattern": "ne+dle"})).Matches[0].Text
	if !strings.Contains(text, "éneedle語") || len(text) > 600 || strings.Contains(text, "\ufffd") {
		t.Errorf("got %q", text)
	}
}

func TestGrepSaysWhatItSkipped(t *testing.T) {
	f := newFixture(t, files{"huge.log": strings.Repeat("needle\n", 50_000), "huge.bin": "\x00"})
	for _, name := range []string{"huge.log", "huge.bin"} {
		must(t, os.Truncate(filepath.Join(f.root, name), workspace.MaxTextBytes+1))
	}
	result := f.ok("grep", args{"pattern": "needle"})
	if skipped := dataOf[grepped](t, result).Skipped; len(skipped) != 1 || !strings.Contains(result.Text, "huge.log, because it is larger") {
		t.Errorf("got %v: %s", skipped, result.Text)
	}
}

func TestSearchesChooseFiles(t *testing.T) {
	content := files{".gitignore": "vendor/\n*.log\n"}
	for _, name := range []string{".dot/a.go", "a.go", "a.log", "a/b.go", "a/c/d.txt", "ab/e.go", "vendor/p/f.go", "vendor/p/f.log", "vendor/.env", ".env", ".git/HEAD"} {
		content[name] = "needle\n"
	}
	withAndWithoutIndex(t, content, func(t *testing.T, f *fixture) {
		must(t, os.Symlink("a", filepath.Join(f.root, "link")))
		must(t, os.Symlink("a.go", filepath.Join(f.root, "link.go")))
		f.greps(args{"pattern": "needle"}, ".dot/a.go:1", "a.go:1", "a/b.go:1", "a/c/d.txt:1", "ab/e.go:1")
		f.greps(args{"pattern": "needle", "path": filepath.Join(f.root, "a")}, "a/b.go:1", "a/c/d.txt:1")
		f.greps(args{"pattern": "needle", "path": "a.log"}, "a.log:1")
		f.greps(args{"pattern": "needle", "path": "vendor"}, "vendor/p/f.go:1", "vendor/p/f.log:1")
		f.greps(args{"pattern": "needle", "glob": "!*.go"}, "a/c/d.txt:1")
		f.greps(args{"pattern": "needle", "glob": "a/**/*.go"}, "a/b.go:1")
		f.greps(args{"pattern": "needle", "glob": "/a/*.go"}, "a/b.go:1")
		f.greps(args{"pattern": "needle", "glob": "c/*", "path": "a"}, "a/c/d.txt:1")

		f.globs("**/*.go", ".dot/a.go", "a.go", "a/b.go", "ab/e.go")
		f.globs("./*.{go,log}", "a.go")
		f.globs(f.root+"/a/", "a/b.go", "a/c/d.txt")
		f.globs("vendor/*/*.go", "vendor/p/f.go")
		f.globs("a.log", "a.log")
		for _, nothing := range []string{"missing/*", "a", "a.go/*", ".env", "**/.env", "**/HEAD", "*/b.go/*"} {
			f.globs(nothing)
		}
	})
}

func TestSearchesSeeStagedAndUnsavedFiles(t *testing.T) {
	withAndWithoutIndex(t, files{".gitignore": "*.log\n", "a.py": "def old(): pass\n", "b.py": "def old(): pass\n", "d/c.py": "def old(): pass\n", "x.log": "fresh\n"},
		func(_ *testing.T, f *fixture) {
			f.workspace.SetBuffer("a.py", "\ndef fresh(): pass\n", 1)
			f.ok("move", args{"path": "d", "to": "e"})
			f.ok("write_file", args{"path": "new/n.py", "content": "class fresh: pass\n"})
			f.ok("write_file", args{"path": "new/n.log", "content": "fresh\n"})
			f.greps(args{"pattern": "old"}, "b.py:1", "e/c.py:1")
			f.greps(args{"pattern": "fresh"}, "a.py:2", "new/n.py:1")
			f.greps(args{"pattern": "fresh", "path": "new"}, "new/n.py:1")
			f.greps(args{"pattern": "fresh", "path": "new/n.log"}, "new/n.log:1")
			f.fails(workspace.NotFound, "grep", args{"pattern": "old", "path": "d"})
			f.findsSymbols(args{"name": "fresh", "kind": "class"}, "fresh")

			f.ok("write_file", args{"path": ".gitignore", "content": "b.py\n"})
			f.greps(args{"pattern": "fresh|old"}, "a.py:2", "e/c.py:1", "new/n.log:1", "new/n.py:1", "x.log:1")
			f.globs("*", ".gitignore", "a.py", "x.log")
		})
}

func TestSearchesReachOnlyReadableFoldersOutsideTheRoot(t *testing.T) {
	f := newFixture(t, files{"../library/cart.py": searchedCart, "../library/.env": "class\n", "own/secret.py": "class\n"})
	scratch := filepath.Dir(f.root)
	f.fails(workspace.Permission, "grep", args{"pattern": "class", "path": "../library"})
	f.fails(workspace.Permission, "glob", args{"pattern": "../library/*"})
	must(t, os.WriteFile(filepath.Join(f.workspace.StateDir(), "record"), []byte("class\n"), 0o600))
	must(t, f.workspace.Configure(workspace.Settings{Readable: []string{scratch}, Private: []string{"own/secret.py"}}))
	f.greps(args{"pattern": "class", "path": scratch}, scratch+"/library/cart.py:3")
	f.greps(args{"pattern": "class", "path": "../library/cart.py"}, scratch+"/library/cart.py:3")
	f.globs("../library/*", scratch+"/library/cart.py")
}

func TestFindSymbol(t *testing.T) {
	withAndWithoutIndex(t, files{
		"cart.py": searchedCart, "notes.txt": "def total\n", "run.sh": "subtotal() { :; }\n",
		"a.go": "package a\nfunc total() {}\nfunc totalOf() {}\nfunc takeOutTheAle() {}\nfunc tooTall() {}\n",
	}, func(_ *testing.T, f *fixture) {
		f.findsSymbols(args{"name": "total"}, "total", "Cart.total")
		f.findsSymbols(args{"name": "Cart::total"}, "Cart.total")
		f.findsSymbols(args{"name": "total", "kind": "method"}, "Cart.total")
		f.findsSymbols(args{"name": "subtotal"}, "subtotal")
		f.findsSymbols(args{"name": "otal"})
		f.findsSymbols(args{"name": "total", "match": "fuzzy", "kind": "function"}, "total", "totalOf", "subtotal", "tooTall", "takeOutTheAle")
		f.findsSymbols(args{"name": "total", "match": "fuzzy", "max_results": 2}, "total", "Cart.total")
	})
}

func TestSearchesExplainBadArguments(t *testing.T) {
	f := newFixture(t, files{".env": ""})
	for _, arguments := range []args{
		{"pattern": ""}, {"pattern": "f(x"}, {"pattern": "a(?=b)"}, {"pattern": strings.Repeat("a", 70_000)}, {"pattern": "(a{1000}){1000}"},
		{"pattern": "a", "glob": "[a"}, {"pattern": "a", "context": -1}, {"pattern": "a", "max_results": 0}, {"pattern": "a", "role": "call"},
	} {
		f.fails(workspace.InvalidArgument, "grep", arguments)
	}
	f.fails(workspace.Permission, "grep", args{"pattern": "a", "path": ".env"})
	f.fails(workspace.InvalidArgument, "glob", args{"pattern": strings.Repeat("{a,b}", 40)})
	f.fails(workspace.InvalidArgument, "find_symbol", args{"name": " "})
	f.fails(workspace.InvalidArgument, "find_symbol", args{"name": "a", "kind": "func"})
}
