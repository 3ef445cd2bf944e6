package shelltools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/verdict/blocked"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// attempt is one run of a command in a shadow.
type attempt struct {
	ran
	view    *workspace.View
	inputs  *shadow.RunInputs
	outcome shadow.Outcome
	lacked  blocked.Finding
}

// runInShadow runs the command, and again if the person grants what it lacked or the network faltered.
func (c *command) runInShadow(ctx context.Context) tool.Result {
	lease, err := c.Shadows.Acquire(ctx, c.choice.Backend, c.changesetID())
	if err != nil {
		return tool.Fail(err)
	}
	defer lease.Release()
	notes := notes{}.add(lease.Note)
	for retries := 0; ; {
		a, err := c.attempt(ctx, lease)
		if err != nil {
			return c.failure(err)
		}
		effects, err := c.keep(context.WithoutCancel(ctx), a, lease)
		if err != nil {
			return c.failure(fmt.Errorf("the command ran (status %d), but what it wrote could not be staged: %w", a.exit.Code, err))
		}
		a.transient = c.network && a.exit.Finished() && a.exit.Code != 0 && looksTransient(a.printed.both())
		switch {
		case c.offerGrants(ctx, a.lacked):
			notes = notes.add(effects...).add("The person granted what the command lacked, so it ran again.")
		case a.transient && retries < len(backOff) && sleep(ctx, backOff[retries]):
			retries++
			notes = notes.add(effects...).add(fmt.Sprintf("The network failed in a way that may pass, so the command ran again (retry %d of %d).", retries, len(backOff)))
		default:
			return c.result(a.ran, notes.add(effects...).add(a.lacked.Notes...))
		}
	}
}

func (c *command) mode() shadow.Mode {
	if c.isVerification || c.request.ReadOnly {
		return shadow.Discard
	}
	return shadow.Capture
}

func (c *command) attempt(ctx context.Context, lease *shadow.Lease) (*attempt, error) {
	logs := c.newStreams(c.request.Output)
	a, run, process, err := c.start(ctx, ctx, lease, c.mode(), logs)
	if err != nil {
		return nil, err
	}
	var waitErr error
	a.exit, waitErr = process.Wait()
	a.outcome, err = run.Finish(context.WithoutCancel(ctx))
	a.printed = logs.close()
	if waitErr != nil {
		return nil, waitErr
	} else if err != nil {
		return nil, fmt.Errorf("the command ran (status %d), but what it wrote could not be read: %w", a.exit.Code, err)
	}
	c.withholdSecrets(a)
	a.report = c.readReport(a.view, a.printed)
	if a.exit.Code != 0 && !a.exit.Cancelled {
		a.lacked = explainFailure(c.line, a)
		if c.choice.Where() == policy.Overlay {
			a.outcome.Notes = append(a.outcome.Notes, overlayQuirks(a.printed.both())...)
		}
	}
	return a, nil
}

// start prepares the shadow under ctx, and starts the command under life.
func (c *command) start(ctx, life context.Context, lease *shadow.Lease, mode shadow.Mode, logs streams) (*attempt, shadow.Run, *runner.Process, error) {
	view, err := c.view()
	if err != nil {
		return nil, nil, nil, err
	}
	inputs, err := c.inputs(ctx, view, mode)
	if err != nil {
		return nil, nil, nil, err
	}
	run, err := lease.Shadow.Prepare(ctx, inputs)
	if err != nil {
		return nil, nil, nil, c.startFailure(fmt.Errorf("the %s shadow could not be prepared, so nothing ran: %w", c.where(), err))
	}
	process, err := run.Start(life, c.process(inputs.Env, logs))
	if err != nil {
		_, finishErr := run.Finish(context.WithoutCancel(ctx))
		return nil, nil, nil, c.startFailure(errors.Join(err, finishErr))
	}
	return &attempt{view: view, inputs: inputs}, run, process, nil
}

func (c *command) startFailure(err error) error {
	if c.cwdErr != nil {
		return c.cwdErr
	}
	if workspace.KindOf(err) == workspace.Failed {
		c.Shadows.Reconsider()
	}
	return err
}

func explainFailure(line string, a *attempt) blocked.Finding {
	return blocked.Explain(blocked.Run{
		Command: line, Output: a.printed.both(), Offline: a.outcome.Offline, Ports: a.inputs.Ports,
		Hidden: a.inputs.Withheld, Exposed: a.inputs.Exposed,
		Read: func(path string) string {
			if document, err := a.view.Read(path); err == nil {
				return document.Text
			}
			content, _, _ := a.inputs.Files.ReadFile(path, nil, maxSecretsFile)
			return string(content)
		},
	})
}

// overlayQuirks explains the errors that an overlay gives where the real tree would give none.
func overlayQuirks(printed string) (explanations []string) {
	printed = strings.ToLower(strings.ReplaceAll(printed, "EXDEV", "cross-device link"))
	for _, quirk := range []struct{ sign, explanation string }{
		{"read-only file system", "In the shadow only the project, temp folders and toolchain caches can be written. What must last elsewhere needs live: true."},
		{"cross-device link", "In the overlay shadow, rename(2) can't move a folder that was there before the command, and nothing can be linked between the project, caches and /tmp. This is no fault of the code: use mv or cp, or the person can set shell.shadow to copy."},
		{"value too large for defined data type", "The overlay shadow can't write a file that belongs to another user or group. This is no fault of the code: the person can chown it, or set shell.shadow to copy."},
	} {
		if strings.Contains(printed, quirk.sign) {
			explanations = append(explanations, quirk.explanation)
		}
	}
	return explanations
}

// offerGrants reports whether the person gave any.
func (c *command) offerGrants(ctx context.Context, lacked blocked.Finding) (granted bool) {
	for _, grant := range lacked.Grants {
		granted = c.Gate.Offer(ctx, grant, c.line, c.request.TaskID) || granted
	}
	return granted
}
