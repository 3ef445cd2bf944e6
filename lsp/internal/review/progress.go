package review

import (
	"context"
	"fmt"
	"time"

	"go.lsp.dev/protocol"
)

// progress is work that the editor shows as under way. Without a token it shows nothing.
type progress struct {
	review *Review
	token  string
}

// beginProgress calls cancel if the person cancels the work from its indicator.
func (r *Review) beginProgress(ctx context.Context, title string, cancel func()) progress {
	if !r.editor.Can.Progress {
		return progress{}
	}
	ctx, stop := context.WithTimeout(ctx, 10*time.Second)
	defer stop()
	p := progress{r, fmt.Sprintf("tenon-%d", r.serial.Add(1))}
	create := protocol.WorkDoneProgressCreateParams{Token: protocol.String(p.token)}
	if r.editor.Call(ctx, protocol.MethodWindowWorkDoneProgressCreate, create, nil) != nil {
		return progress{}
	}
	r.mu.Lock()
	r.cancels[p.token] = cancel
	r.mu.Unlock()
	p.send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true)})
	return p
}

func (p progress) report(message string) {
	if message != "" {
		p.send(protocol.WorkDoneProgressReport{Kind: "report", Message: &message, Cancellable: new(true)})
	}
}

func (p progress) end() {
	if p.token == "" {
		return
	}
	p.review.mu.Lock()
	delete(p.review.cancels, p.token)
	p.review.mu.Unlock()
	p.send(protocol.WorkDoneProgressEnd{Kind: "end"})
}

func (p progress) send(value any) {
	if encoded, err := protocol.Marshal(value); err == nil && p.token != "" {
		p.review.editor.Notify(protocol.MethodProgress,
			protocol.ProgressParams{Token: protocol.String(p.token), Value: encoded})
	}
}

func (r *Review) cancelProgress(params protocol.WorkDoneProgressCancelParams) error {
	token, _ := params.Token.(protocol.String)
	r.mu.Lock()
	defer r.mu.Unlock()
	if cancel := r.cancels[string(token)]; cancel != nil {
		r.project.Go(func(context.Context) { cancel() })
	}
	return nil
}
