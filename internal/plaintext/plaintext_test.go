package plaintext

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func FuzzTextReadsTheSameHoweverItIsSaved(f *testing.F) {
	f.Add("café\n\n日本語 🙂")
	f.Fuzz(func(t *testing.T, text string) {
		if Decode([]byte(text)); !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r\uFEFF") {
			return
		}
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("\uFEFF" + windows)
		for _, saved := range []string{text, "\uFEFF" + windows, wide[2:], strings.ReplaceAll(text, "\n", "\r")} {
			if got, ok := Decode([]byte(saved)); got != text || !ok {
				t.Errorf("%q reads as %q", saved, got)
			}
		}
	})
}
