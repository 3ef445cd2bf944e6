package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/tools"
	"tenon/workspace"
)

const cartSource = `class Cart:
    @cache
    def total(self):
        return 0


class Order:
    def total(self):
        return 0
`

type viewed struct {
	StartLine, EndLine, TotalLines int
	Anchor                         string
}

func numberedText(count int) string {
	var b strings.Builder
	for n := range count {
		fmt.Fprintf(&b, "line %04d\n", n+1)
	}
	return b.String()
}

func mustSay(t *testing.T, result tools.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(result.Text, part) {
			t.Errorf("no %q in:\n%.2000s", part, result.Text)
		}
	}
}

func TestViewChoosesItsLines(t *testing.T) {
	f := newFixture(t, files{"long.txt": numberedText(2000), "cart.py": cartSource, "empty.txt": "", "bare.txt": "a\r\nb", "mac.txt": "a\rb\r"})
	for _, c := range []struct {
		args        args
		first, last int
		says        string
	}{
		{args{"path": "long.txt"}, 1, 200, "start_line=201"},
		{args{"path": "long.txt", "start_line": 1990}, 1990, 2000, "\n2000: line 2000"},
		{args{"path": "long.txt", "end_line": 5000}, 1, 800, "start_line=801"},
		{args{"path": "long.txt", "around": 100}, 80, 120, "100: line 0100"},
		{args{"path": "cart.py", "symbol": "Cart.total"}, 2, 4, "method Cart.total"},
		{args{"path": "cart.py", "around": 9}, 8, 9, "method Order.total"},
		{args{"path": "empty.txt"}, 1, 0, "is empty"},
		{args{"path": "bare.txt"}, 1, 2, "\n1: a\n2: b"},
		{args{"path": "mac.txt"}, 1, 1, "lone CR"},
	} {
		result := f.ok("view", c.args)
		mustSay(t, result, c.says)
		got := dataOf[viewed](t, result)
		again := dataOf[viewed](t, f.ok("view", args{"path": c.args["path"], "anchor": got.Anchor}))
		if got.StartLine != c.first || got.EndLine != c.last || again != got {
			t.Errorf("%v: got %v, then %v by anchor; want lines %d-%d", c.args, got, again, c.first, c.last)
		}
	}
}

func TestViewSaysHowToRecover(t *testing.T) {
	f := newFixture(t, files{"src/cart.py": cartSource, "notes.txt": "a\n", "A.java": "class A {\nvoid f() {}\nvoid f(int x) {}\n}\n"})
	for _, c := range []struct {
		args args
		kind workspace.Kind
		says string
	}{
		{args{"path": "cart.py"}, workspace.NotFound, "Did you mean: src/cart.py?"},
		{args{"path": "notes.txt", "start_line": 2}, workspace.InvalidArgument, "has 1 line."},
		{args{"path": "notes.txt", "start_line": 0}, workspace.InvalidArgument, "from 1"},
		{args{"path": "notes.txt", "start_line": 3, "end_line": 1}, workspace.InvalidArgument, "is before"},
		{args{"path": "notes.txt", "symbol": "a", "around": 1}, workspace.InvalidArgument, "only one"},
		{args{"path": "notes.txt", "anchor": "@nonsense"}, workspace.InvalidArgument, "not an anchor"},
		{args{"path": "notes.txt", "symbol": "a"}, workspace.NotFound, "no grammar"},
		{args{"path": "src/cart.py", "symbol": "Ordre"}, workspace.NotFound, "Did you mean: Order?"},
		{args{"path": "src/cart.py", "symbol": "total"}, workspace.Ambiguous, "Order.total (method, lines 8-9)"},
		{args{"path": "A.java", "symbol": "A.f"}, workspace.Ambiguous, "lines 3-3) anchor @"},
	} {
		mustSay(t, f.fails(c.kind, "view", c.args), c.says)
	}
}

func TestViewOfWideLinesStopsAtAWholeLine(t *testing.T) {
	f := newFixture(t, files{"wide.txt": strings.Repeat(strings.Repeat("é", 5000)+"\n", 100)})
	result := f.ok("view", args{"path": "wide.txt"})
	last := dataOf[viewed](t, result).EndLine
	mustSay(t, result, "[8000 more bytes]", fmt.Sprintf("\n%d: é", last), fmt.Sprintf("start_line=%d.", last+1))
	mustSay(t, f.ok("view", args{"path": "wide.txt", "start_line": 7, "end_line": 7}), strings.Repeat("é", 5000))
}

func TestOutlineAndListDirSeeStagedChanges(t *testing.T) {
	f := newFixture(t, files{"old.txt": "a\n", "sub/kept.txt": "a\n"})
	f.ok("write_file", args{"path": "cart.py", "content": cartSource})
	f.ok("make_dir", args{"path": "made/deep"})
	f.ok("move", args{"path": "old.txt", "to": "new.txt"})
	mustSay(t, f.ok("delete", args{"path": "sub"}), "sub/kept.txt")
	if got := f.ok("list_dir", args{}).Text; got != "cart.py\nmade/\nnew.txt" {
		t.Errorf("listed %q", got)
	}
	mustSay(t, f.ok("outline", args{"path": "cart.py"}), "\n1-4 class Cart\n2-4 method Cart.total\n")
	mustSay(t, f.ok("outline", args{"path": "new.txt"}), "no outline")
	mustSay(t, f.fails(workspace.NotFound, "delete", args{"path": "nwe.txt"}), "Did you mean: new.txt?")
	f.fails(workspace.Exists, "move", args{"path": "new.txt", "to": "cart.py"})
}

func TestLibrarySourceIsReadOnly(t *testing.T) {
	f := newFixture(t, nil)
	cache := filepath.Join(filepath.Dir(f.root), "modules")
	file := filepath.Join(cache, "cart.py")
	t.Setenv("GOMODCACHE", cache)
	f.fails(workspace.Permission, "view", args{"path": file})

	must(t, os.Mkdir(cache, 0o755))
	must(t, os.WriteFile(file, []byte(cartSource), 0o644))
	mustSay(t, f.ok("grep", args{"pattern": "class Order", "path": cache}), file)
	mustSay(t, f.ok("view", args{"path": file, "symbol": "Order"}), "7: class Order")
	f.ok("outline", args{"path": file})
	f.fails(workspace.Permission, "str_replace", args{"path": file, "old_str": "Order", "new_str": "X"})
	mustSay(t, f.fails(workspace.Permission, "view", args{"path": cache + "-old/cart.py"}), "can read: "+cache)
}
