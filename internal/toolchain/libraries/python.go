package libraries

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// pythonDirs lists the packages of the project's environments, then those of the interpreter on PATH with its standard library.
func (m machine) pythonDirs() []string {
	var dirs []string
	for _, environment := range m.projectEnvironments() {
		for _, dir := range matching(environment, "lib/python*/site-packages") {
			// The project may have made any part of that path a link, so judge where it really leads.
			if real, ok := m.outside(dir); ok && isSitePackages(real) {
				dirs = append(dirs, real)
			}
		}
	}
	linked, real := m.prefixOf("python3")
	prefixes := []string{m.getenv("VIRTUAL_ENV"), m.getenv("CONDA_PREFIX"), linked, real, m.home(".local")}
	if real == "/usr" {
		prefixes = append(prefixes, "/usr/local")
	}
	// pyenv puts a script on PATH that picks among its versions.
	for _, prefix := range append(prefixes, matching(real, "versions/*")...) {
		if _, ok := m.outside(under(prefix, "lib")); ok {
			dirs = append(dirs, matching(prefix, "lib/python3*")...)
		}
	}
	return dirs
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
