package review

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
)

const (
	commandTask    = "tenon.task"
	commandAsk     = "tenon.ask"
	commandPlan    = "tenon.plan"
	commandReply   = "tenon.reply"
	commandCancel  = "tenon.cancel"
	commandRead    = "tenon.read"
	commandReview  = "tenon.review"
	commandAccept  = "tenon.accept"
	commandReject  = "tenon.reject"
	commandSettle  = "tenon.settle"
	commandVerify  = "tenon.verify"
	commandUndo    = "tenon.undo"
	commandRestore = "tenon.restore"
	commandAnswer  = "tenon.answer"
)

// invocation is a command's arguments: the object that a code action supplies,
// the words that a person types, or neither.
type invocation struct {
	object protocol.LSPAny
	words  string
	now    wire.Moment // what positions in the object refer to
}

type commandFunc func(context.Context, invocation) (any, error)

func (r *Review) commands() map[string]commandFunc {
	return map[string]commandFunc{
		commandTask:    r.startTask(agent.ModeEdit),
		commandAsk:     r.startTask(agent.ModeAsk),
		commandPlan:    r.startTask(agent.ModePlan),
		commandReply:   withObject(r.reply),
		commandCancel:  withObject(r.cancel),
		commandRead:    withObject(r.read),
		commandReview:  withObject(r.review),
		commandAccept:  withObject(r.accept),
		commandReject:  withObject(r.reject),
		commandSettle:  withObject(r.settle),
		commandVerify:  withObject(r.verify),
		commandUndo:    withObject(r.undo),
		commandRestore: withObject(r.restore),
		commandAnswer:  withObject(r.answer),
	}
}

func withObject[Object any](run func(ctx context.Context, object Object, words string) (any, error)) commandFunc {
	return func(ctx context.Context, in invocation) (any, error) {
		object, err := rpc.Decode[Object](jsonrpc2.RawMessage(in.object))
		if err != nil {
			return nil, err
		}
		return run(ctx, object, in.words)
	}
}

// execute shows a failure as well as returning it, since some editors only log the answer.
func (r *Review) execute(ctx context.Context, params protocol.ExecuteCommandParams) (any, error) {
	in := invocation{now: wire.Now(r.editor, r.project.Workspace)}
	var words []string
	for _, argument := range params.Arguments {
		var word string
		if protocol.Unmarshal(argument, &word) == nil {
			words = append(words, word)
		} else {
			in.object = slices.Clone(argument)
		}
	}
	in.words = strings.TrimSpace(strings.Join(words, " "))
	rpc.Release(ctx)

	run := r.commands()[params.Command]
	if run == nil {
		return nil, rpc.InvalidParams("There is no command %.100q.", params.Command)
	}
	result, err := run(ctx, in)
	if err != nil && !errors.Is(err, context.Canceled) {
		r.editor.Warn(err.Error())
	}
	return result, err
}
