package loop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tenon/agent/internal/history"
	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
	"tenon/internal/picture"
)

const mostStagedListed = 100

// The reasons to compact.
const (
	windowFull     = "The conversation is filling the model's window"
	staleReasoning = "The provider no longer accepts the reasoning in this conversation"
)

// compact replaces the whole conversation with one message: providers refuse a history that was edited in part.
// The model summarises the work. The rules and the person's prompts are carried over as they are.
func (t *turn) compact(ctx context.Context, why string) error {
	t.notice(why + ", so it is being summarised.")
	transcript := t.Log.Transcript()
	summary, err := t.summarise(ctx, transcript.Messages)
	if err != nil {
		return err
	}
	snapshot := t.Changeset.Snapshot(ctx)
	handover := prompt.Handover{
		Project: t.project(ctx, t.skills()),
		Prompts: transcript.Prompts, Summary: clip(summary, t.window.share(6)),
		Staged: snapshot.Files[:min(len(snapshot.Files), mostStagedListed)], Tested: snapshot.Tested,
		Approved: t.Mode == Plan && !t.planning,
	}
	addition := history.Addition{Replaces: true}
	handover.Rules, addition.Rules = t.rules(foldersOf(transcript.Rules), nil)
	addition.Role, addition.Text, addition.Images = model.User, handover.String(), latestImages(transcript.Prompts)
	t.Log.Add(addition)
	t.forgetSeen()
	t.window.surplus = 0
	t.repeats = repeats{} // the model is told to view its files again
	return nil
}

// latestImages are the last few that were pasted into prompts. Unlike a file, they can't be viewed again.
func latestImages(prompts []history.Prompt) (images []picture.Image) {
	const most = 3
	for _, said := range prompts {
		for _, attachment := range said.Attachments {
			if attachment.Image != nil {
				images = append(images, *attachment.Image)
			}
		}
	}
	return images[max(len(images)-most, 0):]
}

// summarise sends the conversation as plain text, cut to fit, since the conversation itself may be what doesn't.
func (t *turn) summarise(ctx context.Context, messages []model.Message) (string, error) {
	const smallestPart = 32
	for part := 2; ; part *= 2 {
		text := prompt.Summarise(record(messages, t.window.share(part)))
		request := model.Request{Messages: []model.Message{{Role: model.User, Text: text}}}
		reply, err := t.client.Ask(ctx, request, model.Listener{Notice: t.notice})
		if err == nil {
			t.count(reply.Usage, reply.Usage.Output)
			return cmp.Or(strings.TrimSpace(reply.Text), record(messages, t.window.share(6))), nil
		}
		if !model.IsOverflow(err) || part == smallestPart {
			return "", err
		}
		t.window.overflowed(request)
	}
}

// record renders messages in at most limit bytes. Long parts are cut first, and the middle of the whole only then.
// The first message, which holds any earlier summary, and the latest keep more than the rest.
func record(messages []model.Message, limit int) string {
	const shortestPart = 200
	for longest := limit; ; longest /= 2 {
		var text strings.Builder
		for i, message := range messages {
			room := longest
			if i == 0 || i == len(messages)-1 {
				room = max(longest, limit/4)
			}
			if message.Text != "" {
				fmt.Fprintf(&text, "%s: %s\n", message.Role, clip(message.Text, room))
			}
			for _, call := range message.Calls {
				fmt.Fprintf(&text, "call: %s %s\n", call.Name, clip(call.Arguments, room))
			}
			for _, result := range message.Results {
				fmt.Fprintf(&text, "result: %s\n", clip(result.Text, room))
			}
		}
		if text.Len() <= limit || longest/2 < shortestPart {
			return clip(text.String(), limit)
		}
	}
}
