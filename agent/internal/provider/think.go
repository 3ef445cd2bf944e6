package provider

import "strings"

const thinkOpen, thinkClose = "<think>", "</think>"

// thinkSplitter tells a reply's words from the <think> section that some local models open with.
type thinkSplitter struct {
	text, thinking func(string)

	inside, past bool
	// held may be the start of a tag.
	held string
}

func (s *thinkSplitter) add(delta string) {
	s.held += delta
	if !s.inside && !s.past {
		start := strings.TrimLeft(s.held, " \r\n")
		if rest, ok := strings.CutPrefix(start, thinkOpen); ok {
			s.held, s.inside = rest, true
		} else if strings.HasPrefix(thinkOpen, start) {
			return
		}
	}
	if s.inside {
		thought, rest, closed := strings.Cut(s.held, thinkClose)
		if !closed {
			if tag := strings.LastIndexByte(thought, '<'); tag >= 0 && strings.HasPrefix(thinkClose, thought[tag:]) {
				thought, rest = thought[:tag], thought[tag:]
			}
		}
		s.thinking(thought)
		if s.held, s.inside = rest, !closed; s.inside {
			return
		}
	}
	s.past = true
	s.flush()
}

// flush passes on what is held, at the end of the reply.
func (s *thinkSplitter) flush() {
	if s.inside {
		s.thinking(s.held)
	} else {
		s.text(s.held)
	}
	s.held = ""
}
