package session

import (
	"cmp"
	"context"
	"strings"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/lsp"
)

// Approver answers the server's questions from the terminal. With yes, it approves plans and commands
// unasked. Going on after a failed step is never assumed, and nor is anything when nobody can answer.
func Approver(term *terminal.Terminal, yes bool) func(context.Context, lsp.Approval) string {
	return func(ctx context.Context, question lsp.Approval) string {
		if yes && question.Kind != "continue" {
			return "once"
		}
		show(term.Err, question)
		if !term.Interactive {
			if question.Kind != "continue" {
				term.Err.Linef(terminal.Yellow, "There is no terminal to ask on, so the answer is no. Pass --yes to approve plans and commands.")
			}
			return "deny"
		}
		choices := []terminal.Choice{{Key: "y", Label: "yes"}, {Key: "n", Label: "no"}}
		if question.Kind == "command" {
			choices = append(choices, terminal.Choice{Key: "a", Label: "always"})
		}
		prompt := map[string]string{"plan": "Run this plan?", "continue": "Go on?"}[question.Kind]
		answer := term.Choose(ctx, cmp.Or(prompt, "Allow it?"), choices...)
		return cmp.Or(map[string]string{"y": "once", "a": "always"}[answer], "deny")
	}
}

func show(out *terminal.Stream, question lsp.Approval) {
	if question.Summary != "" {
		out.Linef(terminal.Yellow, "%s", question.Summary)
	}
	if !strings.Contains(question.Summary, question.Command) {
		out.Linef(terminal.Bold, "  $ %s", question.Command)
	}
	if question.Reason != "" {
		out.Linef(terminal.Plain, "%s", question.Reason)
	}
}
