package approval

import (
	"context"
	"fmt"
	"slices"
)

// Grant is one resource that a shadow keeps from commands: a private file, or a port on the machine's loopback.
type Grant struct {
	File string `json:"file,omitempty"`
	Port int    `json:"port,omitempty"`
}

func (g Grant) question(command, taskID string) Question {
	what := fmt.Sprintf("reach port %d on this machine (shell.exposePorts)", g.Port)
	if g.File != "" {
		what = fmt.Sprintf("read the private file %s, with its values redacted from their output (shell.exposeFiles)", g.File)
	}
	return Question{
		TaskID: taskID, Kind: Command, Command: command,
		Summary: fmt.Sprintf("Let commands in the shadow %s? Writes to a database last: no reject or undo takes them back.", what),
		Reason:  `The command seems to have failed for want of it. "Once" grants it until this server stops, and "always" for good in this project.`,
	}
}

// Offer asks the person for a grant that command lacked, unless it has been offered before.
// It reports whether they gave it just now, in which case Granted includes it and the command is worth running again.
func (g *Gate) Offer(ctx context.Context, grant Grant, command, taskID string) bool {
	if !g.claim(grant) {
		return false
	}
	question := grant.question(command, taskID)
	decision := g.Ask(ctx, question)
	if decision == Always {
		g.remember(question, func(stored *answers) { stored.Grants = append(stored.Grants, grant) })
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.offered[grant] = decision.Yes(); !decision.Yes() && ctx.Err() != nil {
		delete(g.offered, grant) // the question was withdrawn, not answered
	}
	return decision.Yes()
}

// claim reports whether the caller is the first to offer a grant that the person hasn't given.
func (g *Gate) claim(grant Grant) bool {
	stored, _ := g.answers.load() // a file that can't be read grants nothing
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, offered := g.offered[grant]; offered || slices.Contains(stored.Grants, grant) {
		return false
	}
	g.offered[grant] = false
	return true
}

// Granted lists what the person has granted through offers, beyond shell.exposeFiles and shell.exposePorts.
func (g *Gate) Granted() (files []string, ports []int) {
	stored, _ := g.answers.load() // a file that can't be read grants nothing
	grants := stored.Grants
	g.mu.Lock()
	for grant, given := range g.offered {
		if given {
			grants = append(grants, grant)
		}
	}
	g.mu.Unlock()
	for _, grant := range grants {
		if grant.File != "" {
			files = append(files, grant.File)
		} else {
			ports = append(ports, grant.Port)
		}
	}
	slices.Sort(files)
	slices.Sort(ports)
	return slices.Compact(files), slices.Compact(ports)
}
