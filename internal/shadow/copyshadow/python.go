package copyshadow

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/gitrepo"
	"tenon/internal/paths"
	"tenon/internal/runner"
	"tenon/internal/shadow/copyshadow/relocate"
)

// homePythons match the environments that tools keep in the home folder.
var homePythons = []string{
	".local", ".pyenv/versions/*", ".virtualenvs/*", ".local/share/virtualenvs/*",
	".local/share/hatch/env/virtual/*/*/*",
	".cache/pypoetry/virtualenvs/*", "Library/Caches/pypoetry/virtualenvs/*",
}

var quotedPath = regexp.MustCompile(`['"](/[^'"]+)['"]`)

// editableInstalls finds where Python environments outside the project import it from, and returns those
// folders in the copy. Such environments aren't copied, so only PYTHONPATH can redirect them.
func editableInstalls(env []string, moves relocate.Moves) []string {
	var dirs []string
	for _, file := range editableRecords(env, moves[0].From) {
		text := string(gitrepo.ReadSmall(file))
		if !moves.Mentioned([]byte(text)) {
			continue
		}
		for line := range strings.Lines(text) {
			dirs = append(dirs, strings.TrimSpace(line))
			if strings.HasPrefix(line, "MAPPING") { // setuptools maps each package to its own folder
				for _, match := range quotedPath.FindAllStringSubmatch(line, -1) {
					dirs = append(dirs, filepath.Dir(match[1]))
				}
			}
		}
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return moves.Path(dir) == dir })
	for i, dir := range dirs {
		dirs[i] = moves.Path(dir)
	}
	return slices.Compact(dirs)
}

func editableRecords(env []string, top string) (files []string) {
	prefixes := []string{runner.Getenv(env, "VIRTUAL_ENV"), runner.Getenv(env, "CONDA_PREFIX")}
	for _, dir := range filepath.SplitList(runner.Getenv(env, "PATH")) {
		prefixes = append(prefixes, filepath.Dir(dir))
	}
	for _, pattern := range homePythons {
		prefixes = append(prefixes, filepath.Join(runner.Getenv(env, "HOME"), pattern))
	}
	slices.Sort(prefixes)
	for _, prefix := range slices.Compact(prefixes) {
		if !filepath.IsAbs(prefix) || paths.Contains(top, prefix) {
			continue
		}
		entries, _ := filepath.Glob(filepath.Join(prefix, "lib/python3*/*-packages/*.p[ty]*")) // fails only on a bad pattern
		files = append(files, slices.DeleteFunc(entries, func(name string) bool {
			return filepath.Ext(name) != ".pth" && !strings.HasPrefix(filepath.Base(name), "__editable__")
		})...)
	}
	return files
}
