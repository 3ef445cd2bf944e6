package verdict

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/finding"
	"tenon/internal/policy"
	"tenon/internal/shadow"
	"tenon/internal/shadowrun"
	"tenon/internal/verdict/installs"
	"tenon/workspace"
)

func (j *Judge) pendingInstalls(changeset *workspace.Changeset) []string {
	if changeset == nil {
		return nil
	}
	pending, err := j.Installs.Pending(changeset.ID())
	j.warn("reading the record of installs", err)
	return pending
}

// installsDigest is "" for a changeset with no installs.
func (j *Judge) installsDigest(changeset *workspace.Changeset) string {
	pending := j.pendingInstalls(changeset)
	if len(pending) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(pending, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// soleInstall names the install that a command is, if it does nothing else and can't succeed without it.
func (j *Judge) soleInstall(c *shadowrun.Command) string {
	line := policy.Parse(c.Line)
	found := line.Installs()
	if len(found) != 1 || !line.OnlyInstalls() || strings.ContainsAny(strings.TrimSpace(c.Line), "|;\n") {
		return ""
	}
	return j.Runner.Secrets.Text(installs.Line(found[0], c.Cwd))
}

// recordInstalls notes the installs of a line that has run, and reports whether any is new. Unless the line was one
// install, each is replayed by itself: that shows whether it works, and keeps what it leaves apart from the rest.
func (j *Judge) recordInstalls(ctx context.Context, c *shadowrun.Command, run *Run) (added bool) {
	failed := run.cell.status() != 0
	if failed && (c.Install != "" || run.cell.ran() == 0 && (run.Lacked.Lacked != "" || !run.Exit.Finished())) {
		return false
	}
	before := j.pendingInstalls(c.Changeset)
	for _, install := range policy.Parse(c.Line).Installs() {
		name := j.Runner.Secrets.Text(installs.Line(install, c.Cwd))
		if !run.InstallKept {
			replay := *c
			replay.Line, replay.Cwd, replay.Output = installs.Line(install, c.Cwd), ".", nil
			result, err := j.replay(ctx, &replay, name)
			// One that has files left to change never ran in a line that failed.
			works := err == nil && result.InstallKept && (!failed || result.Altered() == "")
			if !works && c.Install == "" {
				run.Note(fmt.Sprintf("%s didn't succeed by itself, so the check won't have it and an apply won't "+
					"offer it.", finding.Quote(name)))
				break
			}
		}
		j.warn("recording an install", j.Installs.Add(c.Changeset.ID(), name))
		added = added || !slices.Contains(before, name)
	}
	if added {
		j.warn("outdating the checks from before an install", c.Changeset.OutdateChecks())
	}
	return added
}

// replay runs a bare install in the clean shadow, and keeps what it leaves.
func (j *Judge) replay(ctx context.Context, c *shadowrun.Command, name string) (*shadowrun.Result, error) {
	c.Place, c.Mode, c.Install, c.Variant = shadowrun.Clean, shadow.Check, name, ""
	c.IsTest, c.IsCheck, c.NoOffers, c.Inspect = false, false, true, nil
	return j.Runner.Run(ctx, c)
}

// restoreInstalls makes the clean shadow hold the installs that an apply will offer, and no others. They are missing
// only where an older Tenon recorded them, or they could not be kept.
func (j *Judge) restoreInstalls(ctx context.Context, like *shadowrun.Command, show *progress) error {
	id := like.Changeset.ID()
	pending, held := j.pendingInstalls(like.Changeset), j.Runner.Shadows.Installed(id)
	if slices.ContainsFunc(held, func(name string) bool { return !slices.Contains(pending, name) }) {
		if err := j.Runner.Shadows.DropInstalls(id); err != nil {
			return fmt.Errorf("removing installs that an apply won't offer: %w", err)
		}
		held = nil
	}
	for _, line := range pending {
		if slices.Contains(held, line) {
			continue
		}
		if err := j.reinstall(ctx, like, line, show); err != nil {
			return err
		}
	}
	return nil
}

// reinstall asks for the network only if what was downloaded before isn't enough.
func (j *Judge) reinstall(ctx context.Context, like *shadowrun.Command, line string, show *progress) error {
	var result *shadowrun.Result
	for _, network := range []bool{false, true} {
		c := *like
		c.Line, c.Cwd, c.Network, c.Timeout = line, ".", network, checkTimeout(c.Settings)
		if err := j.Runner.Approve(ctx, &c, false); err != nil {
			return fmt.Errorf("the check needs the install %s: %w", finding.Quote(line), err)
		}
		end := show.start(&c, "Installing for the check", "Installed for the check")
		var err error
		result, err = j.replay(ctx, &c, line)
		if end(result, "", err); err != nil || result.InstallKept {
			return err
		}
		if c.Shadow().Where() != policy.Overlay { // it had the network already
			break
		}
	}
	return workspace.Errorf(workspace.Failed, "The check needs the install %s, which failed:\n%s",
		finding.Quote(line), lastLines(result.Printed(), 10))
}
