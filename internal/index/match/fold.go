package match

import "bytes"

// Two letters outside ASCII are, to Unicode, other cases of letters inside it.
var (
	kelvinSign = []byte("\u212a")
	longS      = []byte("\u017f")
)

// Fold appends text to buffer with every case of each ASCII letter made the lower one.
func Fold(buffer, text []byte) []byte {
	if hasForeignCase(text) {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, kelvinSign, []byte("k")), longS, []byte("s"))
	}
	start := len(buffer)
	buffer = append(buffer, text...)
	for i, b := range buffer[start:] {
		buffer[start+i] = lower[b]
	}
	return buffer
}

func hasForeignCase(text []byte) bool {
	return bytes.Contains(text, longS) || bytes.Contains(text, kelvinSign)
}

var lower = func() (table [256]byte) {
	for b := range table {
		if table[b] = byte(b); 'A' <= b && b <= 'Z' {
			table[b] += 'a' - 'A'
		}
	}
	return table
}()
