package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tenon/agent/internal/history"
	"tenon/agent/internal/plan"
	"tenon/internal/api"
	"tenon/internal/instructions"
	"tenon/internal/picture"
	"tenon/internal/plaintext"
	"tenon/workspace"
)

const (
	maxPromptBytes   = 1 << 20
	maxAttachedBytes = 8 << 20
	maxSelections    = 100
	maxModelName     = 256
	titleLength      = 72
)

// ParsePlan reads a plan file: JSON or the line format, in UTF-8 or UTF-16, with any line ending.
func ParsePlan(data []byte) ([]Step, error) {
	steps, err := plan.Parse(data)
	if err != nil {
		return nil, badPlan(err)
	}
	return steps, nil
}

func badPlan(err error) error {
	return invalid("the plan can't be read, so nothing was run: %w", err)
}

func invalid(format string, args ...any) error {
	return workspace.Errorf(workspace.InvalidArgument, format, args...)
}

func (r Request) check() error {
	switch {
	case !slices.Contains([]Mode{"", ModeEdit, ModeAsk, ModePlan}, r.Mode):
		return invalid(`the mode is %.40q. Use "edit", "ask" or "plan"`, r.Mode)
	case len(r.Context) > maxSelections:
		return invalid("the context has %d places, and the most is %d. Name the rest in the prompt",
			len(r.Context), maxSelections)
	case len(r.Model) > maxModelName || strings.ContainsFunc(r.Model, unicode.IsControl):
		return invalid("%.40q is not the name of a model. Use one that the provider lists", r.Model)
	case r.Prompt != "" && len(r.Plan) > 0:
		return invalid("a task takes a prompt or a plan, not both")
	case r.Prompt != "" || r.Plan == nil:
		return checkPrompt(r.Prompt)
	}
	if err := plan.Check(r.Plan); err != nil {
		return badPlan(err)
	}
	return nil
}

// prompt checks a request, and puts what the person said in the form that is stored.
func (a *Agent) prompt(r Request) (history.Prompt, error) {
	if err := r.check(); err != nil {
		return history.Prompt{}, err
	}
	prompt := history.Prompt{
		ID: history.NewPromptID(), Text: r.Prompt, Mode: string(r.Mode), Model: strings.TrimSpace(r.Model),
	}
	prompt.Expanded = a.instructions().Expand(r.Prompt)
	for i, selection := range r.Context {
		switch {
		case slices.Contains(r.Context[:i], selection):
		case selection.Data == "":
			prompt.Context = append(prompt.Context, selection)
		default:
			attachment, err := a.attachment(selection.Path, []byte(selection.Data))
			if err != nil {
				return prompt, invalid("%.200s %w", selection.Path, err)
			}
			prompt.Attachments = append(prompt.Attachments, attachment)
		}
	}
	return prompt, nil
}

// Commands lists the saved prompts and the skills that a prompt can call for with a slash.
func (a *Agent) Commands() api.CommandList {
	return a.instructions().List()
}

func (a *Agent) instructions() *instructions.Reader {
	return instructions.NewReader(a.workspace, a.options.ConfigDir)
}

// attachment reads an image or a text. The error is a phrase that follows its name.
func (a *Agent) attachment(name string, data []byte) (history.Attachment, error) {
	if picture.Is(data) {
		image, err := picture.Fit(data)
		return history.Attachment{Name: name, Image: &image}, err
	}
	if len(data) > maxAttachedBytes {
		return history.Attachment{}, fmt.Errorf("is larger than %d MiB. Attach only the part that matters",
			maxAttachedBytes>>20)
	}
	text, ok := plaintext.Decode(data)
	if !ok {
		return history.Attachment{}, errors.New("is neither text nor a PNG, JPEG, GIF or WebP image, " +
			"so it can't be attached")
	}
	return history.Attachment{Name: name, Text: a.tools.Redact(text)}, nil
}

func checkPrompt(prompt string) error {
	switch {
	case strings.TrimSpace(prompt) == "":
		return invalid("the prompt is empty. Say what the task should do")
	case len(prompt) > maxPromptBytes:
		return invalid("the prompt is larger than %d MiB. Put the long part in a file, and name that",
			maxPromptBytes>>20)
	}
	return nil
}

// title is the start of the prompt, or of the plan, on one line.
func (r Request) title() string {
	text := strings.TrimSpace(r.Prompt)
	if text == "" {
		text = "Plan: " + cmp.Or(r.Plan[0].Description, r.Plan[0].String())
	}
	line, _, _ := strings.Cut(text, "\n")
	return strings.Join(strings.Fields(line), " ")
}
