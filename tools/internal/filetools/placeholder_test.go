package filetools

import (
	"strings"
	"testing"
)

const (
	head = "func a() {\n\treturn one()\n}\n\n"
	tail = "func b() {\n\treturn two()\n}\n\nfunc c() {\n\treturn three()\n}\n"
)

func TestPlaceholdersForLostCodeAreFound(t *testing.T) {
	for _, line := range []string{
		"// ... rest of the code unchanged ...", "# ... existing code ...", "/* rest unchanged */", "{/* ... other components ... */}",
		"<!-- rest of the file remains the same -->", "-- (remaining functions omitted for brevity)", "// … same as before", "// ...",
		"// Rest of the implementation", "... rest of file ...", "[rest of code unchanged]", "// keep existing code", "# unchanged",
		"pass  # rest unchanged", "// b and c are unchanged", "// existing methods here",
	} {
		if found, ok := findPlaceholder(head+tail, head+"\t"+line+"\n"); !ok || found != (placeholder{5, line}) {
			t.Errorf("%q: got %v", line, found)
		}
	}
}

func TestAPlaceholderForOneBodyIsFound(t *testing.T) {
	if _, ok := findPlaceholder(head+tail, head+strings.Replace(tail, "return two()", "// ... existing code ...", 1)); !ok {
		t.Error("not found")
	}
}

func TestHonestRewritesPass(t *testing.T) {
	const old = "// ... existing code ...\n"
	for name, texts := range map[string][2]string{
		"nothing lost":            {head + tail, head + tail + "// ... rest unchanged ...\n"},
		"edit far from a comment": {head + tail, strings.Replace(head, "one", "uno", 1) + tail + "// The rest of the API is unchanged.\n"},
		"edit beside a comment":   {head + tail, head + strings.Replace(tail, "\treturn two()", "\t// The other tests are unchanged by this.\n\treturn dos()", 1)},
		"plain deletion":          {head + tail, head + "// Helpers live in util.go.\n"},
		"comment was there":       {head + tail + old, old + head},
		"spread syntax":           {head + tail, "const x = {\n...rest,\n...existing\n}\n"},
		"in a string":             {head + tail, "print('... rest unchanged ...')\n"},
		"empty file":              {"", old},
	} {
		if found, ok := findPlaceholder(texts[0], texts[1]); ok {
			t.Errorf("%s: refused for %v", name, found)
		}
	}
}
