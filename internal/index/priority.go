package index

import (
	"sync/atomic"
	"time"
)

const (
	// patience is how long in all the builders of one pass stand aside, so that endless searching can't starve them.
	patience = 4 * time.Second
	nap      = 2 * time.Millisecond
)

// searchPriority lets searches go before building. Go has no priorities, so builders look between one file and the next.
type searchPriority struct {
	running atomic.Int64
	waited  atomic.Int64
}

func (c *searchPriority) begin() (done func()) {
	c.running.Add(1)
	return func() { c.running.Add(-1) }
}

func (c *searchPriority) waitForSearches() {
	for c.running.Load() > 0 && c.waited.Add(int64(nap)) < int64(patience) {
		time.Sleep(nap)
	}
}

func (c *searchPriority) renew() { c.waited.Store(0) }
