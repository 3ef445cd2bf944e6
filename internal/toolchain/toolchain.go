// Package toolchain reads what a project's files say about how it is built and tested.
package toolchain

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

// toolchain is one way to build a project.
type toolchain struct {
	// Any of the markers at the root shows that the project uses it.
	markers []string
	// tests gives the lines that would run the tests, the best first. offer gives the usual build and test commands.
	tests func(project) []string
	offer func(Files) []string
	// version is the command that says which one is installed, if a quick one does.
	version string
}

// toolchains are in order of preference. A Makefile's test target is the project's own word, so it comes first.
var toolchains = []toolchain{
	{makefiles, makeTests, under("make", "", "all", "build", "test", "tests", "check"), "make --version"},
	{goMarkers, goTests, under("go", "build", "test", "vet"), "go version"},
	{[]string{"Cargo.toml"}, cargoTests, under("cargo", "build", "check", "test", "clippy"), "rustc --version"},
	{[]string{"package.json"}, nodeTests, nodeOffer, "node --version"},
	{pythonMarkers, pythonTests, pythonOffer, "python3 --version"},
	{[]string{"pom.xml"}, mavenTests, mavenOffer, ""},
	{gradleMarkers, gradleTests, func(Files) []string { return nil }, ""},
}

var (
	goMarkers     = []string{"go.mod", "go.work"}
	gradleMarkers = []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}
)

func used(files Files) []toolchain {
	names := files.Names(".")
	return slices.DeleteFunc(slices.Clone(toolchains), func(t toolchain) bool {
		return !slices.ContainsFunc(t.markers, func(marker string) bool { return slices.Contains(names, marker) })
	})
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

var goUse = lazy.Regexp(`(?m)^(?:use)?\s+(\.(?:/[\w./-]*)?)\s*(?://.*)?$`)

// goTests names each module of a workspace, since ./... stays within one.
func goTests(p project) []string {
	work, _ := p.Text("go.work")
	line := "go test"
	for _, use := range goUse().FindAllStringSubmatch(work, -1) {
		line += " " + strings.TrimSuffix(use[1], "/") + "/..."
	}
	if line == "go test" {
		line += " ./..."
	}
	return []string{line}
}

func cargoTests(p project) []string {
	if manifest, _ := p.Text("Cargo.toml"); strings.Contains(manifest, "[workspace]") {
		return []string{"cargo test --workspace"}
	}
	return []string{"cargo test"}
}

// wrapped prefers the script with which a project pins its build tool. That script downloads the tool into store, so
// until it has, one that is installed is the better choice.
func (p project) wrapped(wrapper, store, program, arguments string) []string {
	pinned, installed := "./"+wrapper+" "+arguments, program+" "+arguments
	switch {
	case !p.Exists(wrapper):
		return []string{installed}
	case p.env == nil || isOnDisk(store):
		return []string{pinned, installed}
	}
	return []string{installed, pinned}
}

func mavenTests(p project) []string {
	home := cmp.Or(p.getenv("MAVEN_USER_HOME"), p.getenv("HOME")+"/.m2")
	return p.wrapped("mvnw", home+"/wrapper/dists", "mvn", "-B test")
}

func mavenOffer(files Files) []string {
	actions := []string{"clean", "compile", "test", "package", "verify"}
	if files.Exists("mvnw") {
		return append(under("./mvnw", actions...)(files), under("mvn", actions...)(files)...)
	}
	return under("mvn", actions...)(files)
}

func gradleTests(p project) []string {
	home := cmp.Or(p.getenv("GRADLE_USER_HOME"), p.getenv("HOME")+"/.gradle")
	return p.wrapped("gradlew", home+"/wrapper/dists", "gradle", "test")
}
