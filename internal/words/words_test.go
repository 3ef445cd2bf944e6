package words

import "testing"

func TestShorten(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "12345678\n": "12345678", "123456789": "1234567…", "  two \r\nlines": "two…", "123456 89": "123456…",
		"日本語の長い題名です": "日本語の長い題…",
	} {
		if got := Shorten(text, 8); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
