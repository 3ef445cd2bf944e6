package wire

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"go.lsp.dev/uri"

	"tenon/internal/project"
	"tenon/lsp/internal/editor"
	"tenon/tools"
	"tenon/workspace"
)

// Result is the envelope of a tool call or a changeset action.
type Result struct {
	OK        bool       `json:"ok"`
	Text      string     `json:"text"`
	Data      any        `json:"data,omitzero"`
	Error     *Fault     `json:"error,omitzero"`
	Changeset *Changeset `json:"changeset,omitzero"`
}

// Fault classifies a failure.
type Fault struct {
	Kind      workspace.Kind `json:"kind"`
	Retryable bool           `json:"retryable"`
}

// Applied is the data of an apply or an undo.
type Applied struct {
	Files    []Touched `json:"files"`
	Installs []string  `json:"installs"`
	Partial  bool      `json:"partial"`
}

// Touched is a file that an apply or an undo changed.
type Touched struct {
	Path string  `json:"path"`
	URI  uri.URI `json:"uri"`
	Open bool    `json:"open"`
}

// ResultOf renders a result for an editor.
func ResultOf(ctx context.Context, e *editor.Editor, r tools.Result) Result {
	result := Result{OK: r.OK(), Text: bound(r.Text)}
	switch data := r.Data.(type) {
	case nil:
	case project.Applied:
		applied := Applied{Installs: data.Installs, Partial: data.Partial}
		for _, file := range data.Files {
			applied.Files = append(applied.Files, Touched{file.Path, e.URI(file.Path), file.Open})
		}
		result.Data = applied
	default:
		result.Data = Plain(data)
	}
	if !r.OK() {
		result.Error = &Fault{r.Kind, r.Retryable}
	}
	if r.Changeset != nil {
		result.Changeset = ChangesetOf(ctx, e, r.Changeset)
	}
	return result
}

// bound holds the text of a changeset action, which passes no dispatcher, to the envelope's limit.
func bound(text string) string {
	const most, notice = 64 << 10, "\n[The rest is cut. tenon/changeset/get lists every file.]"
	if text = strings.ToValidUTF8(text, "\uFFFD"); len(text) > most {
		return strings.ToValidUTF8(text[:most-len(notice)], "") + notice
	}
	return text
}

// Plain wraps a lower room's value, so that its omitempty tags mean what they do in encoding/json.
func Plain(value any) json.MarshalerTo {
	return plain{value}
}

type plain struct{ value any }

func (p plain) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, p.value, jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true))
}
