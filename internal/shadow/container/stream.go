package container

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

// stream is one of a container's outputs. It takes out the control script's replies, and passes the rest to the
// command that is running.
type stream struct {
	marker  []byte
	replies chan []string

	mu   sync.Mutex // guards the fields below
	to   io.Writer  // nil between commands
	held []byte     // may be the start of a reply
	idle []byte     // the start of what came with no command to take it, such as the engine's errors
}

// maxReplyBytes bounds a reply, and the output that is kept between commands.
const maxReplyBytes = 2 << 10

func newStream(marker string) *stream {
	return &stream{marker: []byte(marker), replies: make(chan []string, 16)}
}

func (s *stream) sendTo(to io.Writer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.to = to
}

// unclaimed is what came between commands.
func (s *stream) unclaimed() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.TrimSpace(string(s.idle))
}

func (s *stream) Write(chunk []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := append(s.held, chunk...)
	for {
		before, after, found := bytes.Cut(text, s.marker)
		if !found {
			before = text[:len(text)-s.startOfMarker(text)]
		}
		s.pass(before)
		reply, rest, whole := bytes.Cut(after, []byte("\n"))
		if !whole && len(after) <= maxReplyBytes {
			s.held = bytes.Clone(text[len(before):])
			return len(chunk), nil
		}
		select {
		case s.replies <- strings.Fields(string(reply)):
		default: // the script sends few, so these are a command's imitations
		}
		text = rest
	}
}

// startOfMarker is the length of the longest end of text with which the marker starts.
func (s *stream) startOfMarker(text []byte) int {
	n := min(len(s.marker)-1, len(text))
	for !bytes.HasSuffix(text, s.marker[:n]) {
		n--
	}
	return n
}

func (s *stream) pass(text []byte) {
	if s.to == nil {
		s.idle = append(s.idle, text[:min(len(text), maxReplyBytes-len(s.idle))]...)
	} else if len(text) > 0 {
		_, _ = s.to.Write(text) // a reader that has gone must not stop the replies
	}
}
