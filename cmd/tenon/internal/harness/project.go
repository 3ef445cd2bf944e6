package harness

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files maps slash-separated paths to their content.
type Files map[string]string

// Project is a scratch root with a home folder of its own beside it.
type Project struct {
	T       testing.TB
	Scratch string
	Root    string
	Home    string
	// Env is the environment of every process that the project starts. Later entries win.
	Env []string
	// Wrapper, if set, is a program and its arguments that Start runs the server under.
	Wrapper []string
}

// NewProject makes a project that holds the given files.
func NewProject(t testing.TB, files Files) *Project {
	t.Helper()
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := &Project{T: t, Scratch: scratch, Root: filepath.Join(scratch, "project"), Home: filepath.Join(scratch, "home")}
	must(t, errors.Join(os.Mkdir(p.Root, 0o755), os.Mkdir(p.Home, 0o755)))
	p.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.Home, "LANG=C.UTF-8", "SHELL=/bin/bash",
		"XDG_STATE_HOME=" + filepath.Join(p.Home, ".local/state"),
		"XDG_CONFIG_HOME=" + filepath.Join(p.Home, ".config"),
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test",
		"GIT_COMMITTER_EMAIL=test@example.com",
	}
	p.Write(files)
	return p
}

// ShareGoCaches lets the project's commands use this machine's Go caches, so that builds are warm.
func (p *Project) ShareGoCaches() {
	p.T.Helper()
	output, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	must(p.T, err)
	build, modules, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	p.Env = append(p.Env, "GOCACHE="+build, "GOMODCACHE="+modules)
}

// Path makes a path under the root absolute, and leaves an absolute one alone.
func (p *Project) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Root, name)
}

// Write saves files behind the server's back.
func (p *Project) Write(files Files) {
	p.T.Helper()
	for name, content := range files {
		must(p.T, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
		must(p.T, os.WriteFile(p.Path(name), []byte(content), 0o644))
	}
}

// Read returns a file as it is on disk.
func (p *Project) Read(name string) string {
	p.T.Helper()
	content, err := os.ReadFile(p.Path(name))
	must(p.T, err)
	return string(content)
}

// Tree returns every regular file under the root, outside .git.
func (p *Project) Tree() Files {
	p.T.Helper()
	tree := Files{}
	must(p.T, fs.WalkDir(os.DirFS(p.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			tree[name] = p.Read(name)
		}
		return nil
	}))
	return tree
}

// Command prepares a program to run in the root with the project's environment.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.Root, p.Env
	return cmd
}

// Run runs a program that must succeed, and returns its output.
func (p *Project) Run(program string, args ...string) string {
	p.T.Helper()
	output, err := p.Command(program, args...).CombinedOutput()
	if err != nil {
		p.T.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output)
}

// Commit makes the root a git repository with everything committed.
func (p *Project) Commit() {
	p.T.Helper()
	p.Run("git", "init", "-q", "-b", "main")
	p.Run("git", "add", "-A")
	p.Run("git", "commit", "-qm", "Start")
}

// WantFile fails the test unless a file on disk holds exactly the given text.
func (p *Project) WantFile(name, want string) {
	p.T.Helper()
	if got := p.Read(name); got != want {
		p.T.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
