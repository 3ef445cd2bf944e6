package overlay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tenon/internal/paths"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/overlay/keeper"
	"tenon/internal/shadow/overlay/layers"
)

// Probe runs a command in an overlay of the real project, since most of what can go wrong depends on where that is.
func (Backend) Probe(ctx context.Context, layout *shadow.Layout, dir string) error {
	dir = paths.Real(dir)
	if paths.Contains(layout.Top, dir) {
		return fmt.Errorf("the project holds Tenon's state folder; set XDG_STATE_HOME to a folder outside %s",
			layout.Top)
	}
	if mount := mountInside(layout.Top); mount != "" {
		return fmt.Errorf("another file system is mounted inside the project, at %s", mount)
	}
	if layout.Workspace.IgnoresCase() {
		return errors.New("the project's file system ignores case, and an overlay would tell spellings apart")
	}
	if err := checkOwner(layout.Root); err != nil {
		return err
	}
	if err := tryOverlay(ctx, layout, dir); err != nil {
		return explain(err, dir)
	}
	return nil
}

// checkOwner fails for a project in which commands couldn't write. They have no capabilities, and unless Tenon is
// root their namespace knows one user and one group.
func checkOwner(root string) error {
	var stat unix.Stat_t
	switch err := unix.Stat(root, &stat); {
	case err != nil:
		return err
	case int(stat.Uid) != os.Geteuid() && unix.Access(root, unix.W_OK) == nil:
		return fmt.Errorf("the project belongs to user %d, and in an overlay only its owner can write to it", stat.Uid)
	case int(stat.Uid) == os.Geteuid() && stat.Uid != 0 && int(stat.Gid) != os.Getegid():
		return fmt.Errorf(
			"the project belongs to group %d, which is not your primary one; start the editor with sg or newgrp",
			stat.Gid)
	}
	return nil
}

func tryOverlay(ctx context.Context, layout *shadow.Layout, dir string) error {
	mount := &layers.Mount{Upper: "upper", Work: "work", GitUpper: "git-upper", GitWork: "git-work"}
	for _, name := range []string{mount.Upper, mount.Work, mount.GitUpper, mount.GitWork} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil {
			return err
		}
	}
	inputs := &shadow.RunInputs{Layout: layout, Env: runner.Environment(nil, nil)}
	walls, err := planWalls(dir, inputs, mount, nil)
	if err := errors.Join(err, makeMountSources(dir)); err != nil {
		return err
	}
	k, err := keeper.Start(keeper.Setup{Dir: dir})
	if err != nil {
		return err
	}
	defer k.Close()
	// Replacing a folder takes an extended attribute, which not every file system that will hold layers has.
	if err := unix.Setxattr(filepath.Join(dir, emptyFile), "user.tenon", nil, 0); err != nil {
		return fmt.Errorf(
			"the state folder's file system has no extended attributes (%w); set XDG_STATE_HOME to a folder on another",
			err)
	}
	var stderr strings.Builder
	command := runner.Command{Args: runner.Shell(": > .tenon-probe"), Dir: layout.Top, Stderr: &stderr,
		Timeout: time.Minute}
	process, err := k.Run(ctx, command, walls, nil)
	if err != nil {
		return err
	}
	exit, err := process.Wait()
	if err == nil && exit.Code != 0 {
		return fmt.Errorf("a trial command ended with status %d: %s", exit.Code, strings.TrimSpace(stderr.String()))
	}
	return err
}

// mountInside returns a mount point that lies strictly inside dir, or "".
func mountInside(dir string) string {
	table, _ := os.ReadFile("/proc/self/mountinfo")
	for row := range strings.Lines(string(table)) {
		fields := strings.Fields(row)
		if len(fields) < 5 {
			continue
		}
		point, err := strconv.Unquote(`"` + strings.ReplaceAll(fields[4], `"`, `\"`) + `"`) // spaces are in octal
		if err == nil && point != dir && paths.Contains(dir, point) {
			return point
		}
	}
	return ""
}

// explain names the usual cause of a failure, and its cure.
func explain(err error, dir string) error {
	var holder unix.Statfs_t
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	_, spawnFailed := errors.AsType[*os.PathError](err)
	switch {
	case strings.HasPrefix(string(restricted), "1") && os.Geteuid() != 0:
		return fmt.Errorf(
			"AppArmor restricts unprivileged user namespaces (%w); docs/shadows.md has a profile that allows Tenon's",
			err)
	case spawnFailed && (errors.Is(err, syscall.EPERM) || errors.Is(err, syscall.ENOSPC) ||
		errors.Is(err, syscall.EINVAL)):
		return errors.New("user namespaces are unavailable; docs/shadows.md says how to allow them in a container")
	case unix.Statfs(dir, &holder) == nil && holder.Type == unix.OVERLAYFS_SUPER_MAGIC:
		return errors.New(
			"the state folder is itself on an overlay, as in a container; set XDG_STATE_HOME to a folder on a volume")
	}
	return err
}
