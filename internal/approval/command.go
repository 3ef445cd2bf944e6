package approval

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tenon/internal/policy"
	"tenon/internal/toolchain"
	"tenon/workspace"
)

// Request is a command that is about to run.
type Request struct {
	// Command is the shell line, and Cwd its working folder, relative to the root.
	Command, Cwd string
	Where        policy.Where
	Network      bool
	TaskID       string
	// GitRunsPrograms is as in policy.Place.
	GitRunsPrograms bool
	// Approved says that the person accepted this very command in a plan. What always asks still asks.
	Approved bool
	// AlwaysAsk, if set, is the reason why the command asks every time, whatever allows it.
	AlwaysAsk string
	// Note is shown with the question, such as that pending hunks are not there.
	Note string
	// Files is the project as the command sees it. In the copy shadow it decides the toolchain offer.
	Files toolchain.Files
}

// Command returns nil if the command may run, else an error of kind Denied or Cancelled that says why not.
func (g *Gate) Command(ctx context.Context, request Request) error {
	c := g.consider(request)
	switch action := c.verdict.Action; {
	case action == policy.Deny:
		g.record(c.question(), "refused", c.verdict.Reason)
		return workspace.Errorf(workspace.Denied, "The command was refused, and nothing ran. %s Do it another way, "+
			"or tell the person what to run.", c.verdict.Reason)
	case action == policy.Allow:
		return nil
	case action == policy.Ask && request.Approved:
		g.record(c.question(), "planned", "The person approved the plan that holds it.")
		return nil
	}
	c.addOffer()
	decision, err := g.askUnless(ctx, c.question(), func() bool {
		return g.consider(request).verdict.Action == policy.Allow
	})
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("the command was not run: %w", ctx.Err())
	case err != nil:
		return workspace.Errorf(workspace.Denied,
			"The command needs approval and got no answer (%v), so nothing ran. %s", err, c.verdict.Reason)
	case decision == Deny:
		return workspace.Errorf(workspace.Denied, "The person declined this command, and nothing ran. Don't try it "+
			"again in another form: go on without it, or ask what they want.")
	case decision == Always && len(c.verdict.Commands)+len(c.offer) > 0:
		g.remember(c.question(), func(stored *answers) {
			stored.Toolchain = append(stored.Toolchain, c.offer...)
			for _, command := range c.verdict.Commands {
				stored.Commands[digest(c.place.Way(), command)] = fmt.Sprintf("%s: %.200s", c.place.Way(),
					g.options.Secrets.Strictly(command))
			}
		})
	}
	return nil
}

var errAllowed = errors.New("it is allowed by now")

// candidate is a command under consideration.
type candidate struct {
	Request
	line    *policy.Line
	place   policy.Place
	rules   policy.Rules
	verdict policy.Verdict
	// offer holds the toolchain's commands, if "always" would allow those too.
	offer []string
	// problem says why the stored answers were not used.
	problem error
}

func (g *Gate) consider(request Request) *candidate {
	c := &candidate{
		Request: request, line: policy.Parse(request.Command), place: g.place(request), rules: g.currentRules(),
	}
	c.verdict = c.line.Judge(c.place, c.rules)
	if request.AlwaysAsk != "" && c.verdict.Action >= policy.Ask {
		c.verdict = policy.Verdict{Action: policy.AlwaysAsk, Reason: request.AlwaysAsk}
	}
	if len(c.verdict.Commands) > 0 {
		var stored answers
		stored, c.problem = g.answers.load()
		c.rules.Toolchain = stored.Toolchain
		c.rules.Remembered = func(command string) bool { return stored.Commands[digest(c.place.Way(), command)] != "" }
		c.verdict = c.line.Judge(c.place, c.rules)
	}
	return c
}

// addOffer offers the project's build and test commands if the line has one. An unrelated question never carries them.
func (c *candidate) addOffer() {
	if c.Files == nil || c.place.Way() != "copy" || len(c.verdict.Commands) == 0 {
		return
	}
	rules := c.rules
	rules.Toolchain = toolchain.Offer(c.Files)
	if len(c.line.Judge(c.place, rules).Commands) < len(c.verdict.Commands) {
		c.offer = rules.Toolchain
	}
}

var summaries = map[string]string{
	"live": "Run live", "network": "Run in the shadow, with network", "copy": "Run in the copy shadow",
	"overlay": "Run in the shadow",
}

func (c *candidate) question() Question {
	summary := []string{summaries[c.place.Way()] + ": " + c.Command}
	if c.Cwd != "" && c.Cwd != "." {
		summary = append(summary, "In the folder "+c.Cwd+".")
	}
	if c.Note != "" {
		summary = append(summary, c.Note)
	}
	reason := c.verdict.Reason
	if len(c.offer) > 0 {
		summary = append(summary, `"Always" covers the project's build and test commands: `+strings.Join(c.offer, ", "))
	}
	if c.problem != nil {
		reason += fmt.Sprintf(" Earlier answers were not used, since %v.", c.problem)
	}
	return Question{
		TaskID: c.TaskID, Kind: Command, Summary: strings.Join(summary, "\n"), Reason: reason,
		Command: c.Command, Where: c.place.Way(), Cwd: c.Cwd,
	}
}
