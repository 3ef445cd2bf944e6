package filetools

import (
	"context"
	"fmt"

	"tenon/internal/picture"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// viewImage shows a file that is no text if it is an image, and otherwise fails with notText.
func viewImage(ctx context.Context, request *tool.Request, name string, notText error) tool.Result {
	scope, err := request.View().Scope(ctx, name)
	if err != nil {
		return tool.Fail(notText)
	}
	defer scope.Close()
	data, _, err := scope.Read(scope.Path, nil, 0, picture.MaxBytes+1)
	if err != nil || !picture.Is(data) {
		return tool.Fail(notText)
	}
	if len(data) > picture.MaxBytes {
		return tool.Failf(workspace.TooLarge, "%s is an image of over %d MiB. Make a smaller copy.",
			scope.Path, picture.MaxBytes>>20)
	}
	return tool.Result{Text: fmt.Sprintf("%s is an image of %d bytes.", scope.Path, len(data)), Image: data}
}
