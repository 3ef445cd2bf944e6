// Package output turns what a command prints into plain text: no escape codes or control characters, and of a
// line that was overwritten only its last state. It keeps the head and tail of a flood, and never uses the disk.
package output

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"tenon/internal/redact"
)

const (
	// headSize and tailSize are how much of a flood is kept. Only the head is streamed.
	headSize = 4 << 20
	tailSize = 1 << 20
	// margin is dropped on each side of a gap, where a secret may have been cut in two.
	margin = 8 << 10
	// batchTime is how long output gathers before it is streamed.
	batchTime = 30 * time.Millisecond
)

// Log is one stream of a command's output. It is safe for concurrent use.
type Log struct {
	secrets *redact.Secrets
	stream  *stream
	decode  func(string) string

	mu        sync.Mutex // guards the fields below
	text      []byte     // once there is a gap, it lies at headSize
	gap       int64
	lineStart int
	escape    escapeState
	returned  bool // a carriage return was the last thing on the line, so more text replaces it
	redrawn   bool // the line has been replaced
	sent      int  // how much of text has been streamed
	unsaid    bool // some of that has since been replaced
}

// NewLog makes an empty log. If onText isn't nil it gets the redacted text as it comes, until Close.
func NewLog(secrets *redact.Secrets, onText func(string)) *Log {
	l := &Log{secrets: secrets}
	if onText != nil {
		l.stream = &stream{redactor: secrets.Stream(), onText: onText}
	}
	return l
}

// Decoding has the log read its lines with decode, and not as UTF-8. Call it before the first Write.
func (l *Log) Decoding(decode func(raw string) string) *Log {
	l.decode = decode
	return l
}

func (l *Log) decoded(raw string) string {
	if l.decode == nil {
		return raw
	}
	return l.decode(raw)
}

// Write takes raw output.
func (l *Log) Write(raw []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for rest := raw; len(rest) > 0; {
		if n := printablePrefix(rest); n > 0 && l.escape == plain {
			l.print(rest[:n])
			rest = rest[n:]
			continue
		}
		if !l.escape.next(rest[0]) {
			l.obey(rest[0])
		}
		rest = rest[1:]
	}
	l.trim()
	if l.stream != nil && l.sent < headSize {
		l.stream.soon(func() { l.send(false) })
	}
	return len(raw), nil
}

// isControl is a table because every byte that a command prints is looked up.
var isControl = func() (table [256]bool) {
	for b := range table {
		table[b] = b < ' ' && b != '\n' && b != '\t' || b == del
	}
	return table
}()

func printablePrefix(raw []byte) int {
	for i, b := range raw {
		if isControl[b] {
			return i
		}
	}
	return len(raw)
}

func (l *Log) print(text []byte) {
	if l.returned && text[0] != '\n' {
		l.cutTo(l.lineStart)
	}
	l.returned = false
	if end := bytes.LastIndexByte(text, '\n'); end >= 0 {
		l.lineStart, l.redrawn = len(l.text)+end+1, false
	}
	l.text = append(l.text, text...)
}

func (l *Log) obey(b byte) {
	switch {
	case b == '\r':
		l.returned = true
	case b == '\b':
		_, size := utf8.DecodeLastRune(l.text[l.lineStart:])
		l.cutTo(len(l.text) - size)
	case b == '\n' || b > del: // it ended an escape sequence
		l.print([]byte{b})
	}
}

func (l *Log) cutTo(end int) {
	if l.text, l.redrawn = l.text[:end], true; l.sent > end {
		l.sent, l.unsaid = l.lineStart, true
	}
}

func (l *Log) trim() {
	if len(l.text) <= headSize+2*tailSize {
		return
	}
	excess := len(l.text) - headSize - tailSize
	l.text = append(l.text[:headSize], l.text[headSize+excess:]...)
	l.gap += int64(excess)
	l.lineStart = max(l.lineStart-excess, headSize)
}

// Close streams what is left. Call it when the command has ended.
func (l *Log) Close() {
	if l.stream != nil {
		l.send(true)
	}
}

func (l *Log) send(last bool) {
	l.stream.send(last, func() string {
		l.mu.Lock()
		defer l.mu.Unlock()
		end := len(l.text)
		if !last && (l.returned || l.redrawn) {
			end = l.lineStart // a progress bar: wait for its last state
		}
		if rest := l.text[min(max(l.sent, l.lineStart), end):end]; !last && l.decode != nil && !utf8.Valid(rest) {
			end = l.lineStart // it may end in half a character
		}
		if end = min(end, headSize); end <= l.sent {
			return ""
		}
		text := l.decoded(string(l.text[l.sent:end]))
		if l.unsaid {
			text = "\n" + text
		}
		l.sent, l.unsaid = end, false
		return text
	})
}

// Text is the redacted output so far, as valid UTF-8. While the command runs, pass ended as false: the end of
// the text may then be half of a secret.
func (l *Log) Text(ended bool) string {
	l.mu.Lock()
	text, gap := string(l.text), l.gap
	l.mu.Unlock()
	hide := l.secrets.Text
	if !ended {
		hide = l.secrets.Stream().Next
	}
	if gap == 0 {
		return valid(hide(l.decoded(text)))
	}
	head, tail := l.secrets.Text(l.decoded(text[:headSize])), hide(l.decoded(text[min(headSize, len(text)):]))
	head, tail = Head(head, max(len(head)-margin, 0)), Tail(tail, max(len(tail)-margin, min(len(tail), margin)))
	lost := gap + int64(len(text)-len(head)-len(tail))
	return valid(fmt.Sprintf("%s\n[About %d%s\n%s", head, lost, gapNotice, tail))
}

const gapNotice = " bytes were not kept. To see them, run the command again and filter its output.]"

// HasGap reports whether the text of a log lacks its middle.
func HasGap(text string) bool {
	return strings.Contains(text, gapNotice)
}

func valid(text string) string {
	return strings.ToValidUTF8(text, "\uFFFD")
}
