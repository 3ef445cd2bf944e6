package testcode

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tenon/internal/linediff"
	"tenon/internal/toolchain/toolchaintest"
	"tenon/internal/verdict/report"
	"tenon/workspace"
)

const rust = "/// ```\n/// assert!(true);\n/// ```\npub fn add() -> &'static str { \"#[test] {\" }\n\n" +
	"#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(\"}\", \"1\"); }\n\n" +
	"    #[ignore]\n    #[tokio::test]\n    async fn later() {}\n\n    fn helper() {}\n}\n\npub fn last() {}\n"

var project = toolchaintest.Files{
	"Makefile":       "FLAGS = -q\nOTHER = 1\n\ntest: unit\n\tnpm test\n\nunit:\n\tpytest $(FLAGS)\n\t./tests/run.sh\n\ndocs:\n\techo docs\n",
	"package.json":   "{\n\"version\": \"1\",\n\"jest\": {\"roots\": [\"a\"]},\n\"scripts\": {\n\"test\": \"jest\",\n\"build\": \"tsc\"}}\n",
	"pyproject.toml": "[project]\ndependencies = []\n[tool.pytest.ini_options]\n# why\ntestpaths = ['tests']\n",
	"tests/run.sh":   "#!/bin/sh\ncmp a b\n", "tests/data.json": "1\n", "src/lib.rs": rust, "calc.py": "one\n",
	"src/main/java/test/LoadTest.java": "one\n", "a/b_test.go": "one\n", "a/sum.spec.ts": "one\n",
}

func TestSort(t *testing.T) {
	for _, c := range []struct {
		path, old, new string
		want           Kind
	}{
		{"calc.py", "one", "two", Code},
		{"src/main/java/test/LoadTest.java", "one", "two", Code},
		{"a/b_test.go", "one", "two", Test},
		{"a/sum.spec.ts", "one", "two", Test},
		{"test.py", "", "one\n", Test},
		{"sum_test.js", "", "one\n", Test},
		{"test-sum.js", "", "one\n", Test},
		{"tests/data.json", "1", "2", Test},
		{"conftest.py", "", "collect_ignore = []\n", Test},
		{"Makefile", "npm test", "true", Check},
		{"Makefile", "test: unit", "test:", Check},
		{"Makefile", "-q", "-k add", Check},
		{"Makefile", "OTHER = 1", "export PYTEST_ADDOPTS = -k add", Check},
		{"Makefile", "OTHER = 1", "OTHER = 2", Code},
		{"Makefile", "echo docs", "echo more", Code},
		{"GNUmakefile", "", "test:\n", Check},
		{"tests/run.sh", "cmp a b", "true", Check},
		{"package.json", `"test": "jest"`, `"test": "jest add"`, Check},
		{"package.json", `["a"]`, `["b"]`, Check},
		{"package.json", `"1"`, `"2"`, Code},
		{"package.json", `"tsc"`, `"tsc -b"`, Code},
		{"jest.config.js", "", "module.exports = {}\n", Check},
		{"pyproject.toml", "['tests']", "['none']", Check},
		{"pyproject.toml", "# why", "# because", Code},
		{"pyproject.toml", "[]", "['click']", Code},
		{"src/lib.rs", `"1"`, `"2"`, Test},
		{"src/lib.rs", "assert!(true)", "assert!(1 > 0)", Test},
		{"src/lib.rs", "pub fn last() {}\n", "pub fn last() {}\n\n// New.\n#[test]\nfn more() {}\n", Test},
		{"src/lib.rs", "pub fn last() {}", "pub fn least() {}", Code},
		{"src/lib.rs", "#[test] {", "#[test] [", Code},
		{"src/new.rs", "", rust, Code},
	} {
		file := workspace.File{Path: c.path, Text: project[c.path]}
		for _, s := range linediff.Diff(file.Text, strings.Replace(file.Text, c.old, c.new, 1)) {
			file.Hunks = append(file.Hunks, workspace.Hunk{Start: s.Start, End: s.End, NewText: s.Text})
		}
		if got := Sort(file, project, "make test"); !slices.Equal(got, []Kind{c.want}) {
			t.Errorf("%s, %q to %q: got %v, want %v", c.path, c.old, c.new, got, c.want)
		}
	}
}

var declarations = []struct{ path, text, want string }{
	{"src/lib.rs", rust, "tests.adds 8-9, tests.later 11-13 skipped"},
	{"a_test.go", "package a\nfunc TestMain(m *M) {}\nfunc TestA(t *T) {\n// t.Skip()\n}\nfunc TestB(t *T) { t.Skip() }\nfunc Testify() {}\n",
		"TestA 3-5, TestB 6-6 skipped"},
	{"a.go", "package a\nfunc TestA(t *T) {}\n", ""},
	{"test_a.py", "def test_a():\n    def test_inner(): pass\n@pytest.fixture\ndef test_db(): pass\n" +
		"@unittest.skip('x')\nclass T:\n    def test_b(self): pass\nclass U:\n    @pytest.mark.xfail\n    def test_c(self): pass\n",
		"test_a 1-2, T.test_b 7-7 skipped, U.test_c 9-10 skipped"},
	{"test_a.py", "pytestmark = pytest.mark.skip\ndef test_a(): pass\n", "test_a 2-2 skipped"},
	{"test_a.py", "def test_a(): pass\ndef test_a(): pass\nclass T:\n    def test_b(self): pass\nclass T: pass\n",
		"test_a 1-1 skipped, test_a 2-2, T.test_b 4-4 skipped"},
	{"SumTest.java", "class SumTest {\n@Test\nvoid adds() {}\n@Disabled @Test void later() {}\nvoid helper() {}\n}\n",
		"SumTest.adds 2-3, SumTest.later 4-4 skipped"},
	{"a.test.js", "describe('sum', () => {\n  it(\"it's (\", () => {\n    /x/.test('no')\n  })\n  test.each([[1]])('case %i', f)\n" +
		"  xit('later', f)\n})\n// test('gone', f)\ntest('option', { skip: true }, f)\n",
		"sum > it's ( 2-4, sum > case %i 5-5, sum > later 6-6 skipped, option 9-9 skipped"},
	{"a.test.ts", "it.only('one', f)\nit('other', f)\n", "one 1-1, other 2-2 skipped"},
}

func TestDeclared(t *testing.T) {
	for _, c := range declarations {
		var got []string
		for _, d := range Declared(c.path, c.text) {
			got = append(got, fmt.Sprintf("%s %d-%d%s", d.Name, d.StartLine, d.EndLine, map[bool]string{true: " skipped"}[d.Skipped]))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %s", c.path, got, c.want)
		}
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		file, name, path, declared string
		want                       bool
	}{
		{"example.com/shop/cart", "TestTotal/empty", "cart/cart_test.go", "TestTotal", true},
		{"example.com/shop/cart", "TestTotals", "cart/cart_test.go", "TestTotal", false},
		{"tests/test_a.py", "T::test_key[a - b]", "tests/test_a.py", "T.test_key", true},
		{"tests/test_b.py", "test_key", "tests/test_a.py", "test_key", false},
		{"test_u", "T.test_cases (i=1)", "unit/test_u.py", "T.test_cases", true},
		{"test_u", "U.test_cases", "unit/test_u.py", "T.test_cases", false},
		{"--lib", "price::tests::adds", "src/price.rs", "tests.adds", true},
		{"--test outer", "adds", "tests/other.rs", "adds", false},
		{"shop.SumTest", "cases(int)[2]", "src/test/java/shop/SumTest.java", "SumTest.cases", true},
		{"SumTest", "cases(int) > [2] 2", "src/test/java/shop/SumTest.java", "SumTest.cases", true},
		{"shop.OtherSumTest", "cases", "src/test/java/shop/SumTest.java", "SumTest.cases", false},
		{"a.test.js", "sum › case 2 of 3", "a.test.js", "sum > case %i of %i", true},
		{"", "sum of two adds", "test/a.js", "sum > of two > adds", true},
		{"", "sum > adds more", "test/a.js", "sum > adds", false},
	} {
		if got := Matches(report.Test{File: c.file, Name: c.name}, c.path, c.declared); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	unbuilt := report.Test{File: "example.com/shop/cart", Name: "example.com/shop/cart", NoLoad: true}
	if !Matches(unbuilt, "cart/a_test.go", "TestA") || Matches(unbuilt, "price/a_test.go", "TestA") {
		t.Error("a package that doesn't build should match its own tests, and only those")
	}
}

func FuzzDeclared(f *testing.F) {
	for _, c := range declarations {
		f.Add(c.path, c.text)
	}
	f.Fuzz(func(t *testing.T, path, text string) {
		for _, d := range Declared(path, text) {
			if d.StartLine < 1 || d.EndLine < d.StartLine || d.EndLine > strings.Count(text, "\n")+1 {
				t.Errorf("%+v lies outside the text", d)
			}
		}
		if onlyRustTestsDiffer("a.rs", text, text) {
			t.Error("a text differs from itself")
		}
	})
}
