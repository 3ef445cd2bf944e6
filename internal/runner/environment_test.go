package runner_test

import (
	"os"
	"path/filepath"
	"testing"

	"tenon/internal/runner"
)

func writeProgram(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestNoVariableAsksForOtherOutput(t *testing.T) {
	env := runner.EnvironmentOf([]string{"TERM=xterm", "PATH=/opt/bin", "CI=1"}, nil, nil)
	for name, want := range map[string]string{"TERM": "xterm", "PATH": "/opt/bin", "CI": "", "NO_COLOR": "", "FORCE_COLOR": ""} {
		if got := runner.Getenv(env, name); got != want {
			t.Errorf("%s=%q, want %q", name, got, want)
		}
	}
}

func TestADesktopSessionGetsTheLoginShellsPath(t *testing.T) {
	home := t.TempDir()
	writeProgram(t, home+"/.bash_profile", "echo Welcome; read answer; [[ $- == *i* ]] && PATH=/opt/nvm:.:/usr/bin:/bin\n")
	for path, want := range map[string]string{
		"PATH=/usr/bin:/bin":       "/opt/nvm:/usr/bin:/bin",
		"PATH=/opt/own:/usr/bin":   "/opt/own:/opt/nvm:/usr/bin",
		"PATH=/usr/bin:/opt/nvm":   "/usr/bin:/opt/nvm",
		"PATH=/opt/terminal:/sbin": "/opt/terminal:/sbin",
	} {
		client := []string{"HOME=" + home, "SHELL=" + runner.Shell("")[0], path}
		if path == "PATH=/opt/terminal:/sbin" {
			client = append(client, "TERM=xterm")
		}
		if got := runner.Getenv(runner.EnvironmentOf(client, nil, nil), "PATH"); got != want {
			t.Errorf("%s became %s, want %s", path, got, want)
		}
	}
}

func TestTheNewestBashOutsideTheProjectIsUsed(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for dir, version := range map[string]string{"old": "3.2.57", "new": "10.0.0", "project/bin": "11.0.0"} {
		writeProgram(t, filepath.Join(top, dir, "bash"), "#!/bin/sh\necho GNU bash, version "+version+"\n")
	}
	for path, want := range map[string]string{
		top + "/old": runner.Shell("")[0],
		top + "/project/bin:" + top + "/old:" + top + "/new": top + "/new/bash",
	} {
		if got := runner.Bash([]string{"PATH=" + path}, top+"/project"); got != want {
			t.Errorf("with %s, got %s, want %s", path, got, want)
		}
	}
}
