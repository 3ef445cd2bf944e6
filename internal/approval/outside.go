package approval

import (
	"context"
	"fmt"
)

// Outside asks about something that acts outside every shadow and is no shell line, such as an MCP server or one of
// its tools. "Always" covers later questions with exactly the same subject.
func (g *Gate) Outside(ctx context.Context, subject string, question Question) bool {
	const way = "outside"
	if stored, _ := g.answers.load(); stored.Commands[digest(way, subject)] != "" { // a file that can't be read allows nothing
		return true
	}
	question.Kind, question.Where = Command, "live"
	decision := g.Ask(ctx, question)
	if decision == Always {
		g.remember(question, func(stored *answers) {
			stored.Commands[digest(way, subject)] = fmt.Sprintf("%s: %.200s", way, g.options.Secrets.Strictly(subject))
		})
	}
	return decision.Yes()
}
