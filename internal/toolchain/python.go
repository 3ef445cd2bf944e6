package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	pythonMarkers = []string{"pyproject.toml", "requirements.txt", "requirements-dev.txt", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "Pipfile"}
	pythonLocks   = [][2]string{{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"Pipfile", "pipenv"}}
	testFileName  = regexp.MustCompile(`^(test_.*|.*_test|tests)\.py$`)
	pytestStyle   = regexp.MustCompile(`(?m)^(async )?def test|\bpytest\b`)
)

// python is the project's own interpreter.
func python(files Files) string {
	for _, environment := range []string{".venv", "venv", "env"} {
		if interpreter := environment + "/bin/python"; files.Exists(interpreter) {
			return interpreter
		}
	}
	for _, lock := range pythonLocks {
		if files.Exists(lock[0]) {
			return lock[1] + " run python"
		}
	}
	return "python3"
}

func pythonTest(files Files) string {
	testFile := findTestFile(files)
	namesPytest := files.Exists("conftest.py") || files.Exists("pytest.ini") || slices.ContainsFunc(pythonMarkers, func(name string) bool {
		text, _ := files.Text(name)
		return strings.Contains(text, "pytest")
	})
	switch {
	case !namesPytest && files.Exists("manage.py"):
		return python(files) + " manage.py test"
	case !namesPytest && testFile == "":
		return ""
	case namesPytest || !isUnittest(files, testFile):
		return python(files) + " -m pytest"
	}
	// A project that needs only the standard library may not have pytest.
	if dir := path.Dir(testFile); (dir == "tests" || dir == "test") && !files.Exists(dir+"/__init__.py") {
		return python(files) + " -m unittest discover -s " + dir
	}
	return python(files) + " -m unittest discover"
}

func isUnittest(files Files, testFile string) bool {
	text, _ := files.Text(testFile)
	return strings.HasPrefix(path.Base(testFile), "test") && strings.Contains(text, "TestCase") && !pytestStyle.MatchString(text)
}

// findTestFile looks at the root and two levels into the usual folders.
func findTestFile(files Files) string {
	for dirs := []string{".", "tests", "test"}; len(dirs) > 0; dirs = dirs[1:] {
		for _, name := range files.Names(dirs[0]) {
			if testFileName.MatchString(name) {
				return path.Join(dirs[0], name)
			}
			if strings.HasSuffix(name, "/") && strings.HasPrefix(dirs[0], "test") && !strings.Contains(dirs[0], "/") {
				dirs = append(dirs, path.Join(dirs[0], name))
			}
		}
	}
	return ""
}

func pythonOffer(files Files) []string {
	commands := []string{"pytest"}
	interpreters := []string{"python", "python3"}
	if own := python(files); own != "python3" {
		commands, interpreters = append(commands, strings.TrimSuffix(own, "python")+"pytest"), append(interpreters, own)
	}
	for _, interpreter := range interpreters {
		commands = append(commands, interpreter+" -m pytest", interpreter+" -m unittest")
	}
	return commands
}
