package history

import (
	"cmp"
	"maps"
	"slices"

	"tenon/agent/internal/model"
	"tenon/internal/picture"
)

// Prompt is something that the person said.
type Prompt struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
	// Expanded, if set, is the saved prompt that Text calls for with a slash.
	Expanded    string       `json:"expanded,omitempty"`
	Context     []Selection  `json:"context,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Mode and Model, if set, become the task's once the prompt is taken.
	Mode  string `json:"mode,omitempty"`
	Model string `json:"model,omitempty"`
}

// Words are what the model is given.
func (p Prompt) Words() string {
	return cmp.Or(p.Expanded, p.Text)
}

// Paths names what comes with the prompt.
func (p Prompt) Paths() (paths []string) {
	for _, selection := range p.Context {
		paths = append(paths, selection.Path)
	}
	for _, attachment := range p.Attachments {
		paths = append(paths, attachment.Name)
	}
	return slices.Compact(paths)
}

// Selection is a place that the person points the model at.
type Selection struct {
	// Path is relative to the root, or absolute.
	Path string `json:"path"`
	// StartLine and EndLine are 1-based and inclusive. Zero means the whole file.
	StartLine int `json:"startLine,omitempty"`
	EndLine   int `json:"endLine,omitempty"`
	// Text, if set, is exactly what is selected within those lines.
	Text string `json:"text,omitempty"`
	// Data, if set, holds the bytes of a text or an image that is no file of the project. Path is then only its name.
	Data string `json:"-"`
}

// Attachment is a text or an image that came with a prompt.
type Attachment struct {
	Name  string         `json:"name"`
	Text  string         `json:"text,omitempty"`
	Image *picture.Image `json:"image,omitempty"`
}

// Addition is a message, with what it has told the model.
type Addition struct {
	model.Message
	// Prompts is how many of the waiting prompts it delivers. LastPrompt, the id of the last, outlasts a torn line.
	Prompts    int    `json:"prompts,omitempty"`
	LastPrompt string `json:"lastPrompt,omitempty"`
	// Mode, if set, is the one that the prompts are to be answered in.
	Mode string `json:"mode,omitempty"`
	// Rules has a digest of the rules that it quotes, by folder.
	Rules map[string]string `json:"rules,omitempty"`
	// Decisions, if set, counts the person's decisions on the changeset that the model has now heard of.
	Decisions int `json:"decisions,omitempty"`
	// Replaces is set for a summary, which takes the place of every earlier message.
	Replaces bool `json:"replaces,omitempty"`
}

// Transcript is what a task's model has been told and has said.
// It is a value: the log never changes one that it gave out.
type Transcript struct {
	Messages []model.Message
	// Prompts have reached the model, and Waiting ones have yet to.
	Prompts, Waiting []Prompt
	Mode             string
	Rules            map[string]string
	Decisions        int
	// Turn counts the turns that have begun.
	Turn int
}

func (t *Transcript) add(addition *Addition) {
	if addition.Replaces {
		t.Messages, t.Rules = nil, nil
	}
	t.addMessage(addition.Message)
	delivered := min(max(addition.Prompts, 0), len(t.Waiting))
	if addition.LastPrompt != "" {
		delivered = t.indexOf(addition.LastPrompt) + 1
	}
	t.Prompts = append(t.Prompts, t.Waiting[:delivered]...)
	t.Waiting = t.Waiting[delivered:]
	t.Mode, t.Decisions = cmp.Or(addition.Mode, t.Mode), max(t.Decisions, addition.Decisions)
	if len(addition.Rules) > 0 {
		rules := map[string]string{}
		maps.Copy(rules, t.Rules)
		maps.Copy(rules, addition.Rules)
		t.Rules = rules
	}
}

// addMessage keeps the conversation one that providers accept, even if a line of the log was lost:
// the person speaks first, and each call has one result, in order.
func (t *Transcript) addMessage(message model.Message) {
	if len(t.Messages) == 0 && message.Role == model.Assistant {
		t.Messages = append(t.Messages, model.Message{
			Role: model.User, Text: "(The start of this conversation was lost.)",
		})
	}
	skipped := t.unanswered()
	if len(message.Results) > 0 {
		at := slices.IndexFunc(skipped, func(call model.Call) bool { return call.ID == message.Results[0].CallID })
		if at < 0 {
			return
		}
		skipped = skipped[:at]
	}
	for _, call := range skipped {
		t.Messages = append(t.Messages, interrupted(call))
	}
	t.Messages = append(t.Messages, message)
}

func interrupted(call model.Call) model.Message {
	const text = "The task was interrupted, and this call may or may not have run. Check before you repeat it."
	return model.Message{Role: model.User, Results: []model.Result{{CallID: call.ID, Failed: true, Text: text}}}
}

// unanswered lists the calls of the latest reply that have no result.
func (t *Transcript) unanswered() []model.Call {
	answered := 0
	for _, message := range slices.Backward(t.Messages) {
		if message.Role == model.Assistant {
			return message.Calls[min(answered, len(message.Calls)):]
		}
		answered += len(message.Results)
	}
	return nil
}

// indexOf finds a waiting prompt, or is -1.
func (t *Transcript) indexOf(promptID string) int {
	return slices.IndexFunc(t.Waiting, func(p Prompt) bool { return p.ID != "" && p.ID == promptID })
}
