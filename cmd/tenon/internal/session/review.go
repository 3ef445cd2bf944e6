package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

const contextLines = 3

var (
	pendingChoices = []terminal.Choice{
		{Key: "y", Label: "accept"}, {Key: "n", Label: "reject"}, {Key: "s", Label: "skip"},
		{Key: "a", Label: "accept file"}, {Key: "d", Label: "reject file"}, {Key: "q", Label: "quit"},
	}
	conflictChoices = []terminal.Choice{
		{Key: "m", Label: "mine"}, {Key: "t", Label: "theirs"}, {Key: "s", Label: "skip"}, {Key: "q", Label: "quit"},
	}
)

// review gathers the person's decisions. Nothing happens until the end, so they make one apply and one undo.
type review struct {
	*Session
	changeset api.Changeset
	shown     int
	decisions Decisions
}

// Review asks about each hunk on a line of its own, which needs no terminal, and then carries out the answers.
// An interrupt carries out none.
func (s *Session) Review(ctx context.Context, changeset api.Changeset) error {
	r := review{Session: s, changeset: changeset}
	for _, file := range changeset.Files {
		if !r.step(ctx, file) {
			break
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.CarryOut(ctx, changeset, r.decisions)
}

// step asks about each hunk of a file, and returns false when the person has had enough.
func (r *review) step(ctx context.Context, file api.ChangedFile) bool {
	// A file with no text, such as a binary, is shown without context.
	sides, _ := r.Sides(ctx, r.changeset.ID, file.Path)
	lines := slices.Collect(strings.Lines(sides.Current))
	forRest := ""
	for _, hunk := range file.Hunks {
		r.shown++
		answer := forRest
		if answer == "" || answer == "a" && hunk.Conflicts() {
			answer = r.ask(ctx, file, hunk, lines)
		}
		switch answer {
		case "y", "a":
			r.decisions.Accept = append(r.decisions.Accept, hunk.ID)
		case "n", "d", "m":
			r.decisions.Reject = append(r.decisions.Reject, hunk.ID)
		case "t":
			r.decisions.Theirs = append(r.decisions.Theirs, hunk.ID)
		case "q", "":
			return false
		}
		if answer == "a" || answer == "d" {
			forRest = answer
		}
	}
	return true
}

func (r *review) ask(ctx context.Context, file api.ChangedFile, hunk api.Hunk, lines []string) string {
	out, start := r.term.Out, min(hunk.Range.Start.Line, len(lines))
	out.Print(terminal.Plain, "\n")
	out.Linef(terminal.Bold, "%s", heading(file, hunk))
	question, choices := "Accept this hunk?", pendingChoices
	if hunk.Conflicts() {
		out.Linef(terminal.Yellow, "These lines changed after the hunk was staged: - is yours, + is the proposal.")
		question, choices = "Keep which side?", conflictChoices
	}
	oldLines := slices.Collect(strings.Lines(draw.OldText(hunk)))
	end := min(start+len(oldLines), len(lines))
	printLines(out, terminal.Plain, " ", lines[max(0, start-contextLines):start])
	printLines(out, terminal.Red, "-", oldLines)
	printLines(out, terminal.Green, "+", slices.Collect(strings.Lines(hunk.NewText)))
	printLines(out, terminal.Plain, " ", lines[end:min(end+contextLines, len(lines))])
	return r.term.Choose(ctx, fmt.Sprintf("(%d/%d) %s", r.shown, r.changeset.HunkCount(), question), choices...)
}

func heading(file api.ChangedFile, hunk api.Hunk) string {
	words := []string{fmt.Sprintf("%s:%d", file.Path, hunk.Range.Start.Line+1)}
	if hunk.Symbol != "" {
		words = append(words, "in "+hunk.Symbol)
	}
	if hunk.Note != "" {
		words = append(words, "("+hunk.Note+")")
	} else if file.Change != "modify" {
		words = append(words, "("+strings.TrimSpace(file.Change+" "+file.From)+")")
	}
	return strings.Join(words, " ")
}

func printLines(out *terminal.Stream, style terminal.Style, prefix string, lines []string) {
	for _, line := range lines {
		out.Linef(style, "%s%s", prefix, line)
	}
}
