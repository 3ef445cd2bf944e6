package editor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/tools"
)

// MethodApprove is the request that puts a question to a plugin.
const MethodApprove = "tenon/approve"

// ErrCannotAsk says that the editor has no request for asking a question.
var ErrCannotAsk = errors.New("the editor can't show a question")

// Choice is one answer that a question offers.
type Choice struct {
	Title    string
	Decision tools.Decision
}

// Choices lists the answers to a question.
func Choices(question tools.Question) []Choice {
	switch question.Kind {
	case tools.PlanQuestion:
		return []Choice{{"Approve", "once"}, {"Deny", "deny"}}
	case tools.ContinueQuestion:
		return []Choice{{"Continue", "once"}, {"Stop", "deny"}}
	}
	return []Choice{{"Allow once", "once"}, {"Always allow", "always"}, {"Deny", "deny"}}
}

// Ask puts a question in the best way that the editor declared. Anything but a plain yes is a no.
func (e *Editor) Ask(ctx context.Context, q tools.Question) (tools.Decision, error) {
	if e.Can.Approve {
		var answer api.Answer
		approval := api.Approval{
			TaskID: q.TaskID, Kind: string(q.Kind), Summary: q.Summary, Command: q.Command, Reason: q.Reason,
			Where: q.Where, Cwd: q.Cwd, Detail: q.Summary, NeedsPerson: q.NeedsPerson,
		}
		if q.Command != "" {
			approval.Detail = strings.Replace(q.Summary, ": "+q.Command, "", 1)
		}
		err := e.Call(ctx, MethodApprove, approval, &answer)
		decision := tools.Decision(answer.Decision)
		if err != nil || !decision.Yes() {
			return "deny", err
		}
		return decision, nil
	}
	if !e.Can.MessageRequests {
		return "deny", ErrCannotAsk
	}
	return e.askByMessage(ctx, q)
}

func (e *Editor) askByMessage(ctx context.Context, question tools.Question) (tools.Decision, error) {
	params := protocol.ShowMessageRequestParams{Type: protocol.MessageTypeWarning,
		Message: MessagePrefix + Describe(question)}
	for _, choice := range Choices(question) {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: choice.Title})
	}
	var chosen *protocol.MessageActionItem
	err := e.Call(ctx, protocol.MethodWindowShowMessageRequest, params, &chosen)
	if errors.Is(err, jsonrpc2.ErrMethodNotFound) {
		return "deny", ErrCannotAsk
	}
	for _, choice := range Choices(question) {
		if err == nil && chosen != nil && chosen.Title == choice.Title {
			return choice.Decision, nil
		}
	}
	return "deny", err
}

// Describe words a whole question as plain text.
func Describe(question tools.Question) string {
	parts := []string{question.Summary}
	if !strings.Contains(question.Summary, question.Command) {
		parts = append(parts, question.Command)
	}
	if question.Cwd != "" && question.Cwd != "." && !strings.Contains(question.Summary, question.Cwd) {
		parts = append(parts, "In the folder "+question.Cwd)
	}
	return Visible(strings.Join(append(parts, question.Reason), "\n\n"))
}

// Visible spells out the characters that could hide or reorder part of a text, such as a command.
func Visible(text string) string {
	var visible strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&visible, `\u%04x`, r)
		} else {
			visible.WriteRune(r)
		}
	}
	return visible.String()
}
