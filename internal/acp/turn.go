package acp

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/coder/acp-go-sdk"

	"tenon/internal/api"
)

// prompt runs one turn, and then offers what it staged.
func (s *session) prompt(ctx context.Context, blocks []acp.ContentBlock) (acp.StopReason, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	text, attached, err := readPrompt(blocks)
	if err != nil {
		return "", err
	}
	switch strings.TrimSpace(text) {
	case "/pending":
		return acp.StopReasonEndTurn, s.offerPending(ctx)
	case "/undo":
		return acp.StopReasonEndTurn, s.undo(ctx)
	}
	before, _ := s.pending(ctx) // a new session has nothing
	taskID, err := s.send(context.WithoutCancel(ctx), text, attached)
	if err != nil {
		return "", err
	}
	// The turn ends with an event even when it is cancelled.
	disarm := context.AfterFunc(ctx, func() {
		_ = s.tenon.Call(context.WithoutCancel(ctx), "tenon/task/cancel", api.TaskParams{TaskID: taskID}, nil)
	})
	defer disarm()
	var done api.TaskEvent
	select {
	case done = <-s.done:
	case <-s.tenon.Done():
		return "", errors.New("the project's server has stopped. What was staged is kept: open this conversation again")
	}
	if done.Status == api.Cancelled {
		return acp.StopReasonCancelled, nil
	}
	if after, err := s.pending(ctx); err != nil {
		return "", err
	} else if after.HunkCount() > 0 && after.Revision != before.Revision {
		if err := s.offer(ctx, after); err != nil {
			return "", err
		}
	}
	switch done.Status {
	case api.Failed:
		return "", errors.New(done.Message)
	case api.Limit:
		return acp.StopReasonMaxTurnRequests, nil
	}
	return acp.StopReasonEndTurn, nil
}

func (s *session) task() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.taskID
}

func (s *session) send(ctx context.Context, text string, attached []api.Location) (taskID string, _ error) {
	s.mu.Lock()
	params := api.SendParams{TaskID: s.taskID, Prompt: text, Mode: s.mode, Model: s.model, Context: attached}
	s.mu.Unlock()
	select {
	case <-s.done: // of a turn that another client began
	default:
	}
	if params.TaskID != "" {
		return params.TaskID, s.tenon.Call(ctx, "tenon/task/send", params, nil)
	}
	var started api.TaskStarted
	start := api.TaskStart{Prompt: text, Mode: params.Mode, Model: params.Model, Context: attached}
	if err := s.tenon.Call(ctx, "tenon/task/start", start, &started); err != nil {
		return "", err
	}
	s.mu.Lock()
	s.taskID = started.TaskID
	s.mu.Unlock()
	if err := s.store(started.TaskID); err != nil {
		s.say("This conversation can be reopened only from the list of sessions: " + err.Error())
	}
	return started.TaskID, nil
}

func readPrompt(blocks []acp.ContentBlock) (_ string, attached []api.Location, _ error) {
	var text strings.Builder
	attach := func(name, encoded string) {
		if encoded != "" { // an empty file is only named
			attached = append(attached, api.Location{Name: name, URI: "data:;base64," + encoded})
		}
	}
	for _, block := range blocks {
		switch {
		case block.Text != nil:
			text.WriteString(block.Text.Text)
		case block.Image != nil:
			attach("image", block.Image.Data)
		case block.ResourceLink != nil:
			text.WriteString(block.ResourceLink.Uri) // the model can view it, even if it is a folder
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			contents := block.Resource.Resource.TextResourceContents
			text.WriteString(contents.Uri)
			attach(contents.Uri, base64.StdEncoding.EncodeToString([]byte(contents.Text)))
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			contents := block.Resource.Resource.BlobResourceContents
			attach(contents.Uri, contents.Blob)
		default:
			return "", nil, errors.New("a prompt can hold only text, files and images. Send it again without the rest")
		}
	}
	if strings.TrimSpace(text.String()) == "" && attached != nil {
		return "See what is attached.", attached, nil
	}
	return text.String(), attached, nil
}
