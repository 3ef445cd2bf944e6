package linediff

import "testing"

func TestMerge(t *testing.T) {
	const base, refused = "a\nb\nc\n", "refused"
	for name, c := range map[string]struct{ one, other, want string }{
		"one side only":             {"a\nB\nc\n", base, "a\nB\nc\n"},
		"neighbouring lines":        {"A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"},
		"the same edit":             {"a\nB\nc\nd\n", "a\nB\nc\n", "a\nB\nc\nd\n"},
		"an insertion above":        {"a\nnew\nb\nc\n", "a\nB\nc\n", "a\nnew\nB\nc\n"},
		"one line, two ways":        {"a\nx\nc\n", "a\ny\nc\n", refused},
		"an edit of a deleted line": {"a\n", "a\nb\nC\n", refused},
		"two insertions":            {base + "x\n", base + "y\n", refused},
		"a line after no line end":  {"a\nb\nC", base + "d\n", refused},
	} {
		for _, sides := range [][2]string{{c.one, c.other}, {c.other, c.one}} {
			got, ok := Merge(base, sides[0], sides[1])
			if !ok {
				got = refused
			}
			if got != c.want {
				t.Errorf("%s: merging %q gave %q, want %q", name, sides, got, c.want)
			}
		}
	}
}
