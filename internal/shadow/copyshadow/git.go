package copyshadow

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"tenon/internal/gitrepo"
	"tenon/internal/paths"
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
	if strings.Contains(config, "\tworktree = ") { // as in a submodule
		config += fmt.Sprintf("\tworktree = %q\n", s.main.tree.Dir)
	}
	files := []workspace.Content{file("config", config), file("objects/info/alternates", s.realObjects()+"\n")}
	if s.layout.GitDir == "" {
		for i := range files {
			files[i].Path = path.Join(".git", files[i].Path)
		}
		return &gitOverrides{tree: files}
	}
	repository, _ := gitrepo.At(s.layout.Top, gitrepo.ReadSmall)
	pointer := file(".git", "gitdir: "+s.main.moves.Path(paths.Real(repository.GitDir))+"\n")
	return &gitOverrides{tree: []workspace.Content{pointer}, git: files}
}
