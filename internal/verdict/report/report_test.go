package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/internal/toolchain/toolchaintest"
)

// project holds the files that the outputs in testdata name. The real tools wrote those, at the root /project.
var project = toolchaintest.Files{
	"go.mod": "module example.com/shop\n", "cart_test.go": "", "cart/cart_test.go": "", "boom/boom_test.go": "", "broken/b.go": "",
	"price.py": "", "tests/test_price.py": "", "tests/test_import.py": "", "test_u.py": "",
	"src/lib.rs": "", "src/sum.test.js": "", "src/a.ts": "", "lib/main.c": "",
}

func captured(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const pytestReport = `pytest: 2 failed, 1 passed, 1 skipped
tests/test_price.py:5: test_sum: assert (1 + 1) == 3
price.py:2: test_key: KeyError: 'a'`

var reports = map[string]string{
	"go-test": `go test: 2 failed, 3 packages failed, 1 package passed
boom/boom_test.go:7: TestBoom: panic: assignment to entry in nil map
cart/cart_test.go:6: TestTotal/empty: got 1, want 0`,
	"go-test-verbose": `go test: 1 failed, 2 passed, 1 package failed, 1 package passed, 1 skipped
cart/cart_test.go:6: TestTotal/empty: got 1, want 0`,
	"go-test-unbuilt": "go test: 1 package failed, 1 package passed; go build: 1 error\nbroken/b.go:3:23: undefined: missing",
	"go-test-none":    "go test: no tests ran",
	"go-build":        "go build: 1 error\nbroken/b.go:3:23: undefined: missing",
	"pytest":          pytestReport,
	"pytest-short":    pytestReport,
	"pytest-none":     "pytest: no tests ran",
	"pytest-collect": `pytest: 1 error
tests/test_import.py:1: tests/test_import.py: ModuleNotFoundError: No module named 'nothing_here'`,
	"unittest": "unittest: 1 failed, 1 passed\ntest_u.py:5: T.test_a: AssertionError: 1 != 2",
	"jest": `jest: 1 failed, 1 passed
src/sum.test.js:2:17: adds: expect(received).toBe(expected) // Object.is equality Expected: 3 Received: 2`,
	"vitest":      "vitest: 1 failed, 1 passed\nsrc/sum.test.js:2:17: adds: AssertionError: expected 2 to be 3 // Object.is equality",
	"tsc":         "tsc: 1 error\nsrc/a.ts:1:7: TS2322: Type 'string' is not assignable to type 'number'.",
	"cargo-build": "cargo build: 1 error\nsrc/lib.rs:1:23: mismatched types",
	"cargo-test":  "cargo test: 1 failed, 1 passed; cargo build: 1 warning\nsrc/lib.rs:5:5: adds: assertion `left == right` failed left: 3 right: 2",
	"gcc":         "gcc: 1 error, 1 warning\nlib/main.c:3:10: ‘missing’ undeclared (first use in this function)",
}

func TestCapturedOutput(t *testing.T) {
	for name, want := range reports {
		got := Parse(Run{Command: "cd broken && make", Output: captured(t, name), ExitCode: 1, Root: "/project", Files: project})
		if got.String() != want || got.NoTests != strings.HasSuffix(name, "-none") {
			t.Errorf("%s: NoTests is %v, and the report\n%s\nwant\n%s", name, got.NoTests, got, want)
		}
	}
}

func TestAGoModuleBelowTheRoot(t *testing.T) {
	files := toolchaintest.Files{"api/go.mod": "module example.com/shop\n", "api/cart/cart_test.go": "", "cart/cart_test.go": ""}
	got := Parse(Run{Command: "go test ./...", Cwd: "api", Output: captured(t, "go-test-verbose"), Root: "/project", Files: files})
	if len(got.Failures) != 1 || got.Failures[0].Path != "api/cart/cart_test.go" {
		t.Errorf("got %v", got.Failures)
	}
}

func TestShowingAnOldLogReportsNothing(t *testing.T) {
	if got := Parse(Run{Command: "cat log", Output: captured(t, "pytest"), Root: "/project", Files: project}); got.String() != "" {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for name := range reports {
		f.Add(captured(f, name))
	}
	f.Fuzz(func(t *testing.T, output string) {
		for _, failure := range Parse(Run{Command: "make", Output: output, Root: "/project", Files: project}).Failures {
			if !project.Exists(failure.Path) || failure.Line < 1 {
				t.Errorf("%+v is not in the project", failure)
			}
		}
	})
}
