package tools_test

import (
	"slices"
	"strings"
	"testing"

	"tenon/tools"
	"tenon/workspace"
)

func (f *fixture) mustHold(path, want string) {
	f.t.Helper()
	document, err := f.changeset.View().Read(path)
	must(f.t, err)
	if document.Text != want {
		f.t.Errorf("%s holds %q, want %q", path, document.Text, want)
	}
}

func replacing(path, old, changed string) args {
	return args{"path": path, "old_str": old, "new_str": changed}
}

func TestStrReplaceNeedsOneMatch(t *testing.T) {
	f := newFixture(t, files{"cart.py": cartSource, "a.txt": "aaa\r\nb\r\n"})
	result := f.fails(workspace.Ambiguous, "str_replace", replacing("cart.py", "return 0", "return 1"))
	mustSay(t, result, "line 4 (in Cart.total), line 9 (in Order.total)")
	if got := dataOf[struct{ Lines []int }](t, result).Lines; !slices.Equal(got, []int{4, 9}) {
		t.Errorf("lines %v", got)
	}
	f.fails(workspace.Ambiguous, "str_replace", replacing("a.txt", "aa", "x"))
	f.fails(workspace.InvalidArgument, "str_replace", replacing("a.txt", "", "x"))
	f.fails(workspace.InvalidArgument, "str_replace", replacing("a.txt", "a\r\nb", "a\nb"))
	f.ok("str_replace", args{"path": "a.txt", "old_str": "aa", "new_str": "x", "replace_all": true})
	mustSay(t, f.ok("str_replace", replacing("a.txt", "a\r\nb", "$1")), "+x$1")
	f.mustHold("a.txt", "x$1\n")
}

func TestStrReplaceWithin(t *testing.T) {
	f := newFixture(t, files{"cart.py": cartSource})
	anchor := dataOf[viewed](t, f.ok("view", args{"path": "cart.py", "start_line": 4, "end_line": 4})).Anchor
	within := func(scope, old, changed string) args {
		return args{"path": "cart.py", "within": scope, "old_str": old, "new_str": changed}
	}
	f.fails(workspace.Ambiguous, "str_replace", within("total", "0", "2"))
	f.fails(workspace.NotFound, "str_replace", within("Basket", "0", "2"))
	mustSay(t, f.fails(workspace.NoMatch, "str_replace", within("Order", "@cache", "")), "outside within: line 2")
	f.ok("str_replace", within(anchor, "0", "1"))
	f.fails(workspace.Stale, "str_replace", within(anchor, "0", "3"))
	f.ok("str_replace", within("Order", "return", "yield"))
	f.mustHold("cart.py", strings.Replace(strings.Replace(cartSource, "return 0", "return 1", 1), "return 0", "yield 0", 1))
}

func TestAMissShowsTheNearestTextAndStagesNothing(t *testing.T) {
	f := newFixture(t, files{"cart.py": cartSource})
	result := f.fails(workspace.NoMatch, "str_replace", args{"path": "cart.py", "within": "Order", "old_str": "\treturn 0", "new_str": ""})
	mustSay(t, result, "tabs", "\n9:         return 0")
	if got := dataOf[struct{ Nearest struct{ Line int } }](t, result).Nearest.Line; got != 9 {
		t.Errorf("nearest line %d", got)
	}
	mustSay(t, f.fails(workspace.NoMatch, "str_replace", replacing("cart.py", "class Basket:", "class Order:")), "made before")
	f.mustHold("cart.py", cartSource)
}

func TestEditsWarnOfNewSyntaxErrors(t *testing.T) {
	f := newFixture(t, files{"cart.py": cartSource})
	count := func(result tools.Result) int {
		return len(dataOf[struct{ SyntaxErrors []any }](t, result).SyntaxErrors)
	}
	if result := f.ok("str_replace", replacing("cart.py", "class Order:", "class Order(:")); count(result) != 1 || !strings.Contains(result.Text, "cart.py:7:") {
		t.Errorf("no warning: %s", result.Text)
	}
	if result := f.ok("str_replace", replacing("cart.py", "    @cache\n", "")); count(result) != 0 {
		t.Errorf("the old error is reported again: %s", result.Text)
	}
	if result := f.ok("write_file", args{"path": "a.go", "content": "package a\nfunc {\n"}); count(result) == 0 {
		t.Errorf("no warning: %s", result.Text)
	}
}

func TestWriteFile(t *testing.T) {
	f := newFixture(t, nil)
	for _, step := range [][2]string{{"", "created"}, {"", "unchanged"}, {cartSource, "overwritten"}} {
		if got := dataOf[struct{ Status string }](t, f.ok("write_file", args{"path": "a/cart.py", "content": step[0]})).Status; got != step[1] {
			t.Errorf("status %q, want %q", got, step[1])
		}
	}
	f.fails(workspace.Exists, "write_file", args{"path": "a/cart.py", "content": "", "overwrite": false})
	mustSay(t, f.fails(workspace.InvalidArgument, "write_file", args{"path": "a/cart.py", "content": "class Cart:\n    # ... rest unchanged\n"}), "Line 2")
	f.mustHold("a/cart.py", cartSource)
}

func TestAModelCanOnlyDropLinesThatItHasSeen(t *testing.T) {
	long := numberedText(300)
	start := func(t *testing.T, text string) (*fixture, func(workspace.Kind, string, args) tools.Result) {
		f, record := newFixture(t, files{"a.txt": text}), new(tools.Seen)
		return f, func(kind workspace.Kind, name string, arguments args) tools.Result {
			t.Helper()
			call := f.request(name, arguments)
			call.Seen = record
			result := f.Call(t.Context(), call)
			if result.Kind != kind {
				t.Fatalf("%s: kind %q, want %q: %s", name, result.Kind, kind, result.Text)
			}
			return result
		}
	}
	look := args{"path": "a.txt"}
	write := func(text string) args { return args{"path": "a.txt", "content": text} }

	t.Run("never viewed", func(t *testing.T) {
		_, model := start(t, "a\n")
		model(workspace.Stale, "write_file", write("b\n"))
		model("", "write_file", write("a\nb\n"))
		model("", "write_file", write("c\n"))
	})
	t.Run("past the page", func(t *testing.T) {
		_, model := start(t, long)
		model("", "view", look)
		mustSay(t, model(workspace.Stale, "write_file", write(numberedText(200))), "201-300", "start_line=201")
		model("", "view", args{"path": "a.txt", "start_line": 201})
		model("", "write_file", write("short\n"))
	})
	t.Run("typed since, even a twin of a seen line", func(t *testing.T) {
		f, model := start(t, "a\nb\n")
		model("", "view", look)
		f.workspace.SetBuffer("a.txt", "a\nb\na\n", 1)
		f.ok("view", look)
		model(workspace.Stale, "write_file", write("a\nB\n"))
		model("", "write_file", write("a\nB\na\n"))
	})
	t.Run("cut short", func(t *testing.T) {
		_, model := start(t, "a\n"+strings.Repeat("x", 5000)+"\n")
		model("", "view", look)
		model(workspace.Stale, "write_file", write("a\n"))
	})
	t.Run("its own edits and moves", func(t *testing.T) {
		_, model := start(t, "a\nb\n")
		model("", "view", look)
		model("", "str_replace", replacing("a.txt", "b", "c\nd"))
		model("", "move", args{"path": "a.txt", "to": "b.txt"})
		model("", "write_file", args{"path": "b.txt", "content": "e\n"})
	})
}
