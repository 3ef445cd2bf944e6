package toolchain

import (
	"encoding/json"
	"maps"
	"path"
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
	targets := readMakefile(files, ".", "").targets()
	if slices.Contains(targets, name) {
		return policy.Quote("make", name), nil
	}
	if manifestErr != nil {
		return "", workspace.Errorf(workspace.InvalidArgument,
			"The script %q can't be looked up, since package.json is not valid: %v.", name, manifestErr)
	}
	known := append(slices.Sorted(maps.Keys(manifest.Scripts)), targets...)
	if len(known) == 0 {
		return "", workspace.Errorf(workspace.NotFound,
			"There is no script %q: the project has no package.json script and no make target.", name)
	}
	return "", workspace.Errorf(workspace.NotFound,
		"There is no package.json script or make target %q. There are: %.500s.", name, strings.Join(known, ", "))
}

// manifest is a package.json.
type manifest struct {
	PackageManager string
	Scripts        map[string]any
	Workspaces     any
}

func readManifest(files Files) (m manifest, err error) {
	if text, ok := files.Text("package.json"); ok {
		err = json.Unmarshal([]byte(text), &m)
	}
	return m, err
}

// workspacesOf lists the folders of a package's workspaces. It is nil unless each is given by name, or as folder/*.
func workspacesOf(files Files) (dirs []string) {
	m, _ := readManifest(files) // a broken manifest has none
	patterns, _ := m.Workspaces.([]any)
	for _, item := range patterns {
		pattern, _ := item.(string)
		parent, isAll := strings.CutSuffix(pattern, "/*")
		switch {
		case parent == "" || strings.ContainsAny(parent, "*?[{!"):
			return nil
		case !isAll:
			dirs = append(dirs, path.Clean(parent))
		default:
			for _, name := range files.Names(parent) {
				dirs = append(dirs, path.Join(parent, name))
			}
		}
		if len(dirs) > maxFolders {
			return nil
		}
	}
	return dirs
}

var lockFiles = [][2]string{{"pnpm-lock.yaml", "pnpm"}, {"pnpm-workspace.yaml", "pnpm"}, {"yarn.lock", "yarn"},
	{"bun.lock", "bun"}, {"bun.lockb", "bun"}}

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

// nodeTests falls back on npm, which runs a script whichever manager installed its packages.
func nodeTests(p project) []string {
	m, _ := readManifest(p) // a broken manifest names no test
	for _, name := range []string{"test", "test:unit", "tests"} {
		script, _ := m.Scripts[name].(string)
		steps := policy.Parse(script).Steps()
		if !slices.ContainsFunc(steps, func(s policy.Step) bool { return !s.Incidental }) {
			continue // such as the one that `npm init` writes
		}
		var lines []string
		for _, manager := range slices.Compact([]string{packageManager(p, m), "npm"}) {
			if name == "test" && manager != "bun" { // `bun test` is bun's own runner
				lines = append(lines, manager+" test")
			} else {
				lines = append(lines, manager+" run "+name)
			}
		}
		if p.Exists(".pnp.cjs") { // there is no node_modules for npm to use
			return lines[:1]
		}
		return lines
	}
	return nil
}

func nodeOffer(files Files) []string {
	m, _ := readManifest(files) // a broken manifest still has the usual commands
	actions := []string{"test", "run test", "run build"}
	for _, script := range []string{"lint", "typecheck", "check", "test:unit", "tests"} {
		if m.Scripts[script] != nil {
			actions = append(actions, "run "+script)
		}
	}
	return under(packageManager(files, m), actions...)(files)
}
