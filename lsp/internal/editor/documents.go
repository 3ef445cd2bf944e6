package editor

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/uri"

	"tenon/internal/api"
)

// Buffers is the layer of the workspace that holds open documents.
type Buffers interface {
	BufferPath(file string) (string, bool)
	SetBuffer(path, text string, version int)
	BufferSaved(path string)
	CloseBuffer(path string)
}

// Document is an open file under the root.
type Document struct {
	URI     uri.URI // as the editor spells it
	Path    string  // as the workspace names it
	Text    string
	Version int
}

// Identifier names a document in a message from the editor.
type Identifier struct {
	URI     string `json:"uri"`
	Version *int   `json:"version"`
}

// OpenParams are the params of didOpen.
type OpenParams struct {
	TextDocument struct {
		URI     string  `json:"uri"`
		Version int     `json:"version"`
		Text    *string `json:"text"`
	} `json:"textDocument"`
}

// ChangeParams are the params of didChange. In protocol's own type, a range
// that doesn't fit decodes as a change of the whole document.
type ChangeParams struct {
	TextDocument   Identifier `json:"textDocument"`
	ContentChanges []struct {
		Range *api.InputRange `json:"range"`
		Text  *string         `json:"text"`
	} `json:"contentChanges"`
}

// CloseParams are the params of didClose and didSave.
type CloseParams struct {
	TextDocument Identifier `json:"textDocument"`
}

var errNoText = errors.New("its text is missing")

// Attach names the workspace that open documents are reported to.
func (e *Editor) Attach(buffers Buffers) {
	e.buffers = buffers
}

// DidOpen starts to follow a document, unless it is outside the root.
func (e *Editor) DidOpen(params OpenParams) error {
	opened := params.TextDocument
	if opened.Text == nil {
		return errNoText
	}
	path, ok := e.Path(opened.URI)
	if !ok {
		return nil
	}
	file, _ := FilePath(opened.URI)
	e.store(file, Document{uri.URI(opened.URI), path, *opened.Text, opened.Version})
	return nil
}

// DidChange makes all of the changes or none.
func (e *Editor) DidChange(params ChangeParams) error {
	document, ok := e.Document(params.TextDocument.URI)
	if !ok {
		return nil
	}
	for i, change := range params.ContentChanges {
		switch {
		case change.Text == nil:
			return fmt.Errorf("change %d of %s: %w", i+1, document.Path, errNoText)
		case change.Range == nil:
			document.Text = *change.Text
		default:
			start, end := e.Rules.Map(document.Text).Span(*change.Range)
			document.Text = document.Text[:start] + *change.Text + document.Text[end:]
		}
	}
	if version := params.TextDocument.Version; version != nil {
		document.Version = *version
	}
	file, _ := FilePath(params.TextDocument.URI)
	e.store(file, document)
	return nil
}

// store makes document the one that counts for its path. The workspace is told
// outside the lock, in order all the same, since only the read loop comes here.
func (e *Editor) store(file string, document Document) {
	e.mu.Lock()
	e.byFile[file], e.byPath[document.Path] = &document, &document
	e.mu.Unlock()
	e.buffers.SetBuffer(document.Path, document.Text, document.Version)
}

// DidSave passes on that the editor has written a document.
func (e *Editor) DidSave(params CloseParams) error {
	if path, ok := e.Path(params.TextDocument.URI); ok {
		e.buffers.BufferSaved(path)
	}
	return nil
}

// DidClose forgets a document. If its file is open under another name too, that one counts now.
func (e *Editor) DidClose(params CloseParams) error {
	file, _ := FilePath(params.TextDocument.URI)
	e.mu.Lock()
	closed := e.byFile[file]
	delete(e.byFile, file)
	if closed == nil || e.byPath[closed.Path] != closed {
		e.mu.Unlock()
		return nil
	}
	for otherFile, other := range e.byFile {
		if other.Path == closed.Path {
			e.mu.Unlock()
			e.store(otherFile, *other)
			return nil
		}
	}
	delete(e.byPath, closed.Path)
	e.mu.Unlock()
	e.buffers.CloseBuffer(closed.Path)
	return nil
}

// Document returns the open document at a URI.
func (e *Editor) Document(location string) (Document, bool) {
	file, ok := FilePath(location)
	if !ok {
		return Document{}, false
	}
	return e.find(e.byFile, file)
}

// opened returns the open document that the workspace calls path.
func (e *Editor) opened(path string) (Document, bool) {
	return e.find(e.byPath, path)
}

func (e *Editor) find(index map[string]*Document, key string) (Document, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if document := index[key]; document != nil {
		return *document, true
	}
	return Document{}, false
}

// Documents are the open documents as they are now, by the workspace's name for each.
func (e *Editor) Documents() map[string]*Document {
	e.mu.Lock()
	defer e.mu.Unlock()
	return maps.Clone(e.byPath)
}

// OpenPaths lists the open files.
func (e *Editor) OpenPaths() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Keys(e.byPath))
}
