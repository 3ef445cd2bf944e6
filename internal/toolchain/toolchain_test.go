package toolchain

import (
	"strings"
	"testing"

	"tenon/internal/policy"
	"tenon/internal/toolchain/toolchaintest"
	"tenon/workspace"
)

type files = toolchaintest.Files

const (
	scripts  = `{"scripts": {"test": "jest", "odd name": "x"}}`
	testCase = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
)

func TestTheTestCommandIsATestAndIsOffered(t *testing.T) {
	for _, c := range []struct {
		want  string
		files files
	}{
		{"go test ./...", files{"go.mod": "", "Makefile": "check:\n\tlint\ntest := 1\n"}},
		{"make test", files{"go.mod": "", "Makefile": "include more.mk\n", "more.mk": "build test: x\n"}},
		{"make check", files{"Makefile": "check:\n"}},
		{"cargo test --workspace", files{"Cargo.toml": "[workspace]"}},
		{"npm test", files{"package.json": scripts}},
		{"pnpm test", files{"package.json": scripts, "pnpm-lock.yaml": ""}},
		{"bun run test", files{"package.json": `{"packageManager": "bun@1", "scripts": {"test": "x"}}`, "yarn.lock": ""}},
		{".venv/bin/python -m pytest", files{"pyproject.toml": "", ".venv/bin/python": "", "tests/unit/test_a.py": ""}},
		{"uv run python -m pytest", files{"pyproject.toml": "pytest", "uv.lock": ""}},
		{"python3 -m unittest discover -s tests", files{"requirements.txt": "", "tests/test_a.py": testCase}},
		{"./mvnw -B test", files{"pom.xml": "", "mvnw": ""}},
	} {
		got := TestCommand(c.files)
		line, place := policy.Parse(got), policy.Place{Where: policy.ConfinedCopy, Root: "/p"}
		if got != c.want || !line.IsTest("", place) || line.Judge(place, policy.Rules{Toolchain: Offer(c.files)}).Action != policy.Allow {
			t.Errorf("%v: got %q, want %q; offered %q", c.files, got, c.want, Offer(c.files))
		}
	}
}

func TestAProjectWithNoTestsHasNoCommand(t *testing.T) {
	for _, project := range []files{
		{}, {"package.json": "{"}, {"requirements.txt": "flask", "app.py": ""}, {"Makefile": "all:\n\techo test: x\n"},
		{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
	} {
		if got := TestCommand(project); got != "" {
			t.Errorf("%v: got %q", project, got)
		}
	}
}

func TestScriptCommand(t *testing.T) {
	project := files{"package.json": scripts, "yarn.lock": "", "Makefile": ".PHONY: docs\nURL = http://x\ndocs::\n%.o: %.c\n"}
	for name, want := range map[string]string{"test": "yarn run test", "odd name": "yarn run 'odd name'", "docs": "make docs"} {
		if got, err := ScriptCommand(project, name); got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	_, err := ScriptCommand(project, "x; touch y")
	if workspace.KindOf(err) != workspace.NotFound || !strings.HasSuffix(err.Error(), "odd name, test, docs.") {
		t.Errorf("got %v", err)
	}
}

func FuzzScriptCommand(f *testing.F) {
	f.Add("a b: c\n", "a")
	f.Fuzz(func(t *testing.T, makefile, name string) {
		if line, err := ScriptCommand(files{"Makefile": makefile}, name); err == nil && (line != "make "+name || name[0] == '-') {
			t.Errorf("%q gave %q", name, line)
		}
	})
}
