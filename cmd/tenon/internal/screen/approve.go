package screen

import (
	"context"
	"strings"

	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

// Approve puts one of the server's questions to the person, and waits for the answer or for ctx to end.
// It is for any goroutine but the screen's.
func (s *Screen) Approve(ctx context.Context, question api.Approval) string {
	answer := make(chan api.Decision, 1)
	decide := func(decision api.Decision) func() { return func() { answer <- decision } }
	menu := &Menu{
		Title: session.Wording(question), Cancel: decide(api.Deny),
		Body:    func(width int) []Line { return s.describe(question, width) },
		Options: []Option{{Key: "y", Label: "Yes", Choose: decide(api.Once)}},
	}
	if question.Kind == "command" {
		always := Option{Key: "a", Label: "Always, in this project", Choose: decide(api.Always)}
		menu.Options = append(menu.Options, always)
	}
	menu.Options = append(menu.Options, Option{Key: "n", Label: "No", Choose: decide(api.Deny)})
	s.Post(func() { s.Ask(menu) })
	select {
	case decision := <-answer:
		return string(decision)
	case <-ctx.Done():
		s.Post(func() { s.Dismiss(menu) })
		return string(api.Deny)
	}
}

func (s *Screen) describe(question api.Approval, width int) []Line {
	summary := question.Summary
	if question.Command != "" && question.Detail != "" {
		summary = question.Detail
	}
	lines := terminal.Plain.Lines(summary, width)
	var command []Line
	for line := range strings.Lines(question.Command) {
		command = append(command, terminal.Bold.Line(strings.TrimSuffix(line, "\n")).Fold(width-2)...)
	}
	lines = append(lines, terminal.Hang(s.Theme.Accent.Line("$ "), command)...)
	return append(lines, s.Theme.Muted.Lines(question.Reason, width)...)
}
