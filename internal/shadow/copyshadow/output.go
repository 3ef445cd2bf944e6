package copyshadow

import (
	"bytes"
	"io"
	"slices"

	"tenon/internal/shadow/copyshadow/relocate"
)

// output passes a stream on with the copy's paths turned back into the real ones,
// and notes the signs that the command reached outside the copy.
type output struct {
	to    io.Writer
	moves relocate.Moves
	held  []byte // may be the start of the copy's path
	line  []byte // the end of the last, unfinished line

	// The first few lines that name the real tree, and that tell of a refusal.
	mentions, refusals []string
}

func newOutput(to io.Writer, moves relocate.Moves) *output {
	if to == nil {
		to = io.Discard
	}
	return &output{to: to, moves: moves}
}

func (o *output) Write(chunk []byte) (int, error) {
	o.inspect(chunk)
	text := append(o.held, chunk...)
	for _, move := range o.moves {
		if copied := []byte(move.To); bytes.Contains(text, copied) {
			text = bytes.ReplaceAll(text, copied, []byte(move.From))
		}
	}
	ready := len(text) - o.unfinished(text)
	_, err := o.to.Write(text[:ready])
	o.held = append(o.held[:0], text[ready:]...)
	return len(chunk), err
}

// unfinished is the length of the longest end of text with which one of the copy's paths starts.
func (o *output) unfinished(text []byte) (longest int) {
	for _, move := range o.moves {
		for n := min(len(move.To)-1, len(text)); n > longest; n-- {
			if string(text[len(text)-n:]) == move.To[:n] {
				longest = n
			}
		}
	}
	return longest
}

func (o *output) flush() {
	o.inspect([]byte("\n"))
	_, _ = o.to.Write(o.held) // the command has ended, so there is nobody to stop
	o.held = nil
}

func (o *output) inspect(chunk []byte) {
	const longestLine, mostLines = 4096, 20
	o.line = append(o.line, chunk...)
	end := bytes.LastIndexByte(o.line, '\n') + 1
	if lines := o.line[:end]; isRefusal(lines) || o.moves.Mentioned(lines) {
		for line := range bytes.Lines(lines) {
			line = line[:min(len(line), longestLine)]
			if isRefusal(line) && len(o.refusals) < mostLines {
				o.refusals = append(o.refusals, string(line))
			}
			if o.moves.Mentioned(line) && len(o.mentions) < mostLines {
				o.mentions = append(o.mentions, string(line))
			}
		}
	}
	o.line = slices.Delete(o.line, 0, max(end, len(o.line)-longestLine))
}

func isRefusal(text []byte) bool {
	return bytes.Contains(text, []byte("ermission denied")) || bytes.Contains(text, []byte("EACCES")) ||
		bytes.Contains(text, []byte("AccessDeniedException")) ||
		bytes.Contains(text, []byte("peration not permitted")) || bytes.Contains(text, []byte("EPERM")) // Seatbelt's
}
