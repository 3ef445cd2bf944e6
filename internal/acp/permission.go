package acp

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/coder/acp-go-sdk"

	"tenon/internal/api"
)

// request is a question with what the person should see to answer it.
type request struct {
	title   string
	kind    acp.ToolKind
	content []acp.ToolCallContent
	options []acp.PermissionOption
}

func option(id, name string, kind acp.PermissionOptionKind) acp.PermissionOption {
	return acp.PermissionOption{OptionId: acp.PermissionOptionId(id), Name: name, Kind: kind}
}

func allow(id, name string) acp.PermissionOption {
	return option(id, name, acp.PermissionOptionKindAllowOnce)
}

func decline(id, name string) acp.PermissionOption {
	return option(id, name, acp.PermissionOptionKindRejectOnce)
}

// ask returns the id of the option that the person chose, or "" if there was no answer.
func (s *session) ask(ctx context.Context, r request) (chosen string) {
	id := acp.ToolCallId("question-" + rand.Text())
	s.update(acp.StartToolCall(id, r.title,
		acp.WithStartKind(r.kind), acp.WithStartStatus(acp.ToolCallStatusPending), acp.WithStartContent(r.content)))
	response, err := s.editor.RequestPermission(ctx, acp.RequestPermissionRequest{
		SessionId: s.id, Options: r.options,
		ToolCall: acp.ToolCallUpdate{
			ToolCallId: id, Title: acp.PatchSet(r.title), Kind: acp.PatchSet(r.kind), Content: acp.PatchSet(r.content),
		},
	})
	s.update(acp.UpdateToolCall(id, acp.WithUpdateStatus(acp.ToolCallStatusCompleted)))
	if err != nil || response.Outcome.Selected == nil {
		return ""
	}
	return string(response.Outcome.Selected.OptionId)
}

func (s *session) approve(ctx context.Context, approval api.Approval) string {
	once, deny := string(api.Once), string(api.Deny)
	r := request{title: "Go on?", kind: acp.ToolKindOther}
	r.options = []acp.PermissionOption{allow(once, "Go on"), decline(deny, "Stop")}
	text := approval.Summary
	if approval.Kind == "command" {
		always := option(string(api.Always), "Always allow", acp.PermissionOptionKindAllowAlways)
		r.title, _, _ = strings.Cut(approval.Summary, ":")
		r.options, text = []acp.PermissionOption{allow(once, "Allow"), always, decline(deny, "Deny")}, fenced(text)
	}
	r.content = []acp.ToolCallContent{textContent(text + "\n\n" + approval.Reason)}
	return s.ask(ctx, r)
}
