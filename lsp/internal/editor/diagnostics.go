package editor

import (
	"cmp"
	"math"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/tools"
)

// Source marks Tenon's own diagnostics.
const Source = "tenon"

// Diagnostic is a diagnostic as the editor sends it.
type Diagnostic struct {
	Range    api.InputRange              `json:"range"`
	Severity protocol.DiagnosticSeverity `json:"severity"`
	Source   string                      `json:"source"`
	Message  any                         `json:"message"` // a string or MarkupContent
}

var severities = map[protocol.DiagnosticSeverity]string{
	protocol.DiagnosticSeverityWarning:     "warning",
	protocol.DiagnosticSeverityInformation: "information",
	protocol.DiagnosticSeverityHint:        "hint",
}

// Foreign puts other servers' diagnostics in the form that tools show, and drops Tenon's own.
func Foreign(path string, diagnostics []Diagnostic) []tools.Diagnostic {
	var foreign []tools.Diagnostic
	for _, d := range diagnostics {
		if d.Source == Source {
			continue
		}
		message, _ := d.Message.(string)
		if markup, ok := d.Message.(map[string]any); ok {
			message, _ = markup["value"].(string)
		}
		foreign = append(foreign, tools.Diagnostic{
			Path: path, Line: fromOne(d.Range.Start.Line), EndLine: fromOne(max(d.Range.Start.Line, d.Range.End.Line)),
			Column: fromOne(d.Range.Start.Character), Severity: cmp.Or(severities[d.Severity], "error"),
			Source: d.Source, Message: message,
		})
	}
	return foreign
}

func fromOne(n float64) int {
	return int(max(0, min(n, math.MaxInt32-1))) + 1
}
