package wire

import (
	"strings"
	"testing"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/tools"
)

func TestAResultsTextIsBoundedAndValid(t *testing.T) {
	text := ResultOf(t.Context(), nil, tools.Result{Text: "\xff" + strings.Repeat("中", 30_000)}, api.Detail{}).Text
	if len(text) > 64<<10 || !utf8.ValidString(text) || !strings.Contains(text, "cut") {
		t.Errorf("got %d bytes, ending in %q", len(text), text[len(text)-80:])
	}
}

func TestAToolsDataHasEmptyListsAndNoOmittedZeros(t *testing.T) {
	var data struct {
		Lines []int `json:"lines"`
		Line  int   `json:"line,omitempty"`
	}
	got, err := protocol.Marshal(ResultOf(t.Context(), nil, tools.Result{Data: data}, api.Detail{}))
	if want := `{"ok":true,"text":"","data":{"lines":[]}}`; string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
