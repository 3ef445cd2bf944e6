package toolchain

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
	"tenon/internal/toolchain/libraries"
)

// maxTestFiles bounds the files that are read to tell which runner they are written for.
const maxTestFiles = 100

var (
	pythonMarkers = []string{
		"pyproject.toml", "requirements.txt", "requirements-dev.txt", "setup.py", "setup.cfg", "tox.ini", "pytest.ini",
		"Pipfile", "manage.py",
	}
	pythonLocks  = [][2]string{{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"Pipfile", "pipenv"}}
	testFileName = lazy.Regexp(`^(test_.*|.*_test|tests?)\.py$`)
	pytestStyle  = lazy.Regexp(`(?m)^(async )?def test|^class Test\w*(\(\w?\)|\(object\))?:|^\s*(import|from) pytest\b`)
	editable     = lazy.Regexp(`\.(pth|egg-link)$`)
)

// virtualenv is the folder of the project's own environment, or "".
func (p project) virtualenv() string {
	for _, dir := range []string{".venv", "venv", "env"} {
		if p.Exists(dir + "/bin/python") {
			return dir
		}
	}
	return ""
}

// python is the project's own interpreter.
func (p project) python() string {
	if dir := p.virtualenv(); dir != "" {
		return dir + "/bin/python"
	}
	for _, lock := range pythonLocks {
		if p.Exists(lock[0]) && p.has(lock[1]) {
			return lock[1] + " run python"
		}
	}
	if !p.has("python3") && p.has("python") {
		return "python"
	}
	return "python3"
}

// packages lists what is installed in the project's own environment.
func (p project) packages() (names []string) {
	if dir := p.virtualenv(); dir != "" {
		for _, version := range p.Names(dir + "/lib") {
			names = append(names, p.Names(path.Join(dir, "lib", version, "site-packages"))...)
		}
	}
	return names
}

// hasPytest reports whether the project's interpreter seems able to import pytest.
func (p project) hasPytest() bool {
	switch dir := p.virtualenv(); {
	case p.env == nil || dir == "" && strings.Contains(p.python(), " run "):
		return true
	case dir != "":
		settings, _ := p.Text(dir + "/pyvenv.cfg")
		return p.Exists(dir+"/bin/pytest") ||
			strings.Contains(settings, "include-system-site-packages = true") &&
				libraries.HasPythonPackage(p.getenv, "pytest")
	}
	return libraries.HasPythonPackage(p.getenv, "pytest")
}

func (p project) mentions(word string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		text, _ := p.Text(name)
		return strings.Contains(text, word)
	})
}

func pythonTests(p project) []string {
	testFiles := findTestFiles(p)
	namesPytest := p.Exists("conftest.py") || p.Exists("pytest.ini") || p.mentions("pytest", pythonMarkers...)
	switch {
	case !namesPytest && p.Exists("manage.py"):
		return []string{p.python() + " manage.py test"}
	case !namesPytest && len(testFiles) == 0:
		return nil
	}
	options := p.pytestOptions(testFiles)
	lines := []string{p.python() + " -m pytest" + options}
	if p.python() == "python3" {
		lines = append(lines, "pytest"+options) // it may have an interpreter of its own
	}
	// A project that needs only the standard library may not have pytest.
	if unittest := p.unittest(testFiles); unittest != "" && (!namesPytest || !p.hasPytest()) {
		return slices.Insert(lines, 0, unittest)
	}
	return lines
}

func (p project) pytestOptions(testFiles []string) (options string) {
	if p.needsSourcePath() && !p.mentions("pythonpath", pythonMarkers...) {
		options = " --override-ini=pythonpath=src"
	}
	// pytest doesn't look in test.py or tests.py unless it is told to.
	isFound := func(name string) bool { return strings.Contains(path.Base(name), "_") }
	if len(testFiles) > 0 && !slices.ContainsFunc(testFiles, isFound) && !p.mentions("python_files", pythonMarkers...) {
		options += " " + policy.Quote(testFiles...)
	}
	return options
}

// needsSourcePath reports whether the code is in src, from where the interpreter wouldn't import it. The tests would
// then fail, or worse, pass on a release of the project that is installed.
func (p project) needsSourcePath() bool {
	isEditable := func(name string) bool {
		return editable().MatchString(name) && name != "distutils-precedence.pth" && name != "_virtualenv.pth"
	}
	if p.Exists("src/__init__.py") || strings.Contains(p.python(), " run ") ||
		slices.ContainsFunc(p.packages(), isEditable) {
		return false
	}
	return slices.ContainsFunc(p.Names("src"), func(name string) bool {
		return strings.HasSuffix(name, ".py") || strings.HasSuffix(name, "/") && p.Exists("src/"+name+"__init__.py")
	})
}

// unittest is the line with which the standard library's runner finds all of the files, or "" if there is none.
func (p project) unittest(testFiles []string) string {
	starts := map[string]bool{}
	hasCases := false
	for _, name := range testFiles {
		text, _ := p.Text(name)
		if !strings.HasPrefix(path.Base(name), "test") || pytestStyle().MatchString(text) {
			return ""
		}
		hasCases = hasCases || strings.Contains(text, "TestCase")
		// Discovery only goes down into packages.
		dir := path.Dir(name)
		for dir != "." && p.Exists(dir+"/__init__.py") {
			dir = path.Dir(dir)
		}
		starts[dir] = true
	}
	if !hasCases || len(starts) != 1 {
		return ""
	}
	line := p.python() + " -m unittest discover"
	for start := range starts {
		if start != "." {
			line += " -s " + policy.Quote(start)
		}
		if start != "src" && p.needsSourcePath() {
			line = "PYTHONPATH=src " + line
		}
	}
	return line
}

// findTestFiles looks everywhere, since tests may be inside the package.
func findTestFiles(files Files) (found []string) {
	walk(files, 5, func(dir string, names []string) bool {
		for _, name := range names {
			if !testFileName().MatchString(name) || len(found) == maxTestFiles {
				continue
			}
			// Such a name is also given to a package's helpers for testing.
			text, _ := files.Text(path.Join(dir, name))
			if strings.Contains(name, "_") || strings.Contains(text, "def test") {
				found = append(found, path.Join(dir, name))
			}
		}
		return len(found) < maxTestFiles
	})
	return found
}

func pythonOffer(files Files) []string {
	commands := []string{"pytest"}
	interpreters := []string{"python", "python3"}
	if own := (project{Files: files}).python(); own != "python3" {
		commands, interpreters = append(commands, strings.TrimSuffix(own, "python")+"pytest"), append(interpreters, own)
	}
	for _, interpreter := range interpreters {
		commands = append(commands, interpreter+" -m pytest", interpreter+" -m unittest")
	}
	return commands
}
