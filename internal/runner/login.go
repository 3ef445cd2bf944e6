package runner

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// loginTimeout bounds the person's start-up files, which may wait for input that never comes.
const loginTimeout = 5 * time.Second

// systemFolders are what a desktop session has on its PATH.
var systemFolders = strings.Fields(`
	/usr/local/sbin /usr/local/bin /usr/sbin /usr/bin /sbin /bin /usr/local/games /usr/games /snap/bin
`)

func isSystemFolder(dir string) bool {
	return slices.Contains(systemFolders, dir)
}

// loginPaths maps a shell, a home folder and a PATH to a func() []string that asks that shell once.
var loginPaths sync.Map

// withLoginPath adds the folders that the person's login shell has on its PATH, if env looks like a desktop
// session's. They come after env's own folders and before the system's, as they would in a terminal.
func withLoginPath(env []string) []string {
	shell, home, path := Getenv(env, "SHELL"), Getenv(env, "HOME"), Getenv(env, "PATH")
	dirs := filepath.SplitList(path)
	hasOwnFolders := slices.ContainsFunc(dirs, func(dir string) bool { return !isSystemFolder(dir) })
	if term := Getenv(env, "TERM"); hasOwnFolders && term != "" && term != "dumb" && term != "linux" {
		return env
	}
	if !filepath.IsAbs(shell) || !filepath.IsAbs(home) {
		return env
	}
	ask, _ := loginPaths.LoadOrStore([3]string{shell, home, path}, sync.OnceValue(func() []string {
		return askLoginShell(shell, home, env)
	}))
	var added []string
	for _, dir := range ask.(func() []string)() {
		if filepath.IsAbs(dir) && !isSystemFolder(dir) && !slices.Contains(dirs, dir) && !slices.Contains(added, dir) {
			added = append(added, dir)
		}
	}
	if len(added) == 0 {
		return env
	}
	if path == "" {
		dirs = systemFolders
	}
	at := slices.IndexFunc(dirs, isSystemFolder)
	if at < 0 {
		at = len(dirs)
	}
	return Setenv(env, "PATH", strings.Join(slices.Concat(dirs[:at], added, dirs[at:]), string(filepath.ListSeparator)))
}

// askLoginShell runs in the home folder, so that no hook such as direnv sees the project. The shell is interactive
// because version managers set themselves up in .bashrc and .zshrc. If it fails, there is nothing to add.
func askLoginShell(shell, home string, env []string) []string {
	const marker = "tenon-path:"
	var output strings.Builder
	_, _ = Run(context.Background(), Command{
		Args: []string{shell, "-l", "-i", "-c", "echo " + marker + "; /usr/bin/env printenv PATH"},
		Dir:  home, Env: env, Stdout: &output, Timeout: loginTimeout,
	})
	_, rest, _ := strings.Cut(output.String(), marker+"\n")
	path, _, _ := strings.Cut(rest, "\n")
	return filepath.SplitList(path)
}
