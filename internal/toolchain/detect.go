package toolchain

import (
	"os"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
	"tenon/internal/runner"
)

// maxSubprojects bounds the projects that one line tests in turn, and maxFolders those that are searched for them.
const maxSubprojects, maxFolders = 20, 300

// TestCommand is the line that the project's files name for its tests, whether or not it can run here, or "".
func TestCommand(files Files) string {
	return Detect(files, nil)
}

// Detect is the line that runs the project's tests with the programs of env, or "" if there is none. With a nil env,
// every program is taken to be installed. It runs nothing.
func Detect(files Files, env []string) string {
	p := project{files, env}
	lines := p.candidates()
	if len(lines) == 0 {
		// Python's tests need no manifest, but those further down may be another project's.
		atTop := func(name string) bool { return !strings.Contains(name, "/") || strings.HasPrefix(name, "test") }
		if line := p.subprojects(); line != "" && !slices.ContainsFunc(findTestFiles(p), atTop) {
			return line
		}
		lines = pythonTests(p)
	}
	return p.choose(lines)
}

// detectedWord matches a word that every line of Detect's has.
var detectedWord = lazy.Regexp(`(^|\s)(tests?|test:unit|check|pytest|unittest)($|[\s;&|)])`)

// MayRunDetected reports whether a line can hold one that Detect gives. Detecting can list hundreds of folders, which
// is too slow to do for every command.
func MayRunDetected(line string) bool {
	return detectedWord().MatchString(line)
}

// project is a project's files on a machine.
type project struct {
	Files
	env []string
}

func (p project) candidates() (lines []string) {
	for _, t := range used(p) {
		lines = append(lines, t.tests(p)...)
	}
	return lines
}

// choose takes the first line whose programs are all installed. Failing that, it takes one that has the first and
// the last of them, since a script may well manage without one that it mentions.
func (p project) choose(lines []string) string {
	for _, strict := range []bool{true, false} {
		for _, line := range lines {
			if p.canRun(line, strict) {
				return line
			}
		}
	}
	return ""
}

var plainProgram = lazy.Regexp(`^[a-zA-Z][\w.+-]*$`)

func (p project) canRun(line string, strict bool) bool {
	outer := policy.Parse(line).Steps()[0]
	if p.env == nil {
		return true
	}
	if !p.canStart(outer) {
		return false
	}
	steps := slices.DeleteFunc(Expand(p, line, ".").Steps, func(s policy.Step) bool { return s.Incidental })
	if !strict && len(steps) > 0 {
		steps = steps[len(steps)-1:]
	}
	return !slices.ContainsFunc(steps, func(step policy.Step) bool {
		// A package script's programs come with its dependencies, which can be installed.
		return (outer.Program == "make" && !p.Exists("package.json") || slices.Contains(managers, step.First)) &&
			!p.canStart(step)
	})
}

var (
	managers = []string{"pnpm", "yarn", "bun", "deno", "docker"}
	builtins = strings.Fields("test command eval exec read wait ulimit umask shift local trap")
)

func (p project) canStart(step policy.Step) bool {
	switch {
	case step.Program == "mvnw" || step.Program == "gradlew":
		return p.has("java") || p.getenv("JAVA_HOME") != ""
	case !plainProgram().MatchString(step.First) || slices.Contains(builtins, step.First):
		return true // a file of the project, which a build may make
	case step.Program == "pytest" && strings.HasPrefix(step.First, "python") && p.virtualenv() == "" && !p.hasPytest():
		return false
	}
	return p.has(step.First) || p.virtualenv() != "" && p.Exists(p.virtualenv()+"/bin/"+step.First)
}

func (p project) has(program string) bool {
	_, err := runner.LookPath(program, p.env)
	return p.env == nil || err == nil
}

func (p project) getenv(name string) string {
	return runner.Getenv(p.env, name)
}

func isOnDisk(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// notProjects matches folders whose manifests and tests aren't the project's own.
var notProjects = lazy.Regexp(`^([._].*|node_modules|vendor|third[_-]?party|external|venv|env|site-packages|` +
	`build|dist|target|out|docs?|examples?|samples?|templates?|fixtures|testdata|bench(mark)?s?)/$`)

// walk visits the project's own folders level by level, down to a depth. Visit says whether to go into one.
func walk(files Files, depth int, visit func(dir string, names []string) bool) {
	dirs := []string{"."}
	for i := 0; i < min(len(dirs), maxFolders); i++ {
		names := files.Names(dirs[i])
		if !visit(dirs[i], names) || i > 0 && strings.Count(dirs[i], "/")+1 >= depth {
			continue
		}
		for _, name := range names {
			if strings.HasSuffix(name, "/") && !notProjects().MatchString(name) {
				dirs = append(dirs, path.Join(dirs[i], name))
			}
		}
	}
}

// subprojects is a line that tests each project of a repository in turn. It is "" unless all of them can run here,
// since a pass would otherwise say nothing of a change to the rest.
func (p project) subprojects() string {
	var parts []string
	runnable := true
	walk(p, 2, func(dir string, _ []string) bool {
		if dir == "." {
			return true
		}
		if named := (project{Files: Below(p.Files, dir)}).candidates(); len(named) == 0 {
			return true
		}
		sub := project{Below(p.Files, dir), p.env}
		lines := sub.candidates()
		// The packages of a workspace are run by the manager that its root names.
		m, _ := readManifest(p) // a broken manifest names no manager
		if manager := packageManager(p, m); len(lines) > 0 && lines[0] == "npm test" && manager != "bun" {
			lines = slices.Insert(lines, 0, manager+" test")
		}
		line := sub.choose(lines)
		runnable = runnable && line != ""
		parts = append(parts, "(cd "+policy.Quote(dir)+" && "+line+")")
		return false
	})
	switch {
	case !runnable || len(parts) > maxSubprojects:
		return ""
	case len(parts) == 1:
		return parts[0][1 : len(parts[0])-1]
	}
	return strings.Join(parts, " && ")
}
