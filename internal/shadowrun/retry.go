package shadowrun

import (
	"context"
	"time"

	"tenon/internal/lazy"
	"tenon/internal/runner/output"
)

// backOff is the wait before each retry of a command that has the network.
var backOff = []time.Duration{time.Second, 3 * time.Second}

// transientFailure matches how resolvers, registries and package managers report trouble that tends to pass.
var transientFailure = lazy.Regexp(`(?i)\b(?:ECONNRESET|ETIMEDOUT|ESOCKETTIMEDOUT|EAI_AGAIN|E50[234]|E429)\b|` +
	`temporary failure (?:in name resolution|resolving)|connection (?:was )?reset|socket hang up|` +
	`(?:connection|connect|read|operation) timed out|(?:TLS handshake|i/o|network) timeout|` +
	`remote end (?:closed connection|hung up unexpectedly)|empty reply from server|spurious network error|` +
	`bad gateway|service (?:temporarily )?unavailable|gateway time-?out|too many requests|` +
	`(?:HTTP(?:/[\d.]+| error)?|status(?: code)?|returned error):? (?:429|50[234])\b`)

// looksTransient reads only the end of the output: trouble before that was overcome.
func looksTransient(printed string) bool {
	return transientFailure().MatchString(output.Tail(printed, 8<<10))
}

func sleep(ctx context.Context, wait time.Duration) (slept bool) {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
