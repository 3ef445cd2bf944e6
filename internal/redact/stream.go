package redact

import "strings"

// lookBehind is how much shown text a shape needs to tell whether it starts a word.
const lookBehind = 2

// Stream redacts text that comes in chunks, holding back only what may be the start of a secret.
type Stream struct {
	secrets *Secrets
	// text is what has been held back, after its first shown bytes.
	text  string
	shown int
}

// Stream starts a stream, which one goroutine at a time may use.
func (s *Secrets) Stream() *Stream {
	return &Stream{secrets: s}
}

// Next takes a chunk and returns the text that is now safe to show.
func (s *Stream) Next(chunk string) string {
	text := s.text + chunk
	spans := s.secrets.find(text, s.shown)
	cut := unfinishedShape(text, s.shown)
	for _, value := range s.secrets.known() {
		cut = min(cut, unfinished(text, value))
	}
	for i := len(spans) - 1; i >= 0; i-- {
		if spans[i].start < cut && cut < spans[i].end {
			cut = unfinishedShape(text[:spans[i].start], s.shown) // the secret stays with its marker
		}
	}
	if cut = max(cut, s.shown); len(text)-cut > 4*maxToken {
		cut = len(text) // one endless run of secrets
	}
	safe := hide(text, s.shown, cut, spans)
	s.shown = min(cut, lookBehind)
	s.text = strings.Clone(text[cut-s.shown:])
	return safe
}

// Flush returns what was held back. Call it when the stream ends.
func (s *Stream) Flush() string {
	rest := hide(s.text, s.shown, len(s.text), s.secrets.find(s.text, s.shown))
	s.text, s.shown = "", 0
	return rest
}

// unfinished is where text ends in the start of value, or len(text).
func unfinished(text, value string) int {
	for at := max(0, len(text)-len(value)+1); at < len(text); at++ {
		if strings.HasPrefix(value, text[at:]) {
			return at
		}
	}
	return len(text)
}

// unfinishedShape is where text ends in what more text could make a token, or len(text).
func unfinishedShape(text string, shown int) int {
	oldest := max(shown, len(text)-maxToken)
	lastWord := strings.LastIndexAny(text, " \t\r\n") + 1
	cut := len(text)
	for _, s := range shapes {
		if at := unfinished(text, s.marker); at >= shown && at < cut && s.mayStart(text, at) {
			cut = at
		}
		from := max(oldest, lastWord-len(s.marker))
		if s.marker == keyMarker {
			from = oldest
		}
		for at := range occurrences(text[from:], s.marker) {
			if at += from; s.mayStart(text, at) && (s.marker != keyMarker || isOpenKey(text[at:])) {
				cut = min(cut, at)
				break
			}
		}
	}
	return cut
}

func isOpenKey(text string) bool {
	header, body, complete := strings.Cut(text, "\n")
	return !complete || strings.Contains(header, "PRIVATE KEY") && !strings.Contains(body, "-")
}
