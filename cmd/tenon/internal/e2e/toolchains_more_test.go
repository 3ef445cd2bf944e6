//go:build toolchains

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"tenon/cmd/tenon/internal/harness"
)

// A package outside src/ gets an import hook in place of a .pth line.
func TestToolchainPythonWithAnEditableFinder(t *testing.T) { provePython(t, "lib") }

func TestToolchainPnpmWorkspaceOpenedAtOnePackage(t *testing.T) {
	p := toolchainProject(t, harness.Files{
		".gitignore":                "node_modules/\n",
		"package.json":              `{"private": true}`,
		"pnpm-workspace.yaml":       "packages:\n  - packages/*\n",
		"packages/lib/package.json": `{"name": "lib", "version": "1.0.0", "bin": {"two": "two.js"}}`,
		"packages/lib/index.js":     "exports.two = 2\n",
		"packages/lib/two.js":       "#!/usr/bin/env node\nconsole.log(require('.').two)\n",
		"packages/app/package.json": `{"name": "app", "scripts": {"test": "two && node test.js"}, "dependencies": {"lib": "workspace:*"}}`,
		"packages/app/sum.js":       "exports.sum = (a, b) => a - b\n",
		"packages/app/test.js":      "require('assert').equal(require('./sum').sum(require('lib').two, 1), 3, 'wrong sum')\n",
	})
	p.Run("pnpm", "install")
	p.Commit()
	top := p.Root
	p.Root = p.Path("packages/app")
	inBothShadows(t, p, top, func(run shadowRun) {
		run.prove(fix{"pnpm test", "sum.js", "a - b", "a + b", "wrong sum"})
		if text := run.OK(run.bash("echo 'exports.two = 4' > ../lib/index.js")).Text; !strings.Contains(text, "lib/index.js") {
			run.t.Errorf("the write above the root was not reported:\n%s", text)
		}
		run.expect("pnpm test", "failed", "wrong sum") // with that write it would pass
		run.wantPaths("NOTES")
	})
}

// serveRegistry publishes one package on loopback, and names that registry in the home folder's .npmrc.
func serveRegistry(t *testing.T, p *harness.Project) {
	dir := filepath.Join(p.Scratch, "adder")
	p.Write(harness.Files{
		dir + "/package.json": `{"name": "adder", "version": "1.0.0"}`,
		dir + "/index.js":     "module.exports = (a, b) => a + b\n",
	})
	p.Run("npm", "pack", dir, "--pack-destination", dir)
	mux := http.NewServeMux()
	registry := httptest.NewServer(mux)
	t.Cleanup(registry.Close)
	mux.Handle("/adder-1.0.0.tgz", http.FileServer(http.Dir(dir)))
	mux.HandleFunc("/adder", func(w http.ResponseWriter, _ *http.Request) {
		release := harness.Object{"name": "adder", "version": "1.0.0", "dist": harness.Object{"tarball": registry.URL + "/adder-1.0.0.tgz"}}
		_ = json.NewEncoder(w).Encode(harness.Object{
			"name": "adder", "dist-tags": harness.Object{"latest": "1.0.0"}, "versions": harness.Object{"1.0.0": release}})
	})
	p.Write(harness.Files{p.Home + "/.npmrc": fmt.Sprintf("registry=%s\naudit=false\nfund=false\nupdate-notifier=false\n", registry.URL)})
}

func npmProject(t *testing.T) *harness.Project {
	p := toolchainProject(t, harness.Files{
		"package.json": "{\n  \"name\": \"app\",\n  \"scripts\": {\n    \"test\": \"node test.js\"\n  }\n}\n",
		"sum.js":       "module.exports = (a, b) => a - b\n",
		"test.js":      "require('assert').equal(require('./sum')(2, 1), 3, 'wrong sum')\n",
	})
	serveRegistry(t, p)
	p.Commit()
	return p
}

func TestToolchainNpmGainsADependency(t *testing.T) {
	p := npmProject(t)
	inBothShadows(t, p, p.Root, func(run shadowRun) {
		run.OK(run.bashWith(harness.Object{"command": "npm install adder", "network": true}))
		run.wantPaths("NOTES", "package-lock.json", "package.json")
		run.prove(fix{"npm test", "sum.js", "(a, b) => a - b", "require('adder')", "wrong sum"})
	})
}

func TestToolchainApplyNamesTheInstallUntilItHasRunLive(t *testing.T) {
	for _, shadow := range []string{"overlay", "copy"} {
		t.Run(shadow, func(t *testing.T) {
			p := npmProject(t)
			run := startShadow(t, p, shadow, nil)
			run.OK(run.bashWith(harness.Object{"command": "npm install adder", "network": true}))
			run.Decide(func(harness.Approval) string { return "deny" })
			if text := run.OK(run.Act("apply", run.changeset, nil)).Text; !strings.Contains(text, "npm install adder") {
				t.Fatalf("the apply does not name the install: %s", text)
			}
			run.Decide(func(harness.Approval) string { return "once" })
			run.OK(run.Tool("", "bash", harness.Object{"command": "npm install adder", "live": true}))
			run.Replace(run.changeset, "sum.js", "(a, b) => a - b", "require('adder')")
			if text := run.OK(run.Act("apply", run.changeset, nil)).Text; strings.Contains(text, "npm install") {
				t.Errorf("the apply names an install that has run: %s", text)
			}
			p.Run("npm", "test")
		})
	}
}

func TestToolchainCargo(t *testing.T) {
	p := toolchainProject(t, harness.Files{
		".gitignore": "/target\n",
		"Cargo.toml": "[package]\nname = \"sum\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[dependencies]\nitoa = \"1\"\n",
		"want.txt":   "3",
		"src/lib.rs": "pub fn sum(a: i32, b: i32) -> i32 { a - b }\n#[test]\nfn adds() {\n" +
			"    let want = std::fs::read_to_string(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/want.txt\")).unwrap();\n" +
			"    assert_eq!(itoa::Buffer::new().format(sum(2, 1)), want, \"wrong sum\");\n}\n",
	})
	useRealHome(p)
	p.Run("cargo", "test", "--no-run")
	p.Commit()
	inBothShadows(t, p, p.Root, func(run shadowRun) {
		if text := run.expect("cargo test", "failed", "wrong sum").Text; strings.Contains(text, "Compiling itoa") {
			run.t.Errorf("the dependency was built again:\n%s", text)
		}
		run.prove(fix{"cargo test", "want.txt", "3", "1", "wrong sum"})
		run.prove(fix{"cargo test", "src/lib.rs", "a - b", "a + b", "wrong sum"})
		if text := run.bash("cargo test").Text; strings.Contains(text, "Compiling") {
			run.t.Errorf("nothing changed, yet something was built:\n%s", text)
		}
		run.wantPaths("NOTES")
	})
}

func TestToolchainCMake(t *testing.T) {
	p := toolchainProject(t, harness.Files{
		".gitignore":     "build/\n",
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(sum C)\nenable_testing()\nadd_executable(sum main.c)\nadd_test(sum sum)\n",
		"sum.h":          "#define SUM(a, b) (a - b)\n",
		"main.c":         "#include <stdio.h>\n#include \"sum.h\"\nint main(void) { return SUM(2, 1) != 3 && puts(\"wrong sum\"); }\n",
	})
	p.Run("cmake", "-B", "build")
	p.Run("cmake", "--build", "build")
	p.Commit()
	inBothShadows(t, p, p.Root, func(run shadowRun) {
		run.prove(fix{"cmake --build build && ctest --test-dir build --output-on-failure", "sum.h", "a - b", "a + b", "wrong sum"})
		run.wantPaths("NOTES")
	})
}

func TestToolchainMaven(t *testing.T) {
	p := toolchainProject(t, harness.Files{
		".gitignore": "target/\n",
		"pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>sum</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
</project>`,
		"src/main/java/Sum.java": "public class Sum { static int sum(int a, int b) { return a - b; } }\n",
		"src/test/java/SumTest.java": "public class SumTest { @org.junit.Test public void adds() throws Exception {\n" +
			"  java.io.File.createTempFile(\"sum\", null).delete();\n  org.junit.Assert.assertEquals(\"wrong sum\", 3, Sum.sum(2, 1)); } }\n",
	})
	useRealHome(p)
	p.Run("mvn", "-B", "-q", "test", "-Dmaven.test.failure.ignore")
	p.Commit()
	inBothShadows(t, p, p.Root, func(run shadowRun) {
		run.prove(fix{"mvn -B test", "src/main/java/Sum.java", "a - b", "a + b", "wrong sum"})
		run.expect("mvn -B test", "failed", "Nothing to compile")
		run.wantPaths("NOTES")
	})
}
