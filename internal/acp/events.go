package acp

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/coder/acp-go-sdk"

	"tenon/internal/api"
)

var kinds = map[string]acp.ToolKind{
	"view": acp.ToolKindRead, "outline": acp.ToolKindRead,
	"list_dir": acp.ToolKindRead, "diagnostics": acp.ToolKindRead,
	"grep": acp.ToolKindSearch, "glob": acp.ToolKindSearch, "find_symbol": acp.ToolKindSearch,
	"str_replace": acp.ToolKindEdit, "write_file": acp.ToolKindEdit, "make_dir": acp.ToolKindEdit,
	"delete": acp.ToolKindDelete, "move": acp.ToolKindMove,
	"bash": acp.ToolKindExecute, "job": acp.ToolKindExecute, "git": acp.ToolKindExecute,
}

func (s *session) update(update acp.SessionUpdate) {
	// It fails only once the editor has gone, which ends Serve.
	_ = s.editor.SessionUpdate(context.Background(), acp.SessionNotification{SessionId: s.id, Update: update})
}

// say adds a paragraph in Tenon's own voice.
func (s *session) say(text string) {
	s.update(acp.UpdateAgentMessageText("\n\n" + text + "\n\n"))
}

func (s *session) onEvent(event api.TaskEvent) {
	if own := s.task(); own != "" && own != event.TaskID {
		return
	}
	s.show(event)
	if event.Type == api.EventDone {
		select {
		case s.done <- event:
		default:
		}
	}
}

func (s *session) show(event api.TaskEvent) {
	switch {
	case event.Type == api.EventText:
		s.update(acp.UpdateAgentMessageText(event.Delta))
	case event.Type == api.EventThinking:
		s.update(acp.UpdateAgentThoughtText(event.Delta))
	case event.Type == api.EventToolCall:
		s.startCall(event, cmp.Or(kinds[event.Name], acp.ToolKindOther))
	case event.Type == api.EventCheck && event.Status == api.Running:
		s.startCall(event, acp.ToolKindExecute)
	case event.Type == api.EventToolResult:
		s.endCall(event, event.Detail)
	case event.Type == api.EventCheck && event.Status != "":
		s.endCall(event, event.Text)
	case event.Type == api.EventUsage && event.Total != nil:
		usage := &acp.SessionUsageUpdate{Used: int64(event.Total.ContextTokens), Size: int64(event.Total.Window)}
		if event.Total.Cost > 0 {
			usage.Cost = &acp.Cost{Amount: event.Total.Cost, Currency: "USD"}
		}
		s.update(acp.SessionUpdate{UsageUpdate: usage})
	case event.Type == api.EventNotice,
		event.Type == api.EventDone && event.Status != api.Failed && event.Message != "":
		s.say(strings.ReplaceAll(event.Message, "\n", "  \n")) // Markdown would join the lines
	}
}

func (s *session) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.status.Root, path)
}

func (s *session) startCall(event api.TaskEvent, kind acp.ToolKind) {
	var locations []acp.ToolCallLocation
	for _, path := range event.Paths {
		locations = append(locations, acp.ToolCallLocation{Path: s.absolute(path)})
	}
	s.mu.Lock()
	s.titles[event.CallID] = event.Title
	s.mu.Unlock()
	s.update(acp.StartToolCall(acp.ToolCallId(event.CallID), cmp.Or(event.Activity, event.Title),
		acp.WithStartKind(kind), acp.WithStartStatus(acp.ToolCallStatusInProgress), acp.WithStartLocations(locations)))
}

func (s *session) endCall(event api.TaskEvent, output string) {
	s.mu.Lock()
	title := cmp.Or(event.Title, s.titles[event.CallID])
	delete(s.titles, event.CallID)
	s.mu.Unlock()
	status := acp.ToolCallStatusCompleted
	if !event.OK {
		status = acp.ToolCallStatusFailed
	}
	options := []acp.ToolCallUpdateOpt{acp.WithUpdateTitle(title), acp.WithUpdateStatus(status)}
	if output != "" {
		options = append(options, acp.WithUpdateContent([]acp.ToolCallContent{textContent(fenced(output))}))
	}
	s.update(acp.UpdateToolCall(acp.ToolCallId(event.CallID), options...))
}

func textContent(markdown string) acp.ToolCallContent {
	return acp.ToolContent(acp.TextBlock(markdown))
}

// fenced keeps an editor from reading text as Markdown, whatever it holds.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
