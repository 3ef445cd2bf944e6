package session

import (
	"cmp"
	"context"
	"strings"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/lsp"
)

// Approver answers the server's questions from the terminal. When nobody can answer, the answer is no.
func Approver(term *terminal.Terminal) func(context.Context, lsp.Approval) string {
	return func(ctx context.Context, question lsp.Approval) string {
		show(term.Err, question)
		if !term.Interactive {
			switch {
			case question.NeedsPerson:
				term.Err.Linef(terminal.Yellow, "Only a person can allow this, so with no terminal the answer is no.")
			case question.Kind != "continue":
				term.Err.Linef(terminal.Yellow,
					"There is no terminal to ask on, so the answer is no. Pass --yes to approve plans and commands.")
			}
			return "deny"
		}
		choices := []terminal.Choice{{Key: "y", Label: "yes"}, {Key: "n", Label: "no"}}
		if question.Kind == "command" {
			choices = append(choices, terminal.Choice{Key: "a", Label: "always"})
		}
		answer := term.Choose(ctx, Wording(question), choices...)
		return cmp.Or(map[string]string{"y": "once", "a": "always"}[answer], "deny")
	}
}

// Wording is a question in a few words.
func Wording(question lsp.Approval) string {
	return cmp.Or(map[string]string{"plan": "Run this plan?", "continue": "Go on?"}[question.Kind], "Allow it?")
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
