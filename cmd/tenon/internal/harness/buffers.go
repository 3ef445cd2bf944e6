package harness

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

type buffer struct {
	text    string
	version int
}

type workspaceEdit struct {
	DocumentChanges []struct {
		Kind         string
		TextDocument struct {
			URI     string
			Version *int
		}
		Edits []struct {
			Range   Range
			NewText string
		}
	}
}

// URI is the file URI of a path under the root.
func (p *Project) URI(name string) string {
	return (&url.URL{Scheme: "file", Path: p.Path(name)}).String()
}

// Open opens a file with the text that it has on disk.
func (e *Editor) Open(name string) {
	e.t.Helper()
	uri, text := e.project.URI(name), strings.TrimPrefix(e.project.Read(name), "\uFEFF")
	e.state.Lock()
	defer e.state.Unlock()
	e.buffers[uri] = &buffer{text, 1}
	e.Notify("textDocument/didOpen",
		Object{"textDocument": Object{"uri": uri, "languageId": "plaintext", "version": 1, "text": text}})
}

// Type replaces the first occurrence of oldText in an open buffer, without saving.
func (e *Editor) Type(name, oldText, newText string) {
	e.t.Helper()
	e.state.Lock()
	defer e.state.Unlock()
	uri := e.project.URI(name)
	b := e.buffers[uri]
	before, after, found := strings.Cut(b.text, oldText)
	if !found {
		e.t.Fatalf("%s doesn't hold %q", name, oldText)
	}
	b.text = before + newText + after
	must(e.t, e.report(uri, Object{"range": Range{endOf(before), endOf(before + oldText)}, "text": newText}))
}

// Text is what an open buffer holds.
func (e *Editor) Text(name string) string {
	e.state.Lock()
	defer e.state.Unlock()
	return e.buffers[e.project.URI(name)].text
}

func (e *Editor) report(uri string, change Object) error {
	b := e.buffers[uri]
	b.version++
	return e.send(Object{"method": "textDocument/didChange", "params": Object{
		"textDocument": Object{"uri": uri, "version": b.version}, "contentChanges": []Object{change}}})
}

// applyEdit takes text edits to open buffers at their current version, and refuses anything else whole.
func (e *Editor) applyEdit(edit workspaceEdit) error {
	e.state.Lock()
	defer e.state.Unlock()
	for _, change := range edit.DocumentChanges {
		document := change.TextDocument
		if b := e.buffers[document.URI]; change.Kind != "" || b == nil || document.Version == nil ||
			*document.Version != b.version {
			return fmt.Errorf("not an edit to the current version of an open buffer: %+v", change)
		}
	}
	for _, change := range edit.DocumentChanges {
		b := e.buffers[change.TextDocument.URI]
		original := b.text
		for _, edit := range slices.Backward(change.Edits) {
			b.text = b.text[:offset(original, edit.Range.Start)] + edit.NewText +
				b.text[offset(original, edit.Range.End):]
		}
		if err := e.report(change.TextDocument.URI, Object{"text": b.text}); err != nil {
			return err
		}
	}
	return nil
}

func endOf(text string) Position {
	return Position{strings.Count(text, "\n"), len(text) - strings.LastIndexByte(text, '\n') - 1}
}

func offset(text string, position Position) int {
	start := 0
	for range position.Line {
		end := strings.IndexByte(text[start:], '\n')
		if end < 0 {
			return len(text)
		}
		start += end + 1
	}
	return min(start+position.Character, len(text))
}
