// Package diagnostics keeps what the editor's other language servers report, and shows it to a model.
package diagnostics

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"tenon/tools/internal/tool"
)

const maxShown = 200

// Diagnostic is one problem that the editor shows. Lines and columns count from 1.
type Diagnostic struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
	Column  int    `json:"column"`
	// Severity is "error", "warning", "information" or "hint".
	Severity string `json:"severity"`
	Source   string `json:"source,omitempty"`
	Message  string `json:"message"`
}

// String is the form in which a model reads a diagnostic.
func (d Diagnostic) String() string {
	text := fmt.Sprintf("%s:%d:%d: %s: %s", d.Path, d.Line, d.Column, d.Severity, d.Message)
	if d.Source != "" {
		text += " (" + d.Source + ")"
	}
	return text
}

// Board holds the latest diagnostics of each file. The zero value is ready to use.
type Board struct {
	mu     sync.Mutex
	byPath map[string][]Diagnostic
}

// Set replaces a file's diagnostics.
func (b *Board) Set(path string, diagnostics []Diagnostic) {
	diagnostics = slices.Clone(diagnostics)
	for i := range diagnostics {
		diagnostics[i].Path = path
	}
	slices.SortStableFunc(diagnostics, func(x, y Diagnostic) int { return cmp.Compare(x.Line, y.Line) })
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byPath == nil {
		b.byPath = map[string][]Diagnostic{}
	}
	if b.byPath[path] = diagnostics; len(diagnostics) == 0 {
		delete(b.byPath, path)
	}
}

// Under lists the diagnostics of a file or folder, by path and line. The root is ".".
func (b *Board) Under(scope string) []Diagnostic {
	b.mu.Lock()
	defer b.mu.Unlock()
	found := []Diagnostic{}
	for _, path := range slices.Sorted(maps.Keys(b.byPath)) {
		if scope == "." || path == scope || strings.HasPrefix(path, scope+"/") {
			found = append(found, b.byPath[path]...)
		}
	}
	return found
}

type arguments struct {
	Path string `json:"path,omitempty"`
}

// Tool is the diagnostics tool.
func (b *Board) Tool() tool.Tool {
	return tool.Define("diagnostics", "List what the person's editor flags in their text, without your staged edits.",
		tool.Reads, b.list)
}

func (b *Board) list(_ context.Context, request *tool.Request, args arguments) tool.Result {
	scope, err := request.Workspace.Resolve(cmp.Or(args.Path, "."))
	if err != nil {
		return tool.Fail(err)
	}
	found := b.Under(scope)
	return tool.Result{Text: describe(found), Data: map[string]any{"diagnostics": found}}
}

func describe(found []Diagnostic) string {
	if len(found) == 0 {
		return "The editor has reported no diagnostics there."
	}
	var lines []string
	for _, diagnostic := range found[:min(len(found), maxShown)] {
		lines = append(lines, diagnostic.String())
	}
	if len(found) > maxShown {
		lines = append(lines, fmt.Sprintf("[%d more. Name a path to see them.]", len(found)-maxShown))
	}
	return strings.Join(lines, "\n")
}
