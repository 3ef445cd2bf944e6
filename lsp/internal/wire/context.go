package wire

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/internal/picture"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
	"tenon/workspace"
)

// Moment is the text that the positions in a request refer to. Take it before later messages are handled.
type Moment struct {
	editor    *editor.Editor
	workspace *workspace.Workspace
	view      *workspace.View
	open      map[string]*editor.Document
}

// Now is the present Moment.
func Now(e *editor.Editor, w *workspace.Workspace) Moment {
	return Moment{e, w, w.View(), e.Documents()}
}

// Selections resolves a prompt's context.
func (m Moment) Selections(context []api.Location) (selections []agent.Selection, _ error) {
	for _, location := range context {
		selection, err := m.selection(location)
		if err != nil {
			return nil, rpc.InvalidParams("The task's context can't be used: %v", err)
		}
		selections = append(selections, selection)
	}
	return selections, nil
}

func (m Moment) selection(l api.Location) (agent.Selection, error) {
	if payload, isData := strings.CutPrefix(l.URI, "data:"); isData {
		data, err := decodeData(payload)
		return attachment(cmp.Or(l.Name, "attachment"), data, err)
	}
	path, inRoot := m.editor.Path(l.URI)
	if !inRoot {
		var isFile bool
		if path, isFile = editor.FilePath(l.URI); !isFile {
			return agent.Selection{}, fmt.Errorf("%.200q is not a file. Save it in the project first", l.URI)
		}
	}
	if l.Range != nil {
		return m.span(path, *l.Range)
	}
	// The person may attach a file that no tool could read, but not a private one.
	if _, err := m.view.Resolve(path); inRoot || err == nil {
		return agent.Selection{Path: path}, nil
	}
	data, err := m.readOutside(path)
	return attachment(cmp.Or(l.Name, path), data, err)
}

func (m Moment) span(path string, span api.InputRange) (agent.Selection, error) {
	document, err := m.view.Read(path)
	if err != nil {
		return agent.Selection{}, err
	}
	text := document.Text
	if own := m.open[document.Path]; own != nil {
		text = own.Text // the view may show another editor's
	}
	start, end := m.editor.Rules.Map(text).Span(span)
	// A position after the last line end is on no line that tools know.
	first := 1 + strings.Count(text[:min(start, max(0, len(text)-1))], "\n")
	selected := text[start:end]
	last := first + strings.Count(strings.TrimSuffix(selected, "\n"), "\n")
	return agent.Selection{Path: document.Path, StartLine: first, EndLine: last, Text: selected}, nil
}

func attachment(name string, data []byte, err error) (agent.Selection, error) {
	switch {
	case err != nil:
		return agent.Selection{}, fmt.Errorf("%.200s can't be attached: %w", name, err)
	case len(data) == 0:
		return agent.Selection{}, fmt.Errorf("%.200s is empty", name)
	case len(data) > picture.MaxBytes:
		return agent.Selection{}, fmt.Errorf("%.200s is larger than %d MiB", name, picture.MaxBytes>>20)
	}
	return agent.Selection{Path: name, Data: string(data)}, nil
}

// decodeData takes what follows "data:". The media type is ignored, since the content shows what it is.
func decodeData(payload string) ([]byte, error) {
	header, encoded, found := strings.Cut(payload, ",")
	if !found {
		return nil, errors.New("a data: URI needs a comma before its content")
	}
	if strings.HasSuffix(header, ";base64") {
		return base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	}
	text, err := url.PathUnescape(encoded)
	return []byte(text), err
}

func (m Moment) readOutside(path string) ([]byte, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if m.workspace.Private(filepath.Base(path)) || m.workspace.Private(filepath.Base(resolved)) {
		return nil, errors.New("it is private")
	}
	file, err := os.OpenFile(resolved, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a named pipe would hang
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errors.New("it is not a regular file"))
	}
	return io.ReadAll(io.LimitReader(file, picture.MaxBytes+1))
}
