// Package plaintext reads small text files that are never written back.
package plaintext

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives a file's text with LF line ends, however an editor or a shell saved it, or false for a binary.
// Bytes that are neither UTF-8 nor UTF-16 stay as they are.
func Decode(data []byte) (string, bool) {
	var fallback transform.Transformer = transform.Nop
	if zero := bytes.IndexByte(data, 0); zero == 0 {
		fallback = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	} else if zero == 1 {
		fallback = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(fallback), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", false
	}
	if !bytes.Contains(data, []byte("\n")) {
		return strings.ReplaceAll(string(data), "\r", "\n"), true
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), true
}
