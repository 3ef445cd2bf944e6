package output

import (
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"tenon/internal/redact"
)

// stream passes on a log's text in batches, so that a flood is few messages and a slow reader never stalls a command.
type stream struct {
	due atomic.Bool

	mu       sync.Mutex // guards the fields below, and keeps batches in order
	redactor *redact.Stream
	onText   func(string)
	partial  string // the first bytes of a character
	ended    bool
}

// soon has send called shortly, unless a call is due already.
func (s *stream) soon(send func()) {
	if !s.due.Swap(true) {
		time.AfterFunc(batchTime, func() {
			s.due.Store(false)
			send()
		})
	}
}

func (s *stream) send(last bool, take func() string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return
	}
	text := s.partial + s.redactor.Next(take())
	if s.ended = last; last {
		text += s.redactor.Flush()
	} else {
		whole := wholeRunes(text)
		text, s.partial = text[:whole], text[whole:]
	}
	if text != "" {
		s.onText(valid(text))
	}
}

// wholeRunes is the length of text without a character that is cut short at its end.
func wholeRunes(text string) int {
	for start := len(text) - 1; start >= max(len(text)-utf8.UTFMax, 0); start-- {
		if utf8.RuneStart(text[start]) && !utf8.FullRuneInString(text[start:]) {
			return start
		}
	}
	return len(text)
}
