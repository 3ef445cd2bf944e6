package instructions

import (
	"strings"
	"testing"
)

func FuzzCommand(f *testing.F) {
	f.Add("---\nname: &a x\ndescription: >\n  Use when: it\nargument-hint: [a] [b]\n---\nFix $1, $ARGUMENTS[1].", `a "b c"`)
	f.Fuzz(func(t *testing.T, text, arguments string) {
		fields, body := splitFrontMatter(text)
		if !strings.HasSuffix(strings.TrimSpace(text), body) || fields == nil && body != strings.TrimSpace(text) {
			t.Errorf("its body is %q", body)
		}
		for name, value := range fields {
			if strings.Contains(value, "\n") {
				t.Errorf("%s is %q", name, value)
			}
		}
		if filled := fill(body, arguments); !strings.Contains(body, "$") && !strings.HasSuffix(filled, arguments) {
			t.Errorf("the arguments are lost from %q", filled)
		}
	})
}

func FuzzImports(f *testing.F) {
	f.Add("See @a.md, (@b\\ c.md) and `@d`.\n```\n@e\n```\n")
	f.Fuzz(func(t *testing.T, text string) {
		if found := imports(text); len(found) > strings.Count(text, "@") {
			t.Errorf("it imports %q", found)
		}
		fence := strings.Repeat("~", len(text)+3) + "\n"
		if found := imports(fence + text + "\n" + fence); len(found) > 0 {
			t.Errorf("as code it imports %q", found)
		}
	})
}
