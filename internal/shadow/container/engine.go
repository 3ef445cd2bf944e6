package container

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"tenon/internal/environ"
	"tenon/internal/fault"
	"tenon/internal/runner"
)

const (
	// label marks Tenon's containers, so that any that a crash leaves can be found.
	label       = "tenon.shadow"
	callTimeout = time.Minute
	pullTimeout = time.Hour
)

// engine is the person's docker or podman program.
type engine struct {
	program string
	env     []string
	// user is who a container must run as for its files to be the person's.
	user string
	// remapsUsers says that Docker would give the container other ids.
	remapsUsers bool
}

// findEngine resolves shell.container.engine. A program in the project doesn't count, since a repository could
// supply it.
func findEngine(setting string, client environ.Env, top string) (*engine, error) {
	env := runner.Setenv(client.List(), "PATH", runner.PathOutside(runner.EnvironmentOf(client, nil, nil), top))
	names := []string{"docker", "podman"}
	if setting != "" {
		names = []string{setting}
	}
	for _, name := range names {
		if program, err := runner.LookPath(name, env); err == nil && filepath.IsAbs(program) {
			if _, err := os.Stat(program); err == nil {
				return &engine{program: program, env: env}, nil
			}
		}
	}
	return nil, fault.Errorf(fault.Failed, "The container shadow needs %s, which can't be found. "+
		"Install it, or give its full path in shell.container.engine.", strings.Join(names, " or "))
}

var rootless = regexp.MustCompile(`"rootless":\s*true|name=rootless`)

// connect checks that the engine is running, and learns how it maps users.
func (e *engine) connect(ctx context.Context) error {
	info, err := e.call(ctx, "info", "--format", "{{json .}}")
	if err == nil && strings.Contains(info, `"ServerErrors":["`) { // some versions of Docker succeed all the same
		err = fault.Errorf(fault.Failed, "it has no server")
	}
	if err != nil {
		return fault.Errorf(fault.Failed, "%s doesn't answer. Start it, and run the command again: %w", e.program, err)
	}
	e.user, e.remapsUsers = fmt.Sprint(os.Getuid(), ":", os.Getgid()), strings.Contains(info, "name=userns")
	if rootless.MatchString(info) {
		e.user = "0:0" // which is the person
	}
	// A container that shared its network outlasts a crash, stopped, if it ended before the one that joined it.
	_, _ = e.call(ctx, "container", "prune", "--force", "--filter", "label="+label, "--filter", "until=1m")
	return nil
}

// runOptions are those of every container. Its own files are read-only, so that all a command leaves is in the mounts.
func (e *engine) runOptions() []string {
	options := []string{
		"--rm", "--interactive", "--pull=never", "--label=" + label, "--log-driver=none", "--no-healthcheck",
		"--user=" + e.user, "--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable",
		"--read-only", "--tmpfs=/run:exec,mode=1777", "--tmpfs=/var/tmp:exec,mode=1777", "--shm-size=1g",
		"--workdir=/", "--entrypoint=/bin/sh",
	}
	if e.remapsUsers {
		options = append(options, "--userns=host")
	}
	return options
}

func (e *engine) hasImage(ctx context.Context, image string) bool {
	_, err := e.call(ctx, "image", "inspect", "--format", "{{.Id}}", image)
	return err == nil
}

func (e *engine) call(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	command := runner.Command{
		Args: append([]string{e.program}, args...), Dir: "/", Env: e.env, Stdout: &stdout, Stderr: &stderr,
		Timeout: callTimeout,
	}
	if args[0] == "pull" {
		command.Timeout = pullTimeout
	}
	exit, err := runner.Run(ctx, command)
	if err != nil || exit.Code == 0 {
		return stdout.String(), err
	}
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	return "", fmt.Errorf("%s", cmp.Or(strings.Join(lines[max(0, len(lines)-3):], " "), fmt.Sprint("status ", exit.Code)))
}

// mountOption is the engine's option for a folder or a socket. Its value is a line of CSV.
func mountOption(source, target string) string {
	field := func(text string) string {
		if strings.ContainsAny(text, ",\"\n") {
			return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		return text
	}
	return "--mount=type=bind," + field("source="+source) + "," + field("target="+target)
}
