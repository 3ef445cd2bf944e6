package libraries

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pythonDirs lists the packages of the project's environments, then those of the interpreter on PATH with its
// standard library.
func (m machine) pythonDirs() []string {
	return append(m.environmentDirs(), m.interpreterDirs("*")...)
}

func (m machine) environmentDirs() (dirs []string) {
	for _, environment := range m.projectEnvironments() {
		for _, dir := range matching(environment, "lib/python*/site-packages") {
			// The project may have made any part of that path a link, so judge where it really leads.
			if real, ok := m.outside(dir); ok && isSitePackages(real) {
				dirs = append(dirs, real)
			}
		}
	}
	return dirs
}

// interpreterDirs takes in those of pyenv's versions that match a pattern, since its script on PATH picks among them.
func (m machine) interpreterDirs(versions string) (dirs []string) {
	linked, real := m.prefixOf("python3")
	prefixes := []string{m.getenv("VIRTUAL_ENV"), m.getenv("CONDA_PREFIX"), linked, real, m.home(".local")}
	if real == "/usr" {
		prefixes = append(prefixes, "/usr/local")
	}
	for _, prefix := range append(prefixes, matching(real, "versions/"+versions)...) {
		if _, ok := m.outside(under(prefix, "lib")); ok {
			dirs = append(dirs, matching(prefix, "lib/python3*")...)
		}
	}
	return dirs
}

// pyenvVersion is a pattern for the version that pyenv picks, unless a project says otherwise.
func (m machine) pyenvVersion() string {
	_, real := m.prefixOf("python3")
	chosen, _ := os.ReadFile(under(real, "version")) // there is none without pyenv
	names := strings.Fields(cmp.Or(strings.ReplaceAll(m.getenv("PYENV_VERSION"), ":", " "), string(chosen), "*"))
	if len(names) == 0 {
		return "*"
	}
	return names[0] + "*"
}

// HasPythonPackage reports whether the python3 on PATH seems able to import a package.
func HasPythonPackage(getenv func(string) string, name string) bool {
	m := machine{getenv: getenv}
	// Behind a version manager's script there is no telling, except by the package's own program.
	if _, real := m.prefixOf("python3"); len(matching(real, "lib/python3*"))+len(matching(real, "versions")) == 0 {
		linked, _ := m.prefixOf(name)
		return real != "" && linked != ""
	}
	dirs := filepath.SplitList(getenv("PYTHONPATH"))
	for _, dir := range m.interpreterDirs("*") {
		dirs = append(dirs, matching(dir, "*-packages")...)
	}
	dirs = append(dirs, matching(getenv("PYTHONUSERBASE"), "lib/python3*/site-packages")...)
	return slices.ContainsFunc(dirs, func(dir string) bool { return len(matching(dir, name)) > 0 })
}

// projectEnvironments lists where virtual environments of this project may be.
func (m machine) projectEnvironments() []string {
	var environments []string
	for _, name := range []string{".venv", "venv", "env"} {
		environments = append(environments, filepath.Join(m.root, name))
	}
	// Poetry, Pipenv and virtualenvwrapper keep them in one place, named after the project.
	project := strings.ToLower(filepath.Base(m.root))
	for _, store := range []string{
		under(cmp.Or(m.getenv("XDG_CACHE_HOME"), m.home(".cache")), "pypoetry", "virtualenvs"),
		m.home("Library", "Caches", "pypoetry", "virtualenvs"),
		under(cmp.Or(m.getenv("XDG_DATA_HOME"), m.home(".local", "share")), "virtualenvs"),
		cmp.Or(m.getenv("WORKON_HOME"), m.home(".virtualenvs")),
	} {
		environments = append(environments, slices.DeleteFunc(matching(store, "*"), func(dir string) bool {
			return !strings.HasPrefix(strings.ToLower(filepath.Base(dir))+"-", project+"-")
		})...)
	}
	return environments
}

// isSitePackages reports whether dir is the package folder of a real virtual environment.
func isSitePackages(dir string) bool {
	return filepath.Base(dir) == "site-packages" && len(matching(filepath.Join(dir, "../../.."), "pyvenv.cfg")) > 0
}
