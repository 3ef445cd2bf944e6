package main

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Each archive starts with a line "check: COMMAND" and the prompt. Its files are the project, except that those under
// hidden/ are added only for the check, and those under fix/ are a reference solution.
//
//go:embed tasks/*.txtar
var archives embed.FS

type task struct {
	name, prompt, check  string
	project, hidden, fix []txtar.File
}

func loadTasks(only *regexp.Regexp) ([]task, error) {
	paths, err := fs.Glob(archives, "tasks/*.txtar")
	if err != nil {
		return nil, err
	}
	var tasks []task
	for _, file := range paths {
		data, err := archives.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if name := strings.TrimSuffix(path.Base(file), ".txtar"); only.MatchString(name) {
			tasks = append(tasks, parseTask(name, txtar.Parse(data)))
		}
	}
	if tasks == nil {
		return nil, fmt.Errorf("no task's name matches %q", only)
	}
	return tasks, nil
}

func parseTask(name string, archive *txtar.Archive) task {
	check, prompt, _ := strings.Cut(string(archive.Comment), "\n")
	t := task{name: name, check: strings.TrimPrefix(check, "check: "), prompt: strings.TrimSpace(prompt)}
	for _, file := range archive.Files {
		switch folder, rest, _ := strings.Cut(file.Name, "/"); folder {
		case "hidden":
			t.hidden = append(t.hidden, txtar.File{Name: rest, Data: file.Data})
		case "fix":
			t.fix = append(t.fix, txtar.File{Name: rest, Data: file.Data})
		default:
			t.project = append(t.project, file)
		}
	}
	return t
}
