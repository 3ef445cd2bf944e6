package symbols_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"tenon/symbols"
)

func TestFind(t *testing.T) {
	var outline []symbols.Symbol
	for _, name := range []string{"run", "shop.Cart", "shop.Cart.Cart", "shop.Cart.run", "shop.Cart.total", "Order.total", "Guide.C#"} {
		outline = append(outline, symbols.Symbol{Name: name})
	}
	for name, want := range map[string]string{
		"run": "run", "Cart": "shop.Cart", "Cart::run": "shop.Cart.run", "(*Order).total": "Order.total", "Order#total()": "Order.total",
		"total": "shop.Cart.total Order.total", "C#": "Guide.C#", "otal": "", "": "",
	} {
		var got []string
		for _, s := range symbols.Find(outline, name) {
			got = append(got, s.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("Find(%q) = %v, want %s", name, got, want)
		}
	}
}

func TestEnclosingIsTheInnermost(t *testing.T) {
	outline := symbols.Outline("a.py", "import os\nclass A:\n    def f(self):\n        pass\n    x = 1\n")
	for i, want := range []string{"", "A", "A.f", "A.f", "A", ""} {
		if got, _ := symbols.Enclosing(outline, i+1); got.Name != want {
			t.Errorf("line %d is in %q, want %q", i+1, got.Name, want)
		}
	}
}

func TestAHitThatRunsIntoANameIsADefinition(t *testing.T) {
	const text = "package a\nfunc New() { New() } // func New\n"
	roles := symbols.Roles("a.go", text)
	for hit, want := range map[string]symbols.Role{"func New": symbols.Definition, "{ New": symbols.Reference, "// func": symbols.Comment} {
		if start := strings.Index(text, hit); roles.Of(start, start+len(hit)) != want {
			t.Errorf("%q is not a %s", hit, want)
		}
	}
}

func TestNewSyntaxErrors(t *testing.T) {
	const sound, broken = "package a\n\nfunc f() {\n\tg(1)\n}\n", "package a\n\nfunc f() {\n\tx := := 1\n}\n\nfunc h() {\n\tg(1)\n}\n"
	for name, c := range map[string]struct {
		before, old, changed string
		lines                []int
	}{
		"sound edit":            {sound, "g(1)", "g(2)", nil},
		"no final newline":      {sound, "}\n", "}\ntype T int", nil},
		"lost bracket":          {sound, "g(1)", "g(1", []int{4}},
		"old error pushed down": {broken, "package a\n", "package a\n\nvar v int\n", nil},
		"old error reworded":    {broken, "x :=", "y :=", nil},
		"old error fixed":       {broken, ":= :=", ":=", nil},
		"second error":          {broken, "g(1)", "x := := 1", []int{8}},
	} {
		var lines []int
		for _, e := range symbols.NewSyntaxErrors("a.go", c.before, strings.Replace(c.before, c.old, c.changed, 1)) {
			lines = append(lines, e.Line)
		}
		if !slices.Equal(lines, c.lines) {
			t.Errorf("%s: errors at %v, want %v", name, lines, c.lines)
		}
	}
}

func TestEveryGrammarReportsABrokenEdit(t *testing.T) {
	for _, archive := range samples(t) {
		path, text := archive.Files[0].Name, string(archive.Files[0].Data)
		if found := symbols.NewSyntaxErrors(path, text, text+") ] (\n"); (len(found) == 0) != (path == "README.md") {
			t.Errorf("%s: %v", path, found)
		}
	}
}

func TestLimits(t *testing.T) {
	for reason, file := range map[string][2]string{
		"grammar":  {"notes.txt", "def f(): pass\n"},
		"larger":   {"big.py", strings.Repeat("def f(): pass\n", 1<<20)},
		"lone CR":  {"mac.py", "def f(): pass\rdef g(): pass\r"},
		"isn't Go": {"data.go", "package a\nvar x = " + strings.Repeat("{\n", 5000)},
		"minified": {"min.js", strings.Repeat("function f(){};", 1<<13)},
	} {
		if err := symbols.Unparsed(file[0], file[1]); err == nil || !strings.Contains(err.Error(), reason) || symbols.Outline(file[0], file[1]) != nil {
			t.Errorf("%s: got %v", file[0], err)
		}
	}
}

// The grammars' scanners are C, and keep their nesting in buffers of fixed size.
func TestDeepNestingDoesNotCrash(t *testing.T) {
	nested := func(opener string) string { return "x = " + strings.Repeat(opener, 1100) }
	heredocs := []string{nested(" <<E")}
	for _, size := range []int{300, 1013, 1015, 2000} {
		word := strings.Repeat("E", size)
		heredocs = append(heredocs, "cat <<"+word+"\ntext\n"+word+"\n")
	}
	for path, texts := range map[string][]string{
		"a.sh":  append(slices.Clone(heredocs), nested("\"${\n")),
		"a.rb":  append(slices.Clone(heredocs), nested("\"#{\n")),
		"a.kt":  {nested("\"${\n"), strings.Repeat("}${when}${a b}(\"$a\n", 1100)},
		"a.py":  {nested("f'{\n")},
		"a.cs":  {nested("$\"{\n")},
		"a.php": {"<?php $" + nested("<<<E\n{$a[\n")},
		"a.js":  {nested("`${\n"), nested("function f() {\n")},
	} {
		for i, text := range texts {
			t.Run(fmt.Sprint(path, "/", i), func(t *testing.T) { checkRanges(t, path, text) })
		}
	}
}

func TestManyOrdinaryStringsAreParsed(t *testing.T) {
	for path, statement := range map[string]string{
		"a.rb": "list << item\nputs(<<~SQL.strip)\n  text\nSQL\n", "a.sh": "cat << 'EOF' >file\ntext\nEOF\n", "a.kt": "val x = \"${a.b(\"c\")}\"\n",
	} {
		text := strings.Repeat(statement, 600)
		if err, broken := symbols.Unparsed(path, text), symbols.NewSyntaxErrors(path, "", text); err != nil || len(broken) > 0 {
			t.Errorf("%s: %v, %v", path, err, broken)
		}
	}
}

func TestConcurrentUseGivesTheSameOutlines(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for n := range 200 { // more texts than the cache holds
				name := fmt.Sprintf("f%d", n)
				if outline := symbols.Outline("a.py", "def "+name+"(): pass\n"); len(outline) != 1 || outline[0].Name != name {
					t.Errorf("%s: got %v", name, outline)
				}
			}
		})
	}
	group.Wait()
}

// Lua's scanner keeps its state in C globals.
func TestOneLuaTextDoesNotDisturbAnother(t *testing.T) {
	var group sync.WaitGroup
	for worker, quotes := range []string{`"it's"`, `'a "b'`, "[==[ ' ]] ]==]"} {
		group.Go(func() {
			for n := range 30 {
				symbols.Outline("a.lua", fmt.Sprintf("x = \"never closed %d %d", worker, n))
				text := fmt.Sprintf("--[[ %d\nfunction hidden() end\n]]\n", n) + strings.Repeat("function f() return "+quotes+" end\n", 50)
				if outline := symbols.Outline("a.lua", text); len(outline) != 50 || len(symbols.NewSyntaxErrors("a.lua", "", text)) > 0 {
					t.Errorf("%s: %d symbols, or syntax errors", quotes, len(outline))
					return
				}
			}
		})
	}
	group.Wait()
}

func checkRanges(t *testing.T, path, text string) {
	symbols.Roles(path, text)
	lines, previous := strings.Count(text, "\n")+1, 1
	for _, s := range symbols.Outline(path, text) {
		if s.Name == "" || !slices.IsSorted([]int{previous, s.StartLine, s.NameLine, s.EndLine, lines}) {
			t.Errorf("%+v is out of order in %d lines", s, lines)
		}
		previous = s.StartLine
		symbols.SymbolAnchor(path, text, s)
	}
	for _, e := range symbols.NewSyntaxErrors(path, text[:len(text)/2], text) {
		if e.Line < 1 || e.Line > lines {
			t.Errorf("%+v is out of range", e)
		}
	}
}

func FuzzOutline(f *testing.F) {
	for _, archive := range samples(f) {
		f.Add(archive.Files[0].Name, string(archive.Files[0].Data))
		f.Add(archive.Files[0].Name, "")
	}
	f.Fuzz(checkRanges)
}
