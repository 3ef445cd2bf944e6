package loop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"tenon/agent/internal/history"
	"tenon/agent/internal/model"
	"tenon/agent/internal/prompt"
	"tenon/internal/api"
	"tenon/internal/instructions"
	"tenon/internal/picture"
	"tenon/tools"
)

const (
	mostDiagnostics = 20
	mostDiffsQuoted = 50
	// longestView is the most lines that view shows at once.
	longestView = 800
)

// brief delivers prompts that the turn has taken, with the context that the model lacks.
func (t *turn) brief(ctx context.Context, prompts []history.Prompt) {
	if len(prompts) == 0 || ctx.Err() != nil {
		return
	}
	transcript := t.Log.Transcript()
	briefing := prompt.Briefing{Prompts: prompts, Steering: t.briefed, Planning: t.planning}
	if transcript.Mode != "" && transcript.Mode != t.Mode {
		briefing.NewMode = t.Mode
	}
	addition := history.Addition{Prompts: len(prompts), LastPrompt: prompts[len(prompts)-1].ID, Mode: t.Mode}
	folders := foldersOf(transcript.Rules)
	var selected []string
	for _, said := range prompts {
		t.Emit(api.TaskEvent{
			Type: api.EventPrompt, PromptID: said.ID, Text: said.Text, Paths: said.Paths(),
			Turn: transcript.Turn, Mode: api.Mode(t.Mode), Model: t.client.Model,
		})
		room := t.window.share(4 * max(len(said.Context)+len(said.Attachments), 1))
		for _, selection := range said.Context {
			text, images := t.show(ctx, selection, room)
			briefing.Selections, addition.Images = append(briefing.Selections, text), append(addition.Images, images...)
			if path, err := t.Workspace.Resolve(selection.Path); err == nil {
				selected, folders = append(selected, path), append(folders, ancestors(path)...)
			}
		}
		for _, attachment := range said.Attachments {
			if attachment.Image != nil {
				addition.Images = append(addition.Images, *attachment.Image)
			}
			attachment.Text = clip(attachment.Text, room)
			briefing.Attachments = append(briefing.Attachments, attachment)
		}
	}
	if skills := t.skills(); len(transcript.Prompts) == 0 {
		briefing.Project = t.project(ctx, skills)
	}
	if !t.briefed {
		briefing.Diagnostics = t.diagnostics(selected)
	}
	briefing.Rules, addition.Rules = t.rules(folders, transcript.Rules)
	briefing.Decisions, addition.Decisions = t.Changeset.Decisions(transcript.Decisions)
	for i := mostDiffsQuoted; i < len(briefing.Decisions); i++ {
		briefing.Decisions[i].Diff = ""
	}
	addition.Role, addition.Text = model.User, briefing.String()
	t.Log.Add(addition)
	t.briefed, t.repeats = true, repeats{}
}

func (t *turn) project(ctx context.Context, skills []instructions.Command) prompt.Project {
	return prompt.Project{
		Probe: t.Tools.Probe(ctx), CheckCommand: t.Tools.CheckCommand(t.Changeset.View()), Skills: skills,
	}
}

// show renders a selection in so many bytes. It goes through view, so that a private file stays private.
func (t *turn) show(ctx context.Context, selection history.Selection, room int) (string, []picture.Image) {
	arguments := map[string]any{"path": selection.Path}
	if first := selection.StartLine; first > 0 {
		arguments["start_line"], arguments["end_line"] = first, min(max(first, selection.EndLine), first+longestView-1)
	}
	encoded, _ := json.Marshal(arguments) // a string and numbers always encode
	// With no changeset, since the lines are those of the person's own text.
	result := t.Tools.Call(ctx, tools.Call{Name: "view", Arguments: encoded, TaskID: t.ID, Seen: t.seen()})
	images := fitImage(&result)
	if !result.OK() {
		t.warn("The model is not shown %s: %s", selection.Path, result.Text)
	}
	text := t.fitText(result, room)
	// In a long selection the lines say enough.
	if exact := selection.Text; result.OK() && exact != "" && len(exact) <= min(room/4, 1000) {
		text += "\nThe exact text selected:\n" + exact
	}
	return text, images
}

// diagnostics lists the editor's errors and warnings: those of the selected files, then errors, then the rest.
func (t *turn) diagnostics(selected []string) []string {
	found := slices.DeleteFunc(t.Tools.Diagnostics("."), func(d tools.Diagnostic) bool {
		return d.Severity == "hint" || d.Severity == "information" || t.Workspace.Private(d.Path)
	})
	rank := func(d tools.Diagnostic) int {
		switch {
		case slices.Contains(selected, d.Path):
			return 0
		case d.Severity == "error":
			return 1
		}
		return 2
	}
	slices.SortStableFunc(found, func(a, b tools.Diagnostic) int { return rank(a) - rank(b) })
	var lines []string
	for _, d := range found[:min(len(found), mostDiagnostics)] {
		lines = append(lines, clip(d.String(), 400))
	}
	if more := len(found) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("The diagnostics tool lists %d more.", more))
	}
	return lines
}
