package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tenon/internal/api"
	"tenon/internal/linediff"
	"tenon/internal/project"
	"tenon/workspace"
)

const (
	contextLines = 3
	pageWidth    = 72 // leaves room for a gutter in 80 columns
)

// showDiff opens a changeset's diff, under what its task said of it.
func (r *Review) showDiff(ctx context.Context, changeset *workspace.Changeset) error {
	snapshot := changeset.SnapshotOf(ctx, workspace.Parts{Files: true, Checks: true})
	if len(snapshot.Files) == 0 {
		return workspace.Errorf(workspace.Stale, `Nothing of "%s" is pending.`, shorten(snapshot.Title, 40))
	}
	p := diffPage(snapshot, r.answerOf(snapshot.TaskID))
	r.noteCaution(snapshot.ID, project.Caution(snapshot.Evidence()))
	r.mu.Lock()
	r.reviewed = p.choice
	r.mu.Unlock()
	return r.showPage(ctx, p, snapshot.Title, ".diff")
}

func diffPage(snapshot workspace.Snapshot, answer string) *page {
	p := &page{choice: api.Choice{ChangesetID: snapshot.ID, Revision: &snapshot.Revision}, links: map[int]place{}}
	evidence := snapshot.Evidence()
	p.comment(snapshot.Title)
	p.addEvidence(evidence)
	if answer != "" {
		p.comment("\n" + answer)
	}
	p.comment("\nAccept or reject with a code action: all from here, or on one hunk.")
	for _, file := range snapshot.Files {
		p.addFile(file, evidence)
	}
	return p
}

// comment adds wrapped prose that can't be taken for part of the diff.
func (p *page) comment(text string) {
	for line := range strings.Lines(wrap(text, pageWidth-2)) {
		p.lines = append(p.lines, strings.TrimRight("# "+line, " \r\n"))
	}
}

// addFile gives each hunk a section of its own, so that a line of the page names one hunk.
func (p *page) addFile(file workspace.File, evidence api.Evidence) {
	before, after := "a/"+cmp.Or(file.From, file.Path), "b/"+file.Path
	switch file.Change {
	case workspace.Create:
		before = "/dev/null"
	case workspace.Delete:
		after = "/dev/null"
	}
	p.lines = append(p.lines, "", "--- "+oneLine(before), "+++ "+oneLine(after))

	shown, line, shift := 0, 1, 0 // the offset and line up to which the text is behind us, and the lines added so far
	for i, hunk := range file.Hunks {
		lead, trail, end := "", "", shown
		if hunk.Note == "" && hunk.Start >= shown {
			limit := len(file.Text)
			if i+1 < len(file.Hunks) {
				limit = max(hunk.End, file.Hunks[i+1].Start)
			}
			lead, trail = lastLines(file.Text[shown:hunk.Start]), firstLines(file.Text[hunk.End:limit])
			line += strings.Count(file.Text[shown:hunk.Start-len(lead)], "\n")
			end = hunk.End + len(trail)
		}
		kept := linediff.CountLines(lead) + linediff.CountLines(trail)
		removed, added := kept+linediff.CountLines(presentText(hunk)), kept+linediff.CountLines(hunk.NewText)

		first := len(p.lines)
		header := "@@"
		if removed+added > 0 {
			header = fmt.Sprintf("@@ -%s +%s @@", span(line, removed), span(line+shift, added))
		}
		header = strings.TrimSpace(header + " " + remark(hunk))
		for _, warning := range project.WarningsAbout(evidence, file.Path, hunk.ID) {
			header += " WARNING: " + oneLine(warning)
		}
		p.lines = append(p.lines, header)
		p.add(" ", lead)
		p.addChange(hunk)
		p.add(" ", trail)
		p.sections = append(p.sections, section{
			path: file.Path, hunkID: hunk.ID, first: first, last: len(p.lines) - 1,
			line: line - 1 + linediff.CountLines(lead), newLine: line + shift,
		})
		if end > shown {
			shown, line = end, line+removed
		}
		shift += added - removed
	}
}

// addChange shows what accepting a hunk would do. For a conflict, that is after taking the proposal.
func (p *page) addChange(hunk workspace.Hunk) {
	for i, text := range []string{presentText(hunk), hunk.NewText} {
		p.add([]string{"-", "+"}[i], text)
		if text != "" && !strings.HasSuffix(text, "\n") {
			p.lines = append(p.lines, `\ No newline at end of file`)
		}
	}
}

func presentText(hunk workspace.Hunk) string {
	if hunk.Conflict {
		return hunk.CurrentText
	}
	return hunk.OldText
}

func remark(hunk workspace.Hunk) string {
	if hunk.Conflict {
		return "CONFLICT: - is yours, + is the proposal"
	}
	return oneLine(hunk.Note)
}

func span(first, count int) string {
	if count == 0 {
		first--
	}
	return fmt.Sprintf("%d,%d", first, count)
}

func firstLines(text string) string {
	rest := text
	for range contextLines {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return text[:len(text)-len(rest)]
}

func lastLines(text string) string {
	start := len(text)
	for range contextLines {
		start = strings.LastIndexByte(text[:max(0, start-1)], '\n') + 1
	}
	return text[start:]
}
