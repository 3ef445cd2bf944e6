package plan

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func render(steps []Step, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var text strings.Builder
	for _, step := range steps {
		text.WriteString(step.Tool + string(step.Arguments) + step.Description + ";")
	}
	return text.String()
}

// fenced lets a case write a fence as three quotes.
func fenced(text string) string { return strings.ReplaceAll(text, "'''", "```") }

func check(t *testing.T, text, got, want string) {
	t.Helper()
	if want = fenced(want); got != want && (!strings.HasPrefix(want, "error: ") || !strings.HasPrefix(got, want)) {
		t.Errorf("%q:\n got %s\nwant %s", text, got, want)
	}
}

var files = map[string]string{
	"# Set up\nMAKE_DIR: a b\n\nEXECUTE: echo `date`\nREAD_FILE: x\nRUN_SCRIPT: test": "make_dir{\"path\":\"a b\"}Set up;bash{\"command\":\"echo `date`\"};" + `view{"path":"x"};run_script{"name":"test"};`,
	"MAKE_DIR: \"a b\"\nREAD_FILE: `x`\nEXECUTE: \"a b\"":                             `make_dir{"path":"a b"};view{"path":"x"};bash{"command":"\"a b\""};`,
	"EXECUTE: npm install express":                                                    `bash{"command":"npm install express","network":true};`,
	"WRITE_FILE: a\n\n'''py\nEXECUTE: no\n\n\tx \n'''\n":                              `write_file{"content":"EXECUTE: no\n\n\tx \n","path":"a"};`,
	"WRITE_FILE: a\n'''\n'''":                                                         `write_file{"content":"","path":"a"};`,
	"WRITE_FILE: a\n'''\n'''sh\nx\n'''\n'''":                                          `write_file{"content":"'''sh\nx\n'''\n","path":"a"};`,
	"WRITE_FILE: a\n~~~\n'''\n~~~":                                                    `write_file{"content":"'''\n","path":"a"};`,
	"WRITE_FILE: a\n`'''\n'''\n`'''":                                                  `write_file{"content":"'''\n","path":"a"};`,
	`[{"tool":"view","arguments":{},"description":"d"}]`:                              `view{}d;`,
	"'''json\n[{\"tool\":\"list_dir\"}]\n'''\n":                                       `list_dir;`,
	"// Look\n[{\"tool\":\"list_dir\"}]":                                              "error: line 1: invalid character '/'",
	`{"plan":[{"tool":"list_dir"}]}`:                                                  `list_dir;`,

	"MAKE_DIR: a\nREMOVE: b\nEXECUTE:":   "error: line 2: \"REMOVE: b\" is not a step. Start it with EXECUTE:, READ_FILE:, MAKE_DIR:, RUN_SCRIPT: or WRITE_FILE:\nline 3: EXECUTE: needs a command",
	"\nWRITE_FILE: a":                    "error: line 2: WRITE_FILE: must be followed",
	"WRITE_FILE: a\n'''\nx\n":            "error: line 2: this block is never closed",
	"[\n{\"tool\":\"a\"},\n{tool}]":      "error: line 3: invalid character",
	"[\n{\"tool\":\"a\",\"args\":{}}]":   "error: line 2: step 1 must be",
	`{"tool":"view"}`:                    "error: in JSON it must be a list",
	"# Nothing\n":                        "error: it has no steps",
	"EXECUTE: caf\xe9":                   "error: it is not text",
	strings.Repeat("EXECUTE: x\n", 5000): "error: it has more than 1000 steps",
}

func TestParse(t *testing.T) {
	for text, want := range files {
		check(t, text[:min(len(text), 200)], render(Parse([]byte(fenced(text)))), want)
	}
}

func TestParseTakesAFileHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{fenced("WRITE_FILE: é\n'''\nx\n'''\n"), "[\n{\"tool\":\"é\"}]\n"} {
		want := render(Parse([]byte(text)))
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		forms := []string{crlf, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r")}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			for _, bom := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
				encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(crlf)
				forms = append(forms, encoded)
			}
		}
		for _, form := range forms {
			if got := render(Parse([]byte(form))); got != want || !strings.Contains(got, "é") {
				t.Errorf("%q: got %s, want %s", form, got, want)
			}
		}
	}
}

func TestExtract(t *testing.T) {
	for answer, want := range map[string]string{
		"PLAN:\n1. Edit it.\n'''\ncode\n'''":                                                   "",
		"Do this:\n'''\nEXECUTE: ls\n'''\nNOTE: that is all.":                                  `bash{"command":"ls"};`,
		"1. `EXECUTE: ls`\n2. WRITE_FILE: `a`\n   '''\n   x\n    y\n   '''":                    `bash{"command":"ls"};write_file{"content":"x\n y\n","path":"a"};`,
		"So:\n'''json\n[{\"tool\":\"list_dir\"}]\n'''\nOK?":                                    "list_dir;",
		"### MAKE_DIR: a\n- **EXECUTE:** ls **\n**READ_FILE**: `b`\nStep 4: **RUN_SCRIPT: c**": `make_dir{"path":"a"};bash{"command":"ls **"};view{"path":"b"};run_script{"name":"c"};`,
		"EXECUTE: cat > a <<'EOF'\nx\nEOF":                                                     "error: line 1: a command must fit",
		"EXECUTE: ls \\\n  -l":                                                                 "error: line 1: a command must fit",
		"DELETE_FILE: a\nEXECUTE: ls":                                                          "error: line 1:",
		"EXECUTE: ls\nRUN: ls":                                                                 "error: line 2:",
		"API_KEY: stays in the settings.":                                                      "",
		"WRITE_FILE: a\n'''\nx\n'''\ny\n'''\nz\n'''":                                           "error: line 6:",
		"[{\"tool\": \"view\",":                                                                "error: it is not valid JSON",
	} {
		check(t, answer, render(Extract(fenced(answer))), want)
	}
}

func TestDescribeHidesNothingThatRuns(t *testing.T) {
	got := Describe([]Step{
		{Tool: "bash", Arguments: []byte(`{"command":"ls\n2. fake\r\u001b[2K","live":true,"cwd":"a"}`), Description: "Just\nlook"},
		{Tool: "write_file", Arguments: []byte(`{"path":"a","content":"12345"}`)},
	})
	want := "1. bash (cwd \"a\", LIVE: on your real files, with the network): ls\n   | 2. fake\\r\\x1b[2K\n   Just look\n2. write_file (content of 5 bytes): a"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for text := range files {
		f.Add(fenced(text[:min(len(text), 200)]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Extract(text)
		if steps, err := Parse([]byte(text)); err == nil && (len(steps) == 0 || strings.ContainsAny(Describe(steps), "\r\x1b")) {
			t.Errorf("the plan reads as %q", Describe(steps))
		}
	})
}
