package wire

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/lsp/internal/editor"
	"tenon/tools"
)

// ResultOf renders a result for an editor.
func ResultOf(ctx context.Context, e *editor.Editor, r tools.Result, detail api.Detail) api.Result {
	result := api.Result{OK: r.OK(), Text: bound(r.Text)}
	switch data := r.Data.(type) {
	case nil:
	case project.Applied:
		applied := api.Applied{ApplyID: data.ID, Commit: data.Commit, Installs: data.Installs, Partial: data.Partial}
		for _, file := range data.Files {
			applied.Files = append(applied.Files,
				api.Touched{Path: file.Path, URI: string(e.URI(file.Path)), Open: file.Open})
		}
		result.Data = applied
	default:
		result.Data = Plain(data)
	}
	if !r.OK() {
		result.Error = &api.Fault{Kind: string(r.Kind), Retryable: r.Retryable}
	}
	if r.Changeset != nil && !omits(e, detail, api.PartChangeset) {
		result.Changeset = ChangesetOf(ctx, e, r.Changeset, detail)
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

// Plain wraps another package's value, so that its omitempty tags mean what they do in encoding/json.
func Plain(value any) json.MarshalerTo {
	return plain{value}
}

type plain struct{ value any }

func (p plain) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, p.value, jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true))
}
