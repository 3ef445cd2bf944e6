package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// machine is an environment with only the named programs. The name "import-pytest" installs that package.
func machine(t *testing.T, programs string) []string {
	prefix := t.TempDir()
	if err := os.MkdirAll(prefix+"/lib/python3.12", 0o755); err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(programs) {
		file := filepath.Join(prefix, "bin", name)
		if name == "import-pytest" {
			file = filepath.Join(prefix, "lib/python3.12/site-packages/pytest/__init__.py")
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"PATH=" + prefix + "/bin", "HOME=" + t.TempDir()}
}

func TestDetect(t *testing.T) {
	const function, python = "def test_a(): pass\n", "python3 import-pytest"
	for _, c := range []struct {
		programs, want string
		files          files
	}{
		{python, "python3 -m pytest", files{"setup.py": "", "shop/core/tests/test_a.py": function}},
		{python, "python3 -m pytest", files{"pyproject.toml": "pytest", "poetry.lock": ""}},
		{"poetry", "poetry run python -m pytest", files{"pyproject.toml": "pytest", "poetry.lock": ""}},
		{"python3 pytest", "pytest", files{"test_a.py": function}},
		{python + " npm", "python3 -m pytest", files{"test_a.py": function, "web/package.json": scripts}},
		{"python3", "", files{"test_a.py": function}},
		{"python3", "python3 -m unittest discover", files{"setup.py": "pytest", "a/__init__.py": "", "a/tests/__init__.py": "", "a/tests/test_a.py": testCase}},
		{"python", "python -m unittest discover -s a/tests", files{"setup.py": "", "a/tests/test_a.py": testCase}},
		{python, "python3 -m pytest", files{"tests/test_a.py": testCase, "tests/test_b.py": function}},
		{python, "python3 -m pytest", files{"a/test_a.py": testCase, "b/test_b.py": testCase}},
		{python, "python3 -m pytest tests.py", files{"setup.py": "", "tests.py": function}},
		{python, "python3 -m pytest --override-ini=pythonpath=src", files{"src/a/__init__.py": "", "tests/test_a.py": function}},
		{"python3", "PYTHONPATH=src python3 -m unittest discover -s tests", files{"src/a.py": "", "tests/test_a.py": testCase}},
		{"", ".venv/bin/python -m pytest", files{"src/a.py": "", "test_a.py": function, ".venv/bin/python": "",
			".venv/lib/python3.12/site-packages/__editable__.a-1.pth": ""}},
		{python, "", files{"setup.py": "", "examples/test_a.py": function, "a/test.py": "def helper(): pass"}},

		{"make " + python, "python3 -m pytest", files{"Makefile": "test:\n\tpoetry run pytest\n", "pytest.ini": ""}},
		{"make go", "go test ./...", files{"Makefile": "test: lint\n\tgo test\nlint:\n\tgolangci-lint run\n", "go.mod": ""}},
		{"make go", "make test", files{"Makefile": "GO ?= go\ntest:\n\t@$(GO) test $(shell go list ./...)\n", "go.mod": ""}},
		{"make cc", "make test", files{"Makefile": "test:\n\tlint || true\n\tcc a.c\n\t./a.out\n"}},
		{"go", "go test ./...", files{"Makefile": "test:\n\tgo test\n", "go.mod": ""}},
		{"", "", files{"go.mod": ""}},
		{"go", "go test ./a/... ./b/...", files{"go.work": "go 1.22\nuse (\n\t./a\n\t./b // why\n)\n"}},
		{"npm", "npm test", files{"package.json": scripts, "pnpm-lock.yaml": ""}},
		{"npm", "", files{"package.json": `{"scripts": {"test": "pnpm -r test"}}`}},
		{"npm", "npm run test:unit", files{"package.json": `{"scripts": {"test": "echo none", "test:unit": "vitest"}}`}},
		{"mvn java", "mvn -B test", files{"pom.xml": "", "mvnw": ""}},
		{"java", "./gradlew test", files{"settings.gradle": "", "gradlew": ""}},

		{"go", "cd api && go test ./...", files{"api/go.mod": "", "examples/a/go.mod": ""}},
		{"go npm", "(cd api && go test ./...) && (cd apps/web && npm test)", files{"api/go.mod": "", "apps/web/package.json": scripts}},
		{"go", "", files{"api/go.mod": "", "apps/web/package.json": scripts}},
		{"pnpm", "cd packages/a && pnpm test", files{"package.json": "{}", "pnpm-workspace.yaml": "", "packages/a/package.json": scripts}},
	} {
		if got := Detect(c.files, machine(t, c.programs)); got != c.want {
			t.Errorf("%v with %s: got %q, want %q", c.files, c.programs, got, c.want)
		} else if got != "" && !MayRunDetected(got) {
			t.Errorf("a model's run of %q would not be taken for the check", got)
		}
	}
}

func TestTheProbeSaysOnlyWhatIsThere(t *testing.T) {
	got := Probe(t.Context(), files{
		"package.json":             `{"devDependencies": {"eslint": "1", "prettier": "1"}}`,
		"node_modules/eslint/a.js": "", "node_modules/.bin/eslint": "",
		"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n[tool.pytest]", "poetry.lock": "",
		".gitmodules": "[submodule]\n\tpath = tests/cases\n[submodule]\n\tpath = lib\n", "lib/a.c": "",
	}, machine(t, "python3 ruff black"))
	for _, want := range []string{
		"run in bash ", "Dependencies: node_modules lacks prettier, no virtual environment in the project, pytest is not installed\n",
		"installed: npx eslint, ruff\n", "fetch: tests/cases\n",
	} {
		if !strings.Contains(got, want) || strings.Contains(got, "poetry run") {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestUncovered(t *testing.T) {
	project := files{
		"go.mod": "", "tools/go.mod": "", "examples/a/go.mod": "", "docs/package.json": "{}",
		"web/package.json": `{"scripts": {"test": "jest"}}`, "Makefile": "test:\n\tgo test ./...\n\tcd web && npm test\n",
	}
	for _, c := range []struct{ check, name, want string }{
		{"go test ./...", "a/b.go", ""}, {"go test ./...", "web/src/a.ts", "cd web && npm test"},
		{"go test ./...", "tools/a.go", "cd tools && go test ./..."}, {"go test ./...", "examples/a/a.go", ""},
		{"go test ./...", "docs/a.js", ""}, {"go test ./...", "scripts/a.py", ""}, {"go test ./...", "README.md", ""},
		{"make test", "web/a.ts", ""}, {"./check", "web/a.ts", ""}, {"cd web && npm test", "a.go", "go test ./..."},
	} {
		if _, got := Uncovered(project, c.check, []string{c.name}); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("A = $(A)$(A) $(B)\nB += x\ntest: test $(A)\n\t$(MAKE) test; npm test; ./a.sh\n")
	f.Fuzz(func(t *testing.T, text string) {
		project := files{"Makefile": text, "a.sh": text, "package.json": `{"scripts": {"test": "npm test && make test"}}`}
		if steps := Expand(project, "make test", ".").Steps; len(steps) > maxSteps+maxNesting*maxExpansion {
			t.Errorf("%d steps", len(steps))
		}
	})
}
