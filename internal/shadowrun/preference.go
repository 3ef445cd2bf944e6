package shadowrun

import (
	"context"

	"tenon/internal/approval"
	"tenon/internal/shadow"
)

// Preference is the settings' choice of a shadow, for a caller that can't ask the person anything.
func (s *Settings) Preference() shadow.Preference {
	return shadow.Preference{Kind: s.Shadow, Image: s.ContainerImage, Engine: s.ContainerEngine, Environ: s.Environ}
}

// choose picks a command's kind of shadow. The person may be asked about a container's image.
func (r *Runner) choose(ctx context.Context, c *Command) shadow.Choice {
	wanted := c.Settings.Preference()
	wanted.Ask = func(ctx context.Context, subject, question string) bool {
		return r.Gate.Outside(ctx, subject, approval.Question{
			Summary: question, Command: subject, Reason: `shell.shadow is "container".`, TaskID: c.TaskID,
		})
	}
	return r.Shadows.ChooseFor(ctx, wanted)
}
