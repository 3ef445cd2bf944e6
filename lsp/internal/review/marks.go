package review

import (
	"strings"

	"go.lsp.dev/protocol"

	"tenon/workspace"
)

// mark is an unresolved hunk at its place in a document or a page.
type mark struct {
	workspace.Hunk
	changeset *workspace.Changeset
	path      string
	span      protocol.Range // without the last line end, so that it stays on its own lines
}

func (m mark) touches(first, last float64) bool {
	return first <= float64(m.span.End.Line) && last >= float64(m.span.Start.Line)
}

// marksAt finds the marks of an open document or a diff page.
func (r *Review) marksAt(location string) []mark {
	if r.editor.Can.Review {
		return nil
	}
	if p := r.pages.find(location); p != nil && !p.altered.Load() {
		return r.pageMarks(p)
	}
	if path, ok := r.editor.Path(location); ok {
		return r.fileMarks(path)
	}
	return nil
}

func (r *Review) fileMarks(path string) (marks []mark) {
	for _, changeset := range r.project.Workspace.Held() {
		file, _ := changeset.File(path)
		ranges := r.editor.Ranges(path, file.Text)
		for _, hunk := range file.Hunks {
			lines := strings.TrimSuffix(strings.TrimSuffix(file.Text[hunk.Start:hunk.End], "\n"), "\r")
			// A file's last line end starts no line that the cursor could reach.
			start := min(hunk.Start, len(strings.TrimSuffix(file.Text, "\n")))
			marks = append(marks, mark{hunk, changeset, file.Path, ranges(start, start+len(lines))})
		}
	}
	return marks
}

// pageMarks leaves out the hunks that have been resolved since the page was written.
func (r *Review) pageMarks(p *page) (marks []mark) {
	changeset, err := r.project.Changeset(p.choice.ChangesetID)
	if err != nil {
		return nil
	}
	path, hunks := "", map[string]workspace.Hunk{}
	for _, s := range p.sections {
		if s.path != path {
			path = s.path
			file, _ := changeset.File(path)
			for _, hunk := range file.Hunks {
				hunks[hunk.ID] = hunk
			}
		}
		if hunk, ok := hunks[s.hunkID]; ok {
			marks = append(marks, mark{hunk, changeset, path, lineRange(s.first, s.last)})
		}
	}
	return marks
}

func lineRange(first, last int) protocol.Range {
	return protocol.Range{Start: protocol.Position{Line: uint32(first)}, End: protocol.Position{Line: uint32(last)}}
}
