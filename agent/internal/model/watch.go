package model

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// keepAliveFactor is how many times its patience a server gets while it shows only that it is there.
// Some send nothing else while a request waits in their queue, or while the model reasons out of sight.
const keepAliveFactor = 4

// ErrTooLong is a reply that went on far past the most tokens that it may hold.
var ErrTooLong = errors.New("the reply went far past the limit on its length, and was stopped")

// stallError is how long a server sent nothing, or nothing but keep-alives.
type stallError struct {
	lasted    time.Duration
	keptAlive bool
}

func (e stallError) Error() string {
	if e.keptAlive {
		return fmt.Sprintf("the reply stalled for %v, with only keep-alives", e.lasted)
	}
	return fmt.Sprintf("the reply stalled for %v", e.lasted)
}

// aliveKey finds, in a request's context, the function to call whenever bytes of the answer arrive.
type aliveKey struct{}

// replyWatch ends a request whose reply stalls or never ends.
type replyWatch struct {
	cancel        context.CancelCauseFunc
	patience      time.Duration
	silent, empty *time.Timer
	bytesLeft     int
}

func watchReply(ctx context.Context, patience time.Duration, maxTokens int) (context.Context, *replyWatch) {
	// Generous, since indentation makes long tokens and some servers count reasoning apart.
	const bytesPerToken, margin = 8, 128 << 10
	ctx, cancel := context.WithCancelCause(ctx)
	after := func(stall stallError) *time.Timer { return time.AfterFunc(stall.lasted, func() { cancel(stall) }) }
	w := &replyWatch{
		cancel: cancel, patience: patience, bytesLeft: maxTokens*bytesPerToken + margin,
		silent: after(stallError{patience, false}), empty: after(stallError{patience * keepAliveFactor, true}),
	}
	return context.WithValue(ctx, aliveKey{}, func() { w.silent.Reset(patience) }), w
}

// admit counts a part of the reply, and reports whether it is within the limit.
func (w *replyWatch) admit(delta string) bool {
	w.empty.Reset(w.patience * keepAliveFactor)
	if w.bytesLeft -= len(delta); w.tooLong() {
		w.cancel(ErrTooLong)
	}
	return !w.tooLong()
}

func (w *replyWatch) tooLong() bool {
	return w.bytesLeft < 0
}

func (w *replyWatch) stop() {
	w.silent.Stop()
	w.empty.Stop()
	w.cancel(nil)
}
