package hunks

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/linediff"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/textform"
)

// spell reads | as a newline.
var spell = strings.NewReplacer("|", "\n").Replace

func carry(before, after, now string, ids *Counter) *File {
	return Carry(blob.New(before), blob.New(after), blob.New(now), textform.Plain, ids)
}

func TestAHunkAfterAFormatterOrAnEditNearby(t *testing.T) {
	const follows, conflicts = false, true
	for name, c := range map[string]struct {
		base, from, to, now string
		conflict            bool
		want                string // after taking the proposal
	}{
		"indented anew":         {"def f():|  a = 1|  b = 2|  return b|", "1", "10", "def f():|    a = 1|    b = 2||    return b|", follows, "def f():|    a = 10|    b = 2||    return b|"},
		"indented, with CRLF":   {"f:|  a = 1|  b", "a = 1", "a = 2|  c", "f:\r|    a = 1\r|    b\r|", follows, "f:\r|    a = 2\r|    c\r|    b\r|"},
		"a new depth":           {"def f():|  a = 1|  b|", "a = 1", "if x:|    a = 2", "def f():|\ta = 1|\tb|", follows, "def f():|\tif x:|\t\ta = 2|\tb|"},
		"an insertion":          {"def f():|  a|  b|  c|  d|  e|", "  c|", "  c|  new|", "def f():|    a|    b|    c|    d|    e|", follows, "def f():|    a|    b|    c|    new|    d|    e|"},
		"an insertion at a top": {"def f():|  a|", "():|", "():|  new|", "def f():|    a|", follows, "def f():|    new|    a|"},
		"a deletion":            {"f:|  a|  b|", "  a|", "", "f:|    a|    b|", follows, "f:|    b|"},
		"nested by the person":  {"f:|  a|  b = 1|  c|", "1", "2", "f:|  a|  if x:|    b = 1|  c|", follows, "f:|  a|  if x:|    b = 2|  c|"},
		"nested, and deepened":  {"f:|  b = 1|  c|", "b = 1", "try:|    b = 1", "f:|  if x:|    b = 1|  c|", conflicts, ""},
		"spaces in the line":    {"a|x=f(1,2)+y|b|", "2", "20", "a|x = f(1, 2) + y|b|", follows, "a|x = f(1, 20) + y|b|"},
		"spaces in the change":  {"a|say('x y')|b|", "x y", "p q r", "a|say('x  y')|b|", conflicts, "a|say('p q r')|b|"},
		"words run together":    {"a|not b = 1|c|", "1", "2", "a|notb = 1|c|", conflicts, "a|not b = 2|c|"},
		"both change spacing":   {"f:|  a|b|", "  a", "   a", "f:|\ta|b|", conflicts, "f:|   a|b|"},
		"a twin by indentation": {"f {|  }|}|", "  }", "  };", "f {|}|", conflicts, ""},
		"quotes, blank lines":   {"a='1'|b='2'|c='3'|", "2", "20", "a = \"1\"||b = \"2\"||c = \"3\"|", conflicts, "a = \"1\"||b='20'||c = \"3\"|"},
		"neighbours wrapped":    {"f(aa, bb)|x = 'y'|g(cc, dd)|", "y", "z", "f(|  aa,|  bb,|)|x = \"y\"|g(|  cc, dd|)|", conflicts, "f(|  aa,|  bb,|)|x = 'z'|g(|  cc, dd|)|"},
		"wrapped in brackets":   {"a|xx = bb + cc|d|", "cc", "ee", "a|xx = (|  bb|  + cc|)|d|", conflicts, "a|xx = bb + ee|d|"},
		"a wrap beside a join":  {"x = f(aaa)|y = g(|  bbb|)|", "aaa", "zzz", "x = f(|  aaa|)|y = g(bbb)|", conflicts, "x = f(zzz)|y = g(bbb)|"},
		"joined":                {"t|f(aa,|  bb,|  cc)|u|", "bb", "zz", "t|f(aa, bb, cc)|u|", conflicts, "t|f(aa,|  zz,|  cc)|u|"},
		"edited, a line added":  {"a|total = price|b|", "price", "cost", "a|mine()|total = price + tax|b|", conflicts, "a|mine()|total = cost|b|"},
		"deleted beside a like": {"t|foo(a)|foo(b)|u|", "(a)", "(z)", "t|foo(b)|u|", conflicts, "t|foo(z)|foo(b)|u|"},
		"all rewritten":         {"t|a|b|c|u|", "b", "B", "t|1|2|3|4|u|", conflicts, "t|B|1|2|3|4|u|"},
		"rewritten one for one": {"t|a|b|c|u|", "b", "B", "t|1|2|3|u|", conflicts, "t|1|B|3|u|"},
		"its own rewritten":     {"t|b|u|", "b", "B", "t|1|2|u|", conflicts, "t|B|u|"},
	} {
		t.Run(name, func(t *testing.T) {
			var ids Counter
			f := carry(spell(c.base), spell(strings.Replace(c.base, c.from, c.to, 1)), spell(c.now), &ids)
			if len(f.Hunks) != 1 || f.Hunks[0].Conflict() != c.conflict {
				t.Fatalf("the hunks are %+v, and propose %q", f.Hunks, f.Proposed())
			}
			if c.conflict {
				if err := f.Settle(f.Hunks[0].ID, &ids); err != nil {
					t.Fatal(err)
				}
			}
			if got := f.Proposed(); c.want != "" && got != spell(c.want) {
				t.Fatalf("got %q, want %q", got, spell(c.want))
			}
		})
	}
}

// However statements are laid out before and after, taking a one-line hunk changes its one word and no other.
func TestNoLayoutCostsAnotherLine(t *testing.T) {
	layouts := []string{"v# = f('a#', b#)|", "v#=f( \"a#\",b# )|", "v# = f(|  'a#',|  b#,|)|", "v# = f('a#',|      b#)|", "|v# = f(|  \"a#\", b#|)|"}
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 8).Draw(t, "statements")
		layOut := func() (text string) {
			indent := rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent")
			for i := range count {
				for line := range strings.Lines(spell(rapid.SampledFrom(layouts).Draw(t, "layout"))) {
					text += indent + strings.ReplaceAll(line, "#", fmt.Sprint(i))
				}
			}
			return text
		}
		base, now := layOut(), layOut()
		word := fmt.Sprint(rapid.SampledFrom([]string{"v", "a", "b"}).Draw(t, "word"), rapid.IntRange(0, count-1).Draw(t, "of"))
		after := strings.Replace(base, word, "changed", 1)
		var ids Counter
		f := carry(base, after, now, &ids)
		if f.Hunks[0].Conflict() {
			if err := f.Settle(f.Hunks[0].ID, &ids); err != nil {
				t.Fatal(err)
			}
		}
		if got := f.Proposed(); linediff.Gist(got) != linediff.Gist(after) {
			t.Fatalf("changing %s in\n%s\nafter it became\n%s\ngave\n%s", word, base, now, got)
		}
	})
}

func TestFlippingAHunkAndStagingBesideAnother(t *testing.T) {
	var ids Counter
	f := carry(spell("a|b|c|d|e|"), spell("A|b|c|d|E|"), spell("a|b|c|d|e|"), &ids)
	first, last := f.Hunks[0].ID, f.Hunks[1].ID
	f.Flip(Among(map[string]bool{first: true}), blob.New(spell("A|b|c|d|e|")), &ids)
	f.Stage(f.Proposed(), []linediff.Splice{{Start: 6, End: 7, Text: "D"}}, &ids)
	if len(f.Hunks) != 2 || !f.Hunks[0].Applied || f.Hunks[1].ID == last || f.Hunks[1].Other != "D\nE\n" {
		t.Fatalf("the hunks are %+v", f.Hunks)
	}
	f.Rebase(blob.New(spell("top|a|b|c|d|e|")), textform.Plain, false, &ids)
	if f.Hunks[0].ID != first || f.Proposed() != spell("top|A|b|c|D|E|") {
		t.Fatalf("after the editor's undo the hunks are %+v", f.Hunks)
	}
	f.Rebase(nil, textform.Plain, false, &ids)
	if !f.Hunks[0].Conflict() || !f.Hunks[1].Conflict() || !ids.Issued(f.Hunks[1].ID) || Counter(1).Issued(last) {
		t.Fatalf("without a file the hunks are %+v", f.Hunks)
	}
}
