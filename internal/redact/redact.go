// Package redact keeps secrets out of text: values that it has been told, and the shapes of common tokens.
package redact

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Mark stands in for a secret.
const Mark = "[redacted]"

// minSecret is the shortest value that is hidden. Hiding shorter ones would garble text and protect nothing.
const minSecret = 4

// Secrets is a growing set of values to hide. The zero value knows only the shapes. It is safe for concurrent use.
type Secrets struct {
	mu        sync.Mutex
	values    []string // only ever appended to, so a copy of the slice stays valid
	hasHidden atomic.Bool
}

// Add hides the given values from now on, also as JSON and URLs spell them.
func (s *Secrets) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) < minSecret {
			continue
		}
		quoted, _ := json.Marshal(value) // a string always marshals
		for _, form := range []string{value, string(quoted[1 : len(quoted)-1]), quoteEscaper.Replace(value), url.QueryEscape(value)} {
			if !slices.Contains(s.values, form) {
				s.values = append(s.values, form)
			}
		}
	}
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (s *Secrets) known() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.values
}

// Text returns text with each secret replaced by Mark.
func (s *Secrets) Text(text string) string {
	return hide(text, 0, len(text), s.find(text, 0))
}

// span is where a secret lies in a text.
type span struct{ start, end int }

// find returns the secrets in text, in order, with those that overlap joined. No shape starts before from.
func (s *Secrets) find(text string, from int) []span {
	spans := findShapes(text, from)
	for _, value := range s.known() {
		for start := range occurrences(text, value) {
			spans = append(spans, span{start, start + len(value)})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := spans[:0]
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.start < joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	if len(joined) > 0 {
		s.hasHidden.Store(true)
	}
	return joined
}

// HasHidden reports whether Mark has ever been put in place of a secret.
func (s *Secrets) HasHidden() bool {
	return s.hasHidden.Load()
}

// occurrences yields each offset of part in text, overlapping ones included.
func occurrences(text, part string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for from := 0; ; from++ {
			i := strings.Index(text[from:], part)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

// hide returns text[from:to] with the spans in it replaced.
func hide(text string, from, to int, spans []span) string {
	if len(spans) == 0 {
		return text[from:to]
	}
	var shown strings.Builder
	for _, secret := range spans {
		if secret.end > from && secret.start < to {
			shown.WriteString(text[from:max(from, secret.start)])
			shown.WriteString(Mark)
			from = min(secret.end, to)
		}
	}
	shown.WriteString(text[from:to])
	return shown.String()
}
