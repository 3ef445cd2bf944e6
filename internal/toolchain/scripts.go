package toolchain

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/policy"
	"tenon/workspace"
)

// ScriptCommand is the line that runs a package.json script or a make target.
// The error, of kind NotFound, lists the ones that exist.
func ScriptCommand(files Files, name string) (string, error) {
	manifest, manifestErr := readManifest(files)
	if _, ok := manifest.Scripts[name]; ok && !strings.HasPrefix(name, "-") {
		return policy.Quote(packageManager(files, manifest), "run", name), nil
	}
	targets := makeTargets(files)
	if slices.Contains(targets, name) {
		return policy.Quote("make", name), nil
	}
	if manifestErr != nil {
		return "", workspace.Errorf(workspace.InvalidArgument, "The script %q can't be looked up, since package.json is not valid: %v.", name, manifestErr)
	}
	known := append(slices.Sorted(maps.Keys(manifest.Scripts)), targets...)
	if len(known) == 0 {
		return "", workspace.Errorf(workspace.NotFound, "There is no script %q: the project has no package.json script and no make target.", name)
	}
	return "", workspace.Errorf(workspace.NotFound, "There is no package.json script or make target %q. There are: %.500s.", name, strings.Join(known, ", "))
}

// manifest is a package.json.
type manifest struct {
	PackageManager string
	Scripts        map[string]any
}

func readManifest(files Files) (m manifest, err error) {
	if text, ok := files.Text("package.json"); ok {
		err = json.Unmarshal([]byte(text), &m)
	}
	return m, err
}

var lockFiles = [][2]string{{"pnpm-lock.yaml", "pnpm"}, {"pnpm-workspace.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}}

func packageManager(files Files, m manifest) string {
	declared, _, _ := strings.Cut(m.PackageManager, "@")
	if slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, declared) {
		return declared
	}
	for _, lock := range lockFiles {
		if files.Exists(lock[0]) {
			return lock[1]
		}
	}
	// In one package of a workspace the lock file lies above the root, and only the dependencies tell.
	if text, _ := files.Text("package.json"); strings.Contains(text, `"workspace:`) {
		return "pnpm"
	}
	return "npm"
}

func nodeTest(files Files) string {
	m, _ := readManifest(files) // a broken manifest names no test
	script, _ := m.Scripts["test"].(string)
	if script == "" || strings.Contains(script, "no test specified") {
		return ""
	}
	if manager := packageManager(files, m); manager != "bun" {
		return manager + " test"
	}
	return "bun run test" // `bun test` is bun's own runner
}

func nodeOffer(files Files) []string {
	m, _ := readManifest(files) // a broken manifest still has the usual commands
	actions := []string{"test", "run test", "run build"}
	for _, script := range []string{"lint", "typecheck", "check"} {
		if m.Scripts[script] != nil {
			actions = append(actions, "run "+script)
		}
	}
	return under(packageManager(files, m), actions...)(files)
}

// makefiles are in the order in which make looks for them.
var makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

var (
	makeRule    = regexp.MustCompile(`(?m)^ *([^\s:=#][^:=#\n]*?)[ \t]*::?(?:$|[^:=])`)
	makeInclude = regexp.MustCompile(`(?m)^-?include +([\w./-]+) *$`)
	plainTarget = regexp.MustCompile(`^\w[\w./-]*$`)
)

// makeTargets reads the rules' names from the Makefile and the files that it includes by name.
// Asking make would run the Makefile's $(shell …) calls.
func makeTargets(files Files) []string {
	i := slices.IndexFunc(makefiles, files.Exists)
	if i < 0 {
		return nil
	}
	text, _ := files.Text(makefiles[i])
	for _, include := range makeInclude.FindAllStringSubmatch(text, 20) {
		included, _ := files.Text(include[1])
		text += "\n" + included
	}
	var targets []string
	for line := range strings.Lines(text) {
		if rule := makeRule.FindStringSubmatch(line); rule != nil && !strings.Contains(rule[1], "$(") {
			targets = append(targets, slices.DeleteFunc(strings.Fields(rule[1]), func(t string) bool { return !plainTarget.MatchString(t) })...)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func makeTest(files Files) string {
	targets := makeTargets(files)
	if slices.Contains(targets, "test") {
		return "make test"
	}
	// Beside another toolchain, `check` usually lints. Alone, it is the GNU name for the tests.
	if slices.Contains(targets, "check") && !slices.ContainsFunc([]string{"go.mod", "Cargo.toml", "package.json", "pyproject.toml"}, files.Exists) {
		return "make check"
	}
	return ""
}
