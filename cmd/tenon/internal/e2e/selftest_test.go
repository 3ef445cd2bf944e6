package e2e

import (
	"testing"

	"tenon/cmd/tenon/internal/harness"
)

func TestTheSelfTestTellsWhichWallsHold(t *testing.T) {
	t.Parallel()
	p := harness.NewProject(t, nil)
	p.Tenon("doctor", "--self-test").Want(0, "overlay shadow", "✓ An undo", "✓ A command can't write", "✓ A command can't read", "✓ A command can't connect")

	p.Write(harness.Files{p.Home + "/.config/tenon/config.toml": "shell.shadow = 'copy'\n"})
	p.Env = append(p.Env, "TENON_LANDLOCK=off")
	p.Tenon("doctor", "--self-test").Want(0, "✓ An undo", "! A command can't write", "! A command can't read", "! A command can't connect")
}
