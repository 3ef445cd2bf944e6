package shelltools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/shadowrun"
	"tenon/tools/internal/tool"
)

// RunProgram runs a program that the person typed, on their own input and output, and stages what it writes.
func (s *Shell) RunProgram(ctx context.Context, request *tool.Request, program api.RunParams) tool.Result {
	ctx, release := s.hold(ctx)
	defer release()
	c, err := s.newCommand(request, policy.Quote(program.Args...))
	if err != nil {
		return tool.Fail(err)
	}
	settings := *c.Settings
	settings.PassEnv = slices.Concat(settings.PassEnv, program.PassEnv)
	c.Settings, c.Timeout, c.Network, c.Own, c.Unstaged = &settings, 0, program.Network, program.Own, program.Unstaged
	if err := c.approve(ctx); err != nil {
		return tool.Fail(err)
	}
	if c.Stdio, err = runner.TakeStdio(program.Stdio); err != nil {
		return tool.Fail(err)
	}
	for _, file := range c.Stdio {
		defer file.Close()
	}
	run, err := s.judge.Run(ctx, c.Command, false)
	if err != nil {
		return c.failure(err)
	}
	status := shadowrun.Status(run.Exit)
	ended := cmp.Or(c.interruption(run.Exit), fmt.Sprintf("%s ended with status %d", program.Args[0], status))
	return tool.Result{
		Kind: ran{exit: run.Exit}.kind(), Text: strings.Join(append([]string{ended + "."}, run.Notes...), "\n"),
		Data: api.Ran{ExitCode: status}, Changeset: c.Changeset,
	}
}
