// Package toolchain reads what a project's files say about how it is built and tested.
package toolchain

import (
	"slices"
	"strings"
)

// toolchain is one way to build a project.
type toolchain struct {
	// Any of the markers at the root shows that the project uses it.
	markers []string
	// test gives the line that runs the tests, or "". offer gives the usual build and test commands.
	test  func(Files) string
	offer func(Files) []string
	// version is the command that says which one is installed, if a quick one does.
	version string
}

// toolchains are in order of preference. A Makefile's test target is the project's own word, so it comes first.
var toolchains = []toolchain{
	{makefiles, makeTest, under("make", "", "all", "build", "test", "check"), "make --version"},
	{[]string{"go.mod", "go.work"}, goTest, under("go", "build", "test", "vet"), "go version"},
	{[]string{"Cargo.toml"}, cargoTest, under("cargo", "build", "check", "test", "clippy"), "rustc --version"},
	{[]string{"package.json"}, nodeTest, nodeOffer, "node --version"},
	{pythonMarkers, pythonTest, pythonOffer, "python3 --version"},
	{[]string{"pom.xml"}, mavenTest, mavenOffer, ""},
	{[]string{"build.gradle", "build.gradle.kts"}, gradleTest, func(Files) []string { return nil }, ""},
}

func used(files Files) []toolchain {
	names := files.Names(".")
	return slices.DeleteFunc(slices.Clone(toolchains), func(t toolchain) bool {
		return !slices.ContainsFunc(t.markers, func(marker string) bool { return slices.Contains(names, marker) })
	})
}

// TestCommand is the line that runs the project's tests, or "" if its files name none.
func TestCommand(files Files) string {
	for _, t := range used(files) {
		if command := t.test(files); command != "" {
			return command
		}
	}
	return pythonTest(files) // Python's tests need no manifest
}

// Offer lists the build and test commands of the project's toolchains, for policy.Rules.Toolchain.
func Offer(files Files) []string {
	var commands []string
	for _, t := range used(files) {
		commands = append(commands, t.offer(files)...)
	}
	return commands
}

func under(program string, actions ...string) func(Files) []string {
	return func(Files) []string {
		commands := make([]string, len(actions))
		for i, action := range actions {
			commands[i] = strings.TrimSpace(program + " " + action)
		}
		return commands
	}
}

func goTest(files Files) string {
	if files.Exists("go.mod") {
		return "go test ./..."
	}
	return "go test work"
}

func cargoTest(files Files) string {
	if manifest, _ := files.Text("Cargo.toml"); strings.Contains(manifest, "[workspace]") {
		return "cargo test --workspace"
	}
	return "cargo test"
}

// wrapperOr prefers the script with which a project pins its build tool.
func wrapperOr(files Files, wrapper, program string) string {
	if files.Exists(wrapper) {
		return "./" + wrapper
	}
	return program
}

func mavenTest(files Files) string {
	return wrapperOr(files, "mvnw", "mvn") + " -B test"
}

func mavenOffer(files Files) []string {
	return under(wrapperOr(files, "mvnw", "mvn"), "clean", "compile", "test", "package", "verify")(files)
}

func gradleTest(files Files) string {
	return wrapperOr(files, "gradlew", "gradle") + " test"
}
