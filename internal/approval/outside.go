package approval

import (
	"context"
	"fmt"
)

// Outside asks about something that acts outside every shadow and is no shell line, such as an MCP server or one of
// its tools. "Always" covers later questions with exactly the same subject.
func (g *Gate) Outside(ctx context.Context, subject string, question Question) bool {
	const way = "outside"
	allowed := func() bool {
		stored, _ := g.answers.load() // a file that can't be read allows nothing
		return stored.Commands[digest(way, subject)] != ""
	}
	if allowed() {
		return true
	}
	question.Kind, question.Where = Command, "live"
	decision, _ := g.askUnless(ctx, question, allowed) // no answer is a no
	if decision == Always {
		g.remember(question, func(stored *answers) {
			stored.Commands[digest(way, subject)] = fmt.Sprintf("%s: %.200s", way, g.options.Secrets.Strictly(subject))
		})
	}
	return decision.Yes()
}
