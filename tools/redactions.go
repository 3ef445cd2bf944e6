package tools

import (
	"bytes"
	"encoding/json"
	"strings"

	"tenon/internal/redact"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// refuseRedactions keeps the mark that stood for a secret in some output from being written as if it were the secret.
// The mark is ordinary text until a secret has been hidden, and in a file that holds it already.
func refuseRedactions(secrets *redact.Secrets, request *tool.Request) error {
	if !secrets.HasHidden() || !bytes.Contains(request.Arguments, []byte(redact.Mark)) {
		return nil
	}
	var target struct{ Path string }
	_ = json.Unmarshal(request.Arguments, &target) // the tool reports malformed arguments
	if document, err := request.View().Read(target.Path); err == nil && strings.Contains(document.Text, redact.Mark) {
		return nil
	}
	return workspace.Errorf(workspace.InvalidArgument, "Nothing was done: the call holds %s, which Tenon prints in "+
		"place of a secret, so the real value would be lost. Edit around that text with str_replace, copy it with a "+
		"command such as cp or sed, or refer to a variable.", redact.Mark)
}
