package approval

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Grant is one thing that a shadow keeps from commands. One field is set.
type Grant struct {
	// File is a private file, and Port one on the machine's loopback.
	File string `json:"file,omitempty"`
	Port int    `json:"port,omitempty"`
	// Variable is one of the person's environment, Folder a cache to write in, and Socket a Unix socket.
	Variable string `json:"variable,omitempty"`
	Folder   string `json:"folder,omitempty"`
	Socket   string `json:"socket,omitempty"`
}

func (g Grant) question(command, taskID string) Question {
	const lasting = " Writes to a database last: no reject or undo takes them back."
	var what string
	switch {
	case g.File != "":
		what = fmt.Sprintf("read the private file %s, with its values redacted from their output (shell.exposeFiles)?",
			g.File) + lasting
	case g.Variable != "":
		what = fmt.Sprintf("read your environment variable %s (shell.passEnv)?", g.Variable)
	case g.Folder != "":
		what = fmt.Sprintf("write in %s, as they do in other caches (shell.writable)?", g.Folder)
	case g.Socket != "":
		what = fmt.Sprintf("reach the Unix socket %s (shell.exposeSockets)?", g.Socket) + lasting
	default:
		what = fmt.Sprintf("reach port %d on this machine (shell.exposePorts)?", g.Port) + lasting
	}
	return Question{
		TaskID: taskID, Kind: Command, Command: command, NeedsPerson: g.File == "" && g.Port == 0,
		Summary: "Let commands in the shadow " + what,
		Reason: `The command seems to have failed for want of it. "Once" grants it until this server stops, ` +
			`and "always" for good in this project.`,
	}
}

// Offer asks the person for a grant that command lacked, unless it has been offered before.
// It reports whether they gave it just now, in which case Grants includes it and the command is worth running again.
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

// Grants lists, in a fixed order, what the person has granted through offers.
func (g *Gate) Grants() []Grant {
	stored, _ := g.answers.load() // a file that can't be read grants nothing
	grants := stored.Grants
	g.mu.Lock()
	for grant, given := range g.offered {
		if given {
			grants = append(grants, grant)
		}
	}
	g.mu.Unlock()
	slices.SortFunc(grants, func(a, b Grant) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return slices.Compact(grants)
}
