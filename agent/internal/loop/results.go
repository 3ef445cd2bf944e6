package loop

import (
	"cmp"
	"fmt"

	"tenon/agent/internal/history"
	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
	"tenon/internal/api"
	"tenon/internal/describe"
	"tenon/internal/picture"
	"tenon/tools"
	"tenon/workspace"
)

// answer gives the model the result of one of a reply's calls.
func (t *turn) answer(j *job, calls int, warn bool) {
	// One result may take a quarter of the window, and several share a half.
	text := t.fitText(j.result, t.window.share(2*min(max(calls, 2), parallelReads)))
	if warn {
		text += "\n\n" + prompt.Repeating.String()
	}
	result := model.Result{CallID: j.ID, Text: cmp.Or(text, "Done."), Failed: !j.result.OK()}
	t.Log.Add(history.Addition{Message: model.Message{Role: model.User, Results: []model.Result{result}}})
}

// supplement follows a reply's results with what doesn't belong in one: images, which most servers refuse there,
// and the rules of the folders first touched, which a model would rightly distrust there.
func (t *turn) supplement(jobs []*job) {
	var folders []string
	var addition history.Addition
	var extra prompt.Supplement
	for _, j := range jobs {
		folders = append(folders, t.folders(j.Call)...)
		if j.images != nil {
			addition.Images = append(addition.Images, j.images...)
			extra.Images = append(extra.Images, t.paths(j.Call)...)
		}
	}
	extra.Rules, addition.Rules = t.rules(folders, t.Log.Transcript().Rules)
	if extra.Rules != nil || addition.Images != nil {
		addition.Role, addition.Text = model.User, extra.String()
		t.Log.Add(addition)
	}
}

// fitText is what the model reads of a result, in at most room bytes.
func (t *turn) fitText(result tools.Result, room int) string {
	text := cmp.Or(result.Brief, result.Text)
	if len(text) > room {
		t.forgetSeen() // the record would vouch for lines that were cut
	}
	return clip(text, room)
}

// fitImage scales the image of a result, if it has one. One that can't be sent turns the result into a failure.
func fitImage(result *tools.Result) []picture.Image {
	if result.Image == nil {
		return nil
	}
	image, err := picture.Fit(result.Image)
	if err != nil {
		result.Kind, result.Text = workspace.Unsupported, fmt.Sprintf("%s\nThe image %v.", result.Text, err)
		return nil
	}
	return []picture.Image{image}
}

func (t *turn) seen() *tools.Seen {
	if t.Memory.seen == nil {
		t.Memory.seen = new(tools.Seen)
	}
	return t.Memory.seen
}

func (t *turn) forgetSeen() {
	t.Memory.seen = nil
}

func (t *turn) callEvent(call model.Call) api.TaskEvent {
	words := describe.Of(call.Name, call.Object())
	return api.TaskEvent{
		Type: api.EventToolCall, CallID: call.ID, Name: call.Name, Arguments: call.Object(),
		Title: words.Title, Activity: words.Activity, Paths: t.resolve(words.Paths),
	}
}

func resultEvent(call model.Call, result tools.Result) api.TaskEvent {
	words := describe.ResultOf(call.Name, string(result.Kind), result.Text, result.Data)
	event := api.TaskEvent{
		Type: api.EventToolResult, CallID: call.ID, OK: result.OK(), Kind: string(result.Kind), Text: result.Text,
		Summary: words.Summary, Detail: words.Detail,
	}
	if words.Failed {
		event.Title = describe.Of(call.Name, call.Object()).Failure
	}
	return event
}
