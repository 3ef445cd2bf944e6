package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"
)

const (
	// maxStalls is fewer than the retries, since each stall has already cost minutes.
	maxStalls    = 2
	firstBackoff = 500 * time.Millisecond
	longestWait  = 2 * time.Minute
	// longestReply, in tokens, stands in where no limit is set.
	longestReply = 256_000
	// A quota is usually counted by the minute, so the waits for one are longer and add up to more than that.
	firstQuotaBackoff, longestQuotaBackoff = 2 * time.Second, 40 * time.Second
)

// ErrIncomplete is a stream that ended in the middle of a reply.
var ErrIncomplete = errors.New("the stream ended before the reply did")

// EndedBadly is the error for a finish reason that doesn't say that the reply is whole, cut off or refused.
func EndedBadly(reason string) error {
	return fmt.Errorf("%w, with the reason %.80q", ErrIncomplete, reason)
}

// Client calls one model. It retries what may pass, gives up on a stalled stream, and repairs the calls in a reply.
type Client struct {
	Provider Provider
	// Model is the model's own name, Name is "provider/model", and Host is where it is served.
	Model, Name, Host string
	// KeyAdvice says what to do if the server refuses the key.
	KeyAdvice string
	// Window is the most tokens that a request and its reply may hold, and MaxOutput the most in a reply, or zero.
	Window, MaxOutput int
	// Price is zero where it isn't known.
	Price Price
	// Patience is how long the server may stay silent. It doubles after a stall, so that a slow model gets through.
	Patience time.Duration
	// Retries is how often a request is made again.
	Retries int
}

// Ask returns the model's reply. Each of its calls has an id and a name that any provider accepts.
func (c *Client) Ask(ctx context.Context, request Request, listener Listener) (Reply, error) {
	stalls := 0
	for retries := 0; ; retries++ {
		reply, err := c.attempt(ctx, request, listener, c.Patience<<stalls)
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		if err == nil {
			reply.Role, reply.Calls = Assistant, Repair(reply.Calls, request.Messages)
			return reply, nil
		}
		wait, temporary := backoff(err, retries)
		if stall, stalled := errors.AsType[stallError](err); stalled {
			stalls++
			// Keep-alives are given so long that they get one more try only.
			temporary = stalls <= maxStalls && (!stall.keptAlive || stalls == 1)
		}
		if !temporary || retries == c.Retries {
			fix, advice := c.advice(err)
			return Reply{}, Advise(fmt.Errorf("%s at %s: %w", c.Name, c.Host, err), fix, advice)
		}
		if listener.Notice != nil {
			listener.Notice(fmt.Sprintf("%s: %v. Retrying in %v (attempt %d).",
				c.Name, err, wait.Round(100*time.Millisecond), retries+2))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

func (c *Client) attempt(
	ctx context.Context, request Request, listener Listener, patience time.Duration,
) (Reply, error) {
	ctx, watch := watchReply(ctx, patience, cmp.Or(c.MaxOutput, min(c.Window, longestReply)))
	defer watch.stop()
	reply, err := c.Provider.Stream(ctx, request, listener.complete(watch.admit))
	if err == nil && !watch.tooLong() {
		return reply, nil
	}
	if network, ok := errors.AsType[*url.Error](err); ok {
		err = network.Err // without the URL, which may hold a password
	}
	return Reply{}, cmp.Or(context.Cause(ctx), err)
}

// backoff says whether an error may pass, and how long to wait for that.
func backoff(err error, retries int) (time.Duration, bool) {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		switch {
		case !refusal.temporary() || refusal.RetryAfter > longestWait:
			return 0, false
		case refusal.RetryAfter > 0:
			return refusal.RetryAfter, true
		case refusal.rateLimited():
			wait := min(firstQuotaBackoff<<retries, longestQuotaBackoff)
			return wait + rand.N(wait/4), true
		}
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	wait := firstBackoff << retries
	return wait - rand.N(wait/4), !untrusted && !errors.Is(err, http.ErrSchemeMismatch) && !errors.Is(err, ErrTooLong)
}
