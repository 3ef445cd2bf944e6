package toolchain

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/policy"
)

// language ties source files to the projects that hold them, and to the programs that test them.
type language struct {
	extensions, markers, programs []string
	tests                         func(project) []string
}

var languages = []language{
	{[]string{".go"}, goMarkers, []string{"go"}, goTests},
	{[]string{".rs"}, []string{"Cargo.toml"}, []string{"cargo"}, cargoTests},
	{[]string{".py"}, pythonMarkers, []string{"pytest", "unittest"}, pythonTests},
	{
		strings.Fields(".js .jsx .mjs .cjs .ts .tsx .vue .svelte"), []string{"package.json"},
		strings.Fields("node jest vitest mocha tsc eslint"), nodeTests,
	},
	{[]string{".java", ".kt"}, []string{"pom.xml"}, strings.Fields("mvn mvnw gradle gradlew"), mavenTests},
}

// Uncovered finds a file that belongs to a project which a check surely doesn't test, such as the web client of a Go
// server. It gives that file, and the line that does test it, or two empty strings.
func Uncovered(files Files, check string, names []string) (name, line string) {
	steps := slices.DeleteFunc(Expand(files, check, ".").Steps, func(s policy.Step) bool { return s.Incidental })
	if len(steps) == 0 || slices.ContainsFunc(steps, isUnknown) {
		return "", "" // an unknown program may test anything
	}
	seen := map[string]bool{}
	for _, name := range names {
		kind := path.Dir(name) + path.Ext(name)
		i := slices.IndexFunc(languages, func(l language) bool { return slices.Contains(l.extensions, path.Ext(name)) })
		if i < 0 || seen[kind] {
			continue
		}
		seen[kind] = true
		dir, found := languages[i].projectOf(files, name)
		covers := func(step policy.Step) bool { return languages[i].covers(files, step, dir) }
		if !found || slices.ContainsFunc(steps, covers) {
			continue
		}
		if lines := languages[i].tests(project{Files: Below(files, dir)}); len(lines) > 0 {
			return name, strings.TrimPrefix("cd "+policy.Quote(dir)+" && "+lines[0], "cd . && ")
		}
	}
	return "", ""
}

func isUnknown(step policy.Step) bool {
	return !slices.ContainsFunc(languages, func(l language) bool { return slices.Contains(l.programs, step.Program) })
}

// projectOf is the folder of the nearest project around a file, unless that is an example, a fixture or the like.
func (l language) projectOf(files Files, name string) (dir string, found bool) {
	for dir = path.Dir(name); !slices.ContainsFunc(l.markers, Below(files, dir).Exists); dir = path.Dir(dir) {
		if dir == "." {
			return "", false
		}
	}
	return dir, dir == "." || !slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return notProjects().MatchString(part + "/")
	})
}

// covers reports whether a step may test the project in dir. Only go stops at the edge of another project.
func (l language) covers(files Files, step policy.Step, dir string) bool {
	if !slices.Contains(l.programs, step.Program) {
		return false
	}
	if step.Program != "go" || step.Looped || slices.Contains(step.Args, "-C") || files.Exists("go.work") {
		return true
	}
	own, _ := l.projectOf(files, path.Join(step.Dir, "go.mod"))
	return own == dir
}
