//go:build verdicts

package e2e

import "strings"

const (
	pytestStanding = "def test_standing():\n    assert 1 == 2\n"
	rustStanding   = "#[test]\nfn standing() {\n    assert_eq!(1, 2);\n}\n"
	goStanding     = "\n\nimport \"testing\"\n\nfunc TestStanding(t *testing.T) { t.Error(\"always\") }\n"
)

// publishedProjects have small suites, and differ in their runner and layout. Each standing failure is named so that
// it runs before the test that breaks, where a runner that stops early would hide the second.
var publishedProjects = []published{
	{
		name: "cobra",
		// One test expects a read-only file to refuse a write, and so fails for root.
		fetch: "go_module github.com/spf13/cobra@v1.9.1; sed -i.old s/TestFailGenFish/testFailGenFish/ fish_completions_test.go; rm *.old",
		check: "make test", narrow: "go test -run TestExactArgs .",
		source: "args.go", old: "cmd.CommandPath())\n\t}\n\treturn nil\n}\n\n// OnlyValidArgs",
		harmless: "cmd.CommandPath())\n\t}\n\treturn nil // there are none\n}\n\n// OnlyValidArgs",
		breaking: "cmd.CommandPath()+\"!\")\n\t}\n\treturn nil\n}\n\n// OnlyValidArgs", breaks: "TestNoArgs",
		standingPath: "a_test.go", standing: "package cobra" + strings.Replace(goStanding, "t.Error", "panic", 1),
	},
	{
		name: "uuid", fetch: "go_module github.com/google/uuid@v1.6.0",
		check: "go test ./...", narrow: "go test -run TestMD5 .",
		source: "uuid.go", old: `length: %d", err.len)`, harmless: `length: %v", err.len)`,
		breaking: `length: %d", err.len+1)`, breaks: "TestWrongLength",
		standingPath: "a_test.go", standing: "package uuid" + goStanding,
	},
	{
		name: "go-humanize", fetch: "go_module github.com/dustin/go-humanize@v1.0.1",
		check: "go test ./...", narrow: "go test -run Plural ./english",
		source: "ordinals.go", old: "x%100 != 12", harmless: "12 != x%100", breaking: "x%100 != 22", breaks: "TestOrdinals",
		standingPath: "english/a_test.go", standing: "package english" + goStanding,
	},
	{
		name: "click", fetch: "sdist click==8.1.8 pytest==8.3.4; .venv/bin/pip install -q -e .",
		check: ".venv/bin/python -m pytest", narrow: "pytest -q tests/test_basic.py",
		source: "src/click/utils.py", old: `" ".join(words[:i]) + "..."`, harmless: `" ".join(words[:i]) + "." * 3`,
		breaking: `" ".join(words[:i]) + ".."`, breaks: "shorthelp",
		standingPath: "tests/test_aaa.py", standing: pytestStanding,
	},
	{
		name: "tomlkit", fetch: "sdist tomlkit==0.13.2 pytest==8.3.4 pyyaml==6.0.2",
		check: ".venv/bin/python -m pytest", narrow: "python -m pytest -q tests/test_write.py -k nested_arrays",
		source: "tomlkit/_utils.py", old: "    res = []\n", harmless: "    res = list()\n", breaking: "    res = ['x']\n", breaks: "test_",
		standingPath: "tests/test_a_standing.py", standing: "import not_installed\n", // a collection error
	},
	{
		name: "toolz", fetch: "sdist toolz==0.12.1 pytest==8.3.4",
		check: ".venv/bin/python -m pytest", narrow: "python -m pytest -q toolz/tests/test_dicttoolz.py",
		source: "toolz/itertoolz.py", old: "    seq = iter(seq)\n    next(seq)\n", harmless: "    seq = iter(seq)\n    _ = next(seq)\n",
		breaking: "    seq = iter(seq)\n", breaks: "test_second",
		standingPath: "toolz/tests/test_aaa.py", standing: pytestStanding,
	},
	{
		name: "cachetools", fetch: "sdist cachetools==5.5.0",
		check:  "PYTHONPATH=src .venv/bin/python -m unittest discover",
		narrow: "PYTHONPATH=src python -m unittest tests.test_fifo",
		source: "src/cachetools/__init__.py", old: ".most_common(1)", harmless: ".most_common(n=1)",
		breaking: ".most_common()[-1:]", breaks: "test_lfu",
		standingPath: "tests/test_aaa.py",
		standing:     "import unittest\n\n\nclass T(unittest.TestCase):\n    def test_standing(self):\n        self.fail()\n",
	},
	{
		name: "commander",
		// Most of its hundred test files are left out, for their time: some also race a timer.
		fetch: "debian_source bookworm node-commander=9.4.1-1\n" +
			"find tests -name '*.test.*' ! -name 'args.*' ! -name 'help.s*' -delete\n" +
			"node_modules jest@28.1.3 ts-jest@28.0.8 typescript@4.7.4 tsd@0.22.0 @types/jest@28.1.8 @types/node@16.11.68",
		check: "npm test", narrow: "npx jest tests/args.literal",
		source: "lib/suggestSimilar.js", old: "const maxDistance = 3;", harmless: "const maxDistance = 1 + 2;",
		breaking: "const maxDistance = 0;", breaks: "suggest",
		standingPath: "tests/aaa.test.js", standing: "test('standing', () => expect(1).toBe(2));\n",
	},
	{
		name: "fastify-error", fetch: "npm_package @fastify/error@4.2.0; node_modules c8@10.1.3 tsd@0.32.0",
		check: "npm test", narrow: "node --test --test-name-pattern statusCode",
		source: "index.js", old: "[${this.code}]: ${this.message}`", harmless: "[${this.code}]: ` + this.message",
		breaking: "(${this.code}): ${this.message}`", breaks: "toString",
		standingPath: "test/aaa.test.js", standing: "require('node:test')('standing', () => { throw new Error('always') })\n",
	},
	{
		name: "json-schema-traverse", fetch: "npm_package json-schema-traverse@1.0.0; node_modules eslint@7.32.0 mocha@8.4.0 nyc@15.1.0",
		check: "npm test", narrow: "npx mocha spec -g pre-order",
		source: "index.js", old: "opts.allKeys && ", harmless: "Boolean(opts.allKeys) && ", breaking: "", breaks: "allKeys",
		standingPath: "spec/aaa.spec.js", standing: "'use strict';\n\nit('standing', function() {\n  throw new Error('always');\n});\n",
	},
	{
		name: "itoa", fetch: "crate itoa 1.0.11",
		check: "cargo test", narrow: "cargo test --test test u64",
		source: "src/udiv128.rs", old: "(quot, rem)\n", harmless: "(quot, rem + 0)\n", breaking: "(quot, rem / 2)\n", breaks: "128_max",
		standingPath: "tests/a.rs", standing: rustStanding,
	},
	{
		name: "strsim", fetch: "crate strsim 0.11.1",
		check: "cargo test", narrow: "cargo test --lib hamming",
		source: "src/lib.rs", old: "1.0 - (levenshtein(a, b) as f64) /", harmless: "1.0 - levenshtein(a, b) as f64 /",
		breaking: "2.0 - (levenshtein(a, b) as f64) /", breaks: "normalized_levenshtein",
		standingPath: "tests/a.rs", standing: rustStanding,
	},
	{
		name: "commons-cli", fetch: "maven_artifact commons-cli:commons-cli:1.5.0",
		check: "mvn -B test", narrow: "mvn -B test -Dtest=OptionTest",
		source: "src/main/java/org/apache/commons/cli/Util.java", old: "str.substring(2)", harmless: "str.substring(1 + 1)",
		breaking: "str.substring(1)", breaks: "testStripLeadingHyphens",
		standingPath: "src/test/java/org/apache/commons/cli/AStandingTest.java",
		standing: "// http://www.apache.org/licenses/LICENSE-2.0\npackage org.apache.commons.cli;\n\n" + // its build checks
			"public class AStandingTest {\n    @org.junit.Test\n    public void standing() { org.junit.Assert.fail(); }\n}\n",
	},
}
