package ignore

import (
	"path/filepath"
	"strings"

	"tenon/internal/gitrepo"
)

// Outer returns what applies in the folder root before its own ignore file: the person's global file,
// info/exclude, and the ignore files between the top level and root. A root that the repository ignores was
// chosen on purpose, so it is treated as lying outside.
func Outer(r gitrepo.Repository, root string, read gitrepo.Reader) *Rules {
	way, err := filepath.Rel(r.Top, root)
	if r.Top == "" || err != nil || way == "." {
		return OfRepository(r, "", read)
	}
	rules, dir := OfRepository(r, "", read), ""
	for name := range strings.SplitSeq(way, "/") {
		rules = rules.With(dir, read(filepath.Join(r.Top, dir, FileName)))
		if dir = filepath.Join(dir, name); rules.Ignores(dir, true) {
			return OfRepository(gitrepo.Repository{}, "", read)
		}
	}
	for i, f := range rules.files {
		rules.files[i] = file{patterns: f.patterns, prefix: way[f.strip:] + "/"}
	}
	return rules
}

// OfRepository returns the global file and info/exclude of a repository whose top level is the path dir.
func OfRepository(r gitrepo.Repository, dir string, read gitrepo.Reader) *Rules {
	shared := r.CommonDir(read)
	settings := loadConfig(r.GitDir, shared, read)
	rules := &Rules{foldCase: settings.ignoreCase}
	if settings.excludesFile != "" {
		rules = rules.With(dir, read(gitrepo.Resolve(r.Top, settings.excludesFile)))
	}
	if shared != "" {
		rules = rules.With(dir, read(filepath.Join(shared, "info", "exclude")))
	}
	return rules
}
