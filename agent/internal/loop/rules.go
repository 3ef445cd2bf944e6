package loop

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
	"tenon/internal/describe"
	"tenon/internal/instructions"
)

// rules reads the rules of those folders where they differ from what the model was told, with their new digests.
func (t *turn) rules(folders []string, told map[string]string) ([]prompt.Rules, map[string]string) {
	reader := instructions.NewReader(t.Workspace, t.ConfigDir)
	var changed []prompt.Rules
	digests := map[string]string{}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		files := reader.Rules(folder)
		if digest := digestOf(files); digest != told[folder] {
			t.fitRules(files)
			changed = append(changed, prompt.Rules{Folder: folder, Files: files, Changed: told[folder] != ""})
			digests[folder] = digest
		}
	}
	for _, problem := range reader.Problems {
		if !slices.Contains(t.Memory.problems, problem) {
			t.Memory.problems = append(t.Memory.problems, problem)
			t.notice(problem)
		}
	}
	return changed, digests
}

// digestOf is "" for no rules.
func digestOf(files []instructions.Rules) string {
	if files == nil {
		return ""
	}
	digest := sha256.New()
	for _, file := range files {
		digest.Write([]byte(file.Text))
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

// fitRules cuts the longest files until all fit in a third of the window.
func (t *turn) fitRules(files []instructions.Rules) {
	room := t.window.stated * model.BytesPerToken / 3
	size := func(longest int) (total int) {
		for _, file := range files {
			total += min(len(file.Text), longest)
		}
		return total
	}
	longest := room
	for size(longest) > room {
		longest = longest * 9 / 10
	}
	for i, file := range files {
		if len(file.Text) > longest {
			t.notice("The rules would take more than a third of the model's window, so the middle of " +
				file.Path + " is left out.")
			files[i].Text = clip(file.Text, longest)
		}
	}
}

// skills lists those that the model may choose, as many as fit in a small part of the window.
// Listing them also lets tools read those outside the root.
func (t *turn) skills() (offered []instructions.Command) {
	room := t.window.share(16)
	for _, skill := range instructions.NewReader(t.Workspace, t.ConfigDir).Skills() {
		if skill.OnlyByName {
			continue
		}
		if room -= len(skill.Name) + len(skill.Description) + len(skill.Source); room < 0 {
			t.warn("There are too many skills for this model's window, so it isn't told of those from %s on.",
				skill.Name)
			break
		}
		offered = append(offered, skill)
	}
	return offered
}

// foldersOf lists the root and every folder whose rules the model was told.
func foldersOf(told map[string]string) []string {
	return slices.AppendSeq([]string{"."}, maps.Keys(told))
}

// folders lists those that a call touches.
func (t *turn) folders(call model.Call) []string {
	var folders []string
	for _, path := range t.paths(call) {
		folders = append(folders, ancestors(path)...)
	}
	return folders
}

// paths lists the canonical paths in a call's arguments.
func (t *turn) paths(call model.Call) []string {
	cwd, _ := argumentsOf(call)["cwd"].(string)
	return t.resolve(append(describe.Of(call.Name, call.Object()).Paths, cwd))
}

// resolve gives the canonical names of those paths that can be read.
func (t *turn) resolve(given []string) (paths []string) {
	for _, path := range given {
		if resolved, err := t.Workspace.Resolve(path); err == nil && path != "" {
			paths = append(paths, resolved)
		}
	}
	return paths
}

var dependency = regexp.MustCompile(`^vendor/|(^|/)(node_modules|site-packages)/`)

// ancestors lists a path, which may be a folder, and the folders between it and the root.
// It leaves out those of a library, under the root or not: its rules are for its own authors.
func ancestors(name string) []string {
	var folders []string
	for ; name != "." && !path.IsAbs(name); name = path.Dir(name) {
		if !dependency.MatchString(name) {
			folders = append(folders, name)
		}
	}
	return folders
}
