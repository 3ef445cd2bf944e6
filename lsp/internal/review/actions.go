package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/internal/words"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
	"tenon/workspace"
)

// titleWidth keeps a task's title short enough for a menu in 80 columns.
const titleWidth = 28

type actionParams struct {
	TextDocument editor.Identifier `json:"textDocument"`
	Range        api.InputRange    `json:"range"`
	Context      struct {
		Diagnostics []editor.Diagnostic            `json:"diagnostics"`
		Only        []protocol.CodeActionKind      `json:"only"`
		TriggerKind protocol.CodeActionTriggerKind `json:"triggerKind"`
	} `json:"context"`
}

func (r *Review) codeActions(ctx context.Context, params actionParams) ([]protocol.CodeAction, error) {
	document, isOpen := r.editor.Document(params.TextDocument.URI)
	rpc.Release(ctx)
	var actions []protocol.CodeAction
	for _, c := range r.reviewCommands(ctx, params) {
		actions = append(actions, action(protocol.CodeActionKindQuickFix, c))
	}
	if isOpen && !r.project.Workspace.Private(document.Path) {
		actions = append(actions, taskActions(r.editor.Rules, document, params)...)
	}
	return slices.DeleteFunc(actions, func(a protocol.CodeAction) bool {
		return !isWanted(*a.Kind, params.Context.Only)
	}), nil
}

func isWanted(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(wanted protocol.CodeActionKind) bool {
		return wanted == "" || strings.HasPrefix(string(kind)+".", string(wanted)+".")
	})
}

func action(kind protocol.CodeActionKind, c protocol.Command) protocol.CodeAction {
	return protocol.CodeAction{Title: editor.MessagePrefix + c.Title, Kind: &kind, Command: c}
}

func command(title, name string, argument any) protocol.Command {
	encoded, _ := protocol.Marshal(argument) // only Tenon's own plain structs come here
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{encoded}}
}

// reviewCommands lists what can be done about work under way, the most pressing first.
func (r *Review) reviewCommands(ctx context.Context, params actionParams) []protocol.Command {
	commands := r.answerCommands()
	if r.editor.Can.Review {
		return commands
	}
	p := r.pages.find(params.TextDocument.URI)
	marks := r.marksAt(params.TextDocument.URI)
	if at, ok := cmp.Or(p, &page{}).links[int(params.Range.Start.Line)]; ok && !p.altered.Load() {
		commands = append(commands, command("Go to "+at.String(), commandReview,
			target{From: params.TextDocument.URI, At: &at}))
	}
	commands = append(commands, selectionCommands(ctx, marks, params)...)
	for _, summary := range r.project.Workspace.Changesets(ctx) {
		at := slices.IndexFunc(marks, func(m mark) bool { return m.changeset.ID() == summary.ID })
		switch {
		case summary.Elsewhere:
		case at < 0:
			commands = append(commands, reviewCommand(summary))
		default:
			commands = append(commands, wholeCommands(summary, marks[at].changeset.Evidence(ctx), p,
				params.TextDocument.URI)...)
		}
	}
	commands = append(commands, r.taskCommands()...)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.decisions) > 0 {
		back := r.decisions[len(r.decisions)-1].takeBackCommand(params.TextDocument.URI)
		commands = append(commands, back)
	}
	return commands
}

// selectionCommands act on the hunks under the cursor or the selection.
func selectionCommands(ctx context.Context, marks []mark, params actionParams) (commands []protocol.Command) {
	first, last := params.Range.Start.Line, params.Range.End.Line
	if last > first && params.Range.End.Character == 0 {
		last--
	}
	marks = slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return !m.touches(first, last) })
	for len(marks) > 0 {
		// Hunks of one changeset in one state are settled together.
		n := 1
		for n < len(marks) && marks[n].changeset == marks[0].changeset && marks[n].Conflict == marks[0].Conflict {
			n++
		}
		commands = append(commands, hunkCommands(params.TextDocument.URI, marks[0].changeset.Evidence(ctx),
			marks[:n]...)...)
		marks = marks[n:]
	}
	return commands
}

func hunkCommands(from string, evidence api.Evidence, marks ...mark) []protocol.Command {
	chosen := target{From: from}
	chosen.ChangesetID = marks[0].changeset.ID()
	for _, m := range marks {
		// No revision is needed: a hunk whose text changes gets a new id.
		chosen.HunkIDs = append(chosen.HunkIDs, m.ID)
	}
	if !marks[0].Conflict {
		these := "this hunk"
		if len(marks) > 1 {
			these = fmt.Sprintf("these %d hunks", len(marks))
		}
		accept := "Accept " + these
		if project.Caution(evidence) != "" {
			accept += " anyway (" + label(evidence) + ")"
		}
		return []protocol.Command{command(accept, commandAccept, chosen),
			command("Reject "+these, commandReject, chosen)}
	}
	redo := reply{ChangesetID: chosen.ChangesetID, Redo: chosen.HunkIDs}
	return []protocol.Command{
		command("Keep my lines", commandReject, chosen), command("Take the proposal", commandSettle, chosen),
		command("Redo it on my lines", commandReply, redo),
	}
}

func reviewCommand(summary workspace.Summary) protocol.Command {
	title := fmt.Sprintf(`Review "%s" (%s)`, shorten(summary.Title, titleWidth), outcomes[summary.Outcome])
	return command(title, commandReview, api.Choice{ChangesetID: summary.ID})
}

// wholeCommands act on all of a changeset, from a file that it changes or from its page p.
func wholeCommands(summary workspace.Summary, evidence api.Evidence, p *page,
	from string) (commands []protocol.Command) {
	revision := summary.Revision
	if p != nil && *p.choice.Revision != revision {
		return []protocol.Command{command("Open the newer diff", commandReview, api.Choice{ChangesetID: summary.ID})}
	}
	all := target{Choice: api.Choice{ChangesetID: summary.ID, Revision: &revision}, From: from}
	if p == nil {
		commands = append(commands, reviewCommand(summary))
	}
	if summary.Conflicts == 0 {
		accept := "Accept all"
		if project.Caution(evidence) != "" {
			accept += " anyway"
		}
		title := fmt.Sprintf("%s (%s, %s)", accept, words.Count(summary.Hunks, "hunk"), label(evidence))
		commands = append(commands, command(title, commandAccept, all))
	}
	return append(commands, command("Reject all", commandReject, all),
		command("Verify: run the tests", commandVerify, all))
}
