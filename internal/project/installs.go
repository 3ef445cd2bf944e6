package project

import (
	"context"
	"encoding/json"
	"fmt"

	"tenon/tools"
	"tenon/workspace"
)

// finish follows an apply that left nothing pending. A shadow that holds the only
// copy of some packages is kept for the task's next turn until the real tree has them.
func (c *Client) finish(changeset *workspace.Changeset, installs []string) {
	switch {
	case len(installs) == 0:
		c.release(changeset)
	case !c.options.OffersInstalls:
		c.Go(func(ctx context.Context) {
			for _, command := range installs {
				if !c.offerInstall(ctx, command) {
					return
				}
			}
		})
	}
}

// offerInstall always asks, allow-listed or not: accepting a diff is no request to run anything.
func (c *Client) offerInstall(ctx context.Context, command string) (installed bool) {
	if !c.Tools.Ask(ctx, tools.Question{
		Kind: "command", Command: command, Where: "live", Cwd: ".",
		Summary: "Install for real: " + command,
		Reason: "The accepted change needs packages that exist only in the shadow. " +
			"It would run on your real files and network, so save the changed files first.",
	}) {
		return false
	}
	arguments, _ := json.Marshal(map[string]any{"command": command, "live": true, "timeout_s": 600})
	result := c.Tools.Call(ctx, tools.Call{Name: "bash", Arguments: arguments, Approved: true})
	if result.OK() {
		c.options.Inform(fmt.Sprintf("Ran `%s`.", command))
	} else if ctx.Err() == nil {
		c.options.Warn(fmt.Sprintf("`%s` did not succeed (%s). Run it in a terminal to see why.", command, result.Kind))
	}
	return result.OK()
}
