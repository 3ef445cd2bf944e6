package report

import (
	"path"
	"strings"
)

// explainUnbuilt finds the compiler's errors, which come under a heading of their own on standard error.
func explainUnbuilt(r *reading, unbuilt *result, importPath string) {
	if r.buildErrors == nil {
		r.buildErrors = map[string][]string{}
		heading := ""
		for _, line := range r.lines {
			if name, ok := strings.CutPrefix(line, "# "); ok {
				heading, _, _ = strings.Cut(strings.TrimPrefix(name, "["), " ")
				heading = strings.TrimSuffix(strings.TrimSuffix(heading, "]"), "_test")
			} else if heading != "" && goError().MatchString(line) {
				r.buildErrors[heading] = append(r.buildErrors[heading], line)
			}
		}
	}
	for _, line := range r.buildErrors[importPath] {
		if match := goError().FindStringSubmatch(line); len(unbuilt.lines) == 0 {
			unbuilt.at, unbuilt.Message = r.at(match[1:4]), match[4]
		}
		unbuilt.note(line)
	}
}

// packageFolders lists where a package may be: where a go.mod puts it, then wherever an ending of its path leads.
func (l *locator) packageFolders(importPath string) []string {
	var folders []string
	if manifest := l.find("go.mod", l.folders); manifest != "" && l.files != nil {
		text, _ := l.files.Text(manifest)
		if module := goModule().FindStringSubmatch(text); module != nil {
			if rest, ok := strings.CutPrefix(importPath+"/", module[1]+"/"); ok {
				folders = append(folders, path.Join(l.root, path.Dir(manifest), rest))
			}
		}
	}
	for rest := importPath; rest != "" && len(folders) < maxFolders; _, rest, _ = strings.Cut(rest, "/") {
		folders = append(folders, path.Join(l.folders[0], rest), path.Join(l.root, rest))
	}
	return folders
}
