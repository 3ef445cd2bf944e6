package project

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
)

// background is work that outlasts its request, until its owner closes.
type background struct {
	log      *slog.Logger
	lifetime context.Context
	stop     context.CancelFunc
	starting sync.Mutex // orders running.Go before running.Wait
	running  sync.WaitGroup
}

func (b *background) begin(log *slog.Logger) {
	b.log = log
	b.lifetime, b.stop = context.WithCancel(context.Background())
}

// Go starts work, unless cancel has been called.
func (b *background) Go(work func(context.Context)) {
	b.starting.Lock()
	defer b.starting.Unlock()
	if b.lifetime.Err() != nil {
		return
	}
	b.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				b.log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			}
		}()
		work(b.lifetime)
	})
}

func (b *background) cancel() {
	b.starting.Lock()
	defer b.starting.Unlock()
	b.stop()
}

func (b *background) wait() { b.running.Wait() }
