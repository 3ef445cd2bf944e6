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
)

// ErrIncomplete is a stream that ended in the middle of a reply.
var ErrIncomplete = errors.New("the stream ended before the reply did")

// Client calls one model. It retries what may pass, gives up on a stalled stream, and repairs the calls in a reply.
type Client struct {
	Provider Provider
	// Name is "provider/model", and Host is where it is served.
	Name, Host string
	// KeyAdvice says what to do if the server refuses the key.
	KeyAdvice string
	// Window is the most tokens that a request and its reply may hold, and MaxOutput the most in a reply, or zero.
	Window, MaxOutput int
	// Patience is how long the server may stay silent. It doubles after a stall, so that a slow model gets through.
	Patience time.Duration
	// Retries is how often a request is made again.
	Retries int
}

// Ask returns the model's reply. Each of its calls has an id and a name that any provider accepts.
func (c *Client) Ask(ctx context.Context, request Request, listener Listener) (Reply, error) {
	listener = listener.complete()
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
		if _, stalled := errors.AsType[stallError](err); stalled {
			stalls++
		}
		wait, temporary := backoff(err, retries)
		if !temporary || retries == c.Retries || stalls > maxStalls {
			return Reply{}, fmt.Errorf("%s at %s: %w. %s", c.Name, c.Host, err, c.advice(err))
		}
		listener.Notice(fmt.Sprintf("%s: %v. Retrying in %v (attempt %d).", c.Name, err, wait.Round(100*time.Millisecond), retries+2))
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

func (c *Client) attempt(ctx context.Context, request Request, listener Listener, patience time.Duration) (Reply, error) {
	ctx, release := untilStall(ctx, patience)
	defer release()
	reply, err := c.Provider.Stream(ctx, request, listener)
	if err == nil {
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
		if !refusal.temporary() || refusal.RetryAfter > longestWait {
			return 0, false
		}
		if refusal.RetryAfter > 0 {
			return refusal.RetryAfter, true
		}
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	wait := firstBackoff << retries
	return wait - rand.N(wait/4), !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}

func (c *Client) advice(err error) string {
	refusal, refused := errors.AsType[*Refusal](err)
	_, stalled := errors.AsType[stallError](err)
	switch {
	case stalled:
		return "If the model is only slow, raise model.stallSeconds."
	case !refused:
		return "Check that the server is up and that model.baseUrl is right, then send another prompt to go on."
	case refusal.badKey():
		return c.KeyAdvice
	case IsOverflow(err):
		return "Use a model with a larger window, or a shorter prompt."
	case refusal.RetryAfter > longestWait:
		return fmt.Sprintf("The server asks for a pause of %v. Send another prompt after that to go on.", refusal.RetryAfter.Round(time.Second))
	case refusal.temporary():
		return "Send another prompt to go on."
	}
	return "Check model.name, model.baseUrl and the account."
}
