package copyshadow

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"tenon/internal/gitrepo"
	"tenon/internal/paths"
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow/mirror"
	"tenon/internal/shadow/copyshadow/track"
	"tenon/workspace"
)

// realGitDir is the folder that holds the repository's objects, if there is a repository.
func (s *copyShadow) realGitDir() string {
	if s.layout.GitDir != "" {
		return s.layout.GitDir
	}
	return filepath.Join(s.layout.Top, ".git")
}

// realObjects is often most of a repository, so the copy borrows it, as git clone --shared does.
func (s *copyShadow) realObjects() string { return filepath.Join(s.realGitDir(), "objects") }

func (s *copyShadow) gitOverrides() *gitOverrides {
	if info, err := os.Lstat(s.realGitDir()); err != nil || !info.IsDir() {
		return nil
	}
	file := func(name, text string) workspace.Content {
		return workspace.Content{Path: name, Type: workspace.Regular, Mode: 0o644, Data: []byte(text)}
	}
	// The copy's files have other inodes, which would make git read every one of them.
	config := string(gitrepo.ReadSmall(filepath.Join(s.realGitDir(), "config")))
	config += "\n[core]\n\tcheckStat = minimal\n\ttrustctime = false\n\tfsmonitor = false\n\tuntrackedCache = false\n"
	if strings.Contains(config, "\tworktree = ") && !s.forMounting { // as in a submodule
		config += fmt.Sprintf("\tworktree = %q\n", s.main.tree.Dir)
	}
	files := []workspace.Content{file("config", config)}
	if !s.forMounting {
		files = append(files, file("objects/info/alternates", s.realObjects()+"\n"))
	}
	if s.layout.GitDir == "" {
		for i := range files {
			files[i].Path = path.Join(".git", files[i].Path)
		}
		return &gitOverrides{tree: files}
	}
	if s.forMounting {
		return &gitOverrides{git: files}
	}
	repository, _ := gitrepo.At(s.layout.Top, gitrepo.ReadSmall)
	pointer := file(".git", "gitdir: "+s.main.moves.Path(paths.Real(repository.GitDir))+"\n")
	return &gitOverrides{tree: []workspace.Content{pointer}, git: files}
}

// programSettings matches the names of the settings that can make a look at a repository run a program.
var programSettings = regexp.MustCompile(`(?i)\b(filter|external|textconv|(ssh)?command|program|uploadpack|include(if)?|allow)\b`)

// leavesInGit reports whether later commands see a write to a git folder. They don't see new settings that name a
// program, because commands such as git diff run unasked after a look at only the real repository's settings.
func (r *run) leavesInGit(in *mirror.Mirror, change track.Change) bool {
	if r.inputs.Mode != shadow.Capture || !strings.HasPrefix(path.Base(change.Path), "config") {
		return r.inputs.Mode == shadow.Capture
	}
	count := func(dir string) int {
		return len(programSettings.FindAll(gitrepo.ReadSmall(filepath.Join(dir, change.Path)), -1))
	}
	return count(in.Dir) <= count(in.Source)
}
