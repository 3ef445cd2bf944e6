package loop

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"time"
)

const (
	// How many steps in a row may bring nothing new before the model is warned, and before the turn ends.
	repeatsToWarn = 2
	repeatsToStop = 6
	// waitingTime is how long a call must succeed in taking to count as waiting for something, which is no loop.
	waitingTime = 5 * time.Second
)

// repeats detects a stuck model: one whose steps only repeat earlier calls, and get the earlier results.
// That covers a cycle of any length, while a test that is rerun between new edits is progress.
type repeats struct {
	known map[[sha256.Size]byte]bool
	// fresh is set when the present step has brought something new.
	fresh  bool
	streak int
}

var durations = regexp.MustCompile(`\d+(\.\d+)? ?(ns|µs|ms|s|seconds)\b|duration_ms:? [\d.]+|\d\d:\d\d:\d\d(\.\d+)?`)

func (r *repeats) note(j *job) {
	var arguments any // decoded, so that spacing and the order of keys don't matter
	if json.Unmarshal([]byte(j.Arguments), &arguments) != nil {
		arguments = j.Arguments
	}
	result := durations.ReplaceAllString(j.result.Text, "")
	key := sha256.Sum256(fmt.Append(nil, j.Name, "\x00", arguments, "\x00", result))
	if r.known == nil {
		r.known = map[[sha256.Size]byte]bool{}
	}
	r.fresh = r.fresh || !r.known[key] || j.result.OK() && j.took >= waitingTime
	r.known[key] = true
}

// step ends a step, and returns how many in a row have brought nothing new.
func (r *repeats) step() int {
	r.streak++
	if r.fresh {
		r.streak, r.fresh = 0, false
	}
	return r.streak
}
