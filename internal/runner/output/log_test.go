package output_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"tenon/internal/redact"
	"tenon/internal/runner/output"
)

// logged writes raw in chunks of the given size, and returns the text that is kept and the text that was streamed.
func logged(secrets *redact.Secrets, raw string, chunk int) (kept, streamed string) {
	var stream strings.Builder
	log := output.NewLog(secrets, func(text string) { stream.WriteString(text) })
	for ; raw != ""; raw = raw[min(chunk, len(raw)):] {
		_, _ = log.Write([]byte(raw[:min(chunk, len(raw))]))
	}
	log.Close()
	return log.Text(true), stream.String()
}

func TestTerminalNoiseBecomesPlainText(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\n":                        "red\n",
		"\x1b]0;title\aa\x1b]8;;http://x\x1b\\b\x1b(Bc": "abc",
		"1%\r50%\r100%\ndone":                           "100%\ndone",
		"a long state\r\x1b[Kshort\n":                   "short\n",
		"dos\r\nlines\r\r\n":                            "dos\nlines\n",
		"last\r":                                        "last",
		"a\x00b\a\tc\x7f":                               "ab\tc",
		"|\b/\b-\bé\bok\n\b":                            "ok\n",
		"caf\xe9 中文":                                    "caf\uFFFD 中文",
		"\x1b]never ended\nnext":                        "\nnext",
	} {
		for _, chunk := range []int{1, 3, len(raw)} {
			if got, _ := logged(&redact.Secrets{}, raw, chunk); got != want {
				t.Errorf("%q in chunks of %d: %q, want %q", raw, chunk, got, want)
			}
		}
	}
}

func TestAnUnfinishedLineIsStreamed(t *testing.T) {
	batches := make(chan string, 8)
	log := output.NewLog(&redact.Secrets{}, func(text string) { batches <- text })
	_, _ = log.Write([]byte("waiting... \xe4"))
	if first := <-batches; first != "waiting... " {
		t.Errorf("first %q", first)
	}
	_, _ = log.Write([]byte("\xb8\xad\n"))
	if second := <-batches; second != "中\n" {
		t.Errorf("second %q", second)
	}
}

func TestASecretIsHiddenHoweverItIsSplit(t *testing.T) {
	secrets := &redact.Secrets{}
	secrets.Add("made-up-secret")
	kept, streamed := logged(secrets, "a made-up\x1b[0m-secret b\n", 1)
	if want := "a " + redact.Mark + " b\n"; kept != want || streamed != want {
		t.Errorf("kept %q, streamed %q", kept, streamed)
	}
	log := output.NewLog(secrets, nil)
	_, _ = log.Write([]byte("so far made-up-sec"))
	if text := log.Text(false); strings.Contains(text, "made-up") {
		t.Errorf("a running command shows %q", text)
	}
}

func TestAFloodKeepsItsHeadAndTail(t *testing.T) {
	for name, filler := range map[string]string{"lines": "中文\n", "one line": "中文"} {
		text, _ := logged(&redact.Secrets{}, "first"+strings.Repeat(filler, 2<<20)+"last", 1<<16)
		if !strings.HasPrefix(text, "first") || !strings.HasSuffix(text, "last") || !strings.Contains(text, "were not kept") || len(text) > 7<<20 {
			t.Errorf("%s: %d bytes, from %q to %q", name, len(text), text[:9], text[len(text)-9:])
		}
	}
}

func TestExcerptsEndBetweenLinesOrCharacters(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{output.Head("one\ntwo\n", 6), "one\n"}, {output.Tail("one\ntwo\n", 6), "two\n"},
		{output.Head("中文", 4), "中"}, {output.Tail("中文", 4), "文"}, {output.Tail("one\n", 3), "ne\n"},
	} {
		if c.got != c.want {
			t.Errorf("%q, want %q", c.got, c.want)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add("a\x1b[31m\rb\xff\x00\x1b]x\a\b\n", 2)
	f.Fuzz(func(t *testing.T, raw string, chunk int) {
		whole, _ := logged(&redact.Secrets{}, raw, len(raw))
		kept, streamed := logged(&redact.Secrets{}, raw, max(chunk%16, 1))
		if kept != whole || !utf8.ValidString(kept+streamed) || strings.ContainsAny(kept+streamed, "\x1b\r\x00\b") {
			t.Errorf("whole %q, in chunks %q, streamed %q", whole, kept, streamed)
		}
	})
}
