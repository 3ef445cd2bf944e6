package tool

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestBoundKeepsHeadAndTailAsValidText(t *testing.T) {
	for padding := range 3 { // so that a cut falls on each byte of a character
		text := Bound("first\xff" + strings.Repeat("x", padding) + strings.Repeat("中", MaxText) + strings.Repeat("x", padding) + "last")
		if len(text) > MaxText || !utf8.ValidString(text) {
			t.Errorf("%d bytes, valid: %v", len(text), utf8.ValidString(text))
		}
		if !strings.HasPrefix(text, "first") || !strings.HasSuffix(text, "last") || !strings.Contains(text, "bytes cut here") {
			t.Errorf("lost the head, the tail or the notice: %.20q…%q", text, text[len(text)-20:])
		}
	}
}
