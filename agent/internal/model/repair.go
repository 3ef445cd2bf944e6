package model

import (
	"crypto/rand"
	"encoding/json"
	"strings"

	"tenon/internal/lazy"
)

var (
	soundID   = lazy.Regexp(`^[a-zA-Z0-9_-]{1,40}$`)
	notInName = lazy.Regexp(`[^a-zA-Z0-9_-]+`)
)

// Repair makes calls fit to follow the earlier messages: providers refuse an id that is missing, odd or used
// before, and a name with odd characters. It also unwraps arguments that were encoded twice.
func Repair(calls []Call, earlier []Message) []Call {
	used := map[string]bool{}
	for _, message := range earlier {
		for _, call := range message.Calls {
			used[call.ID] = true
		}
	}
	for i := range calls {
		call := &calls[i]
		if used[call.ID] || !soundID().MatchString(call.ID) {
			call.ID = rand.Text()[:9] // Mistral's templates take nothing but nine letters and digits
		}
		used[call.ID] = true

		call.Name = notInName().ReplaceAllString(strings.TrimPrefix(strings.TrimSpace(call.Name), "functions."), "_")
		if call.Name = call.Name[:min(len(call.Name), 64)]; call.Name == "" {
			call.Name = "unnamed"
		}

		var inner string
		if json.Unmarshal([]byte(call.Arguments), &inner) == nil {
			call.Arguments = inner
		}
		if strings.TrimSpace(call.Arguments) == "" {
			call.Arguments = "{}"
		}
	}
	return calls
}
