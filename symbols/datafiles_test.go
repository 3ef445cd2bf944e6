package symbols

import (
	"strings"
	"testing"
)

func TestAnEditThatBreaksADataFileIsNamedWithItsLine(t *testing.T) {
	const notebook = "{\"cells\": [\n{\"cell_type\": \"code\", \"source\": [\"x = 1\"]}\n]}\n"
	for name, c := range map[string]struct {
		path, before, after string
		line                int // 0 for no error
	}{
		"JSON":                  {"a.json", "{\n\"a\": 1\n}\n", "{\n\"a\": 1,\n}\n", 3},
		"new JSON":              {"a.json", "", "{\n'a': 1}\n", 2},
		"cut short":             {"a.json", "[1]\n", "[\n1\n", 2},
		"comments by name":      {"web/tsconfig.json", "{}\n", "{\n// why\n\"a\": 1,\n}\n", 0},
		"comments by habit":     {"a.json", "// why\n{}\n", "// why\n{\"a\": 1,}\n", 0},
		"broken among comments": {"a.json", "// why\n{}\n", "// why\n{\"a\" 1}\n", 2},
		"TOML":                  {"a.toml", "a = 1\n", "a = 1\nb = two\n", 2},
		"a doubled TOML key":    {"a.toml", "a = 1\n", "a = 1\na = 2\n", 2},
		"YAML":                  {"a.yml", "a: 1\n", "a: 1\n---\nb: c: d\n", 3},
		"YAML with tags":        {"a.yml", "a: 1\n", "a: !Ref b\n", 0},
		"a template":            {"a.yml", "{{ if x }}\na: b: c\n", "{{ if y }}\na: b: c\n", 0},
		"a notebook's quotes":   {"n.ipynb", notebook, strings.Replace(notebook, "1", `"one"`, 1), 2},
		"a notebook's cell":     {"n.ipynb", notebook, strings.Replace(notebook, "source", "text", 1), 2},
		"too deep to judge":     {"a.toml", "", "a = " + strings.Repeat("[", 1<<20), 0},
	} {
		got := NewSyntaxErrors(c.path, c.before, c.after)
		if c.line == 0 && len(got) > 0 || c.line > 0 && (len(got) != 1 || got[0].Line != c.line || got[0].Message == "") {
			t.Errorf("%s: got %+v, want line %d", name, got, c.line)
		}
	}
}
