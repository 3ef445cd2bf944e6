package textform

import (
	"strings"
	"testing"

	"tenon/internal/linediff"
)

func FuzzDecodingLosesNothing(f *testing.F) {
	for _, seed := range []string{"", "plain\r\n", "\ufeffa\xff", "\xff\xfea\x00\x00\xd8", "\xfe\xff\x00a\x00", "\xff\xfe\x00\x00a\x00\x00\x00\xff", "\x87\x90\x81\xe0\x81", "\xed\xb0\x80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		for _, legacy := range []string{"", "gbk", "gb18030", "shift_jis", "big5", "windows-1252", "utf-16be"} {
			text, form, ok := Decode(data, legacy)
			if quick, quickOK := Text(data, legacy); quickOK != ok || quick != text {
				t.Fatalf("%q in %q: Text gives %q and Decode %q", data, legacy, quick, text)
			}
			if back, err := form.Encode(text); back != data || err != nil {
				t.Fatalf("%q in %q comes back as %q, %v", data, legacy, back, err)
			}
		}
	})
}

func FuzzRestoreChangesOnlyItsSpan(f *testing.F) {
	f.Add("a\r\nb\nc\r\n", "x\ny", uint8(1), uint8(3))
	f.Fuzz(func(t *testing.T, text, with string, start, length uint8) {
		shown := WithLF(text)
		s := linediff.Splice{Start: min(int(start), len(shown)), Text: with}
		s.End = min(s.Start+int(length), len(shown))
		got := Restore(text, []linediff.Splice{s})[0]
		bare := func(text string) string { return strings.ReplaceAll(text, "\r", "") }
		if WithLF(text[:got.Start]) != shown[:s.Start] || WithLF(text[got.End:]) != shown[s.End:] || bare(got.Text) != bare(with) {
			t.Fatalf("%v of %q became %v", s, text, got)
		}
	})
}

func TestEncodingsByTheirUsualNames(t *testing.T) {
	for name, data := range map[string]string{"GBK": "\xa1\xe3", "cp936": "\xa1\xe3", "latin-1": "\xb0", "ISO_8859-1": "\xb0", "cp1252": "\xb0",
		"Shift-JIS": "\x81\x8b", "cp932": "\x81\x8b", "euc_kr": "\xa1\xc6", "cp437": "\xf8"} {
		legacy, err := Legacy(name)
		if text, _, _ := Decode(data, legacy); err != nil || text != "°" {
			t.Errorf("%s reads a degree sign as %q, %v", name, text, err)
		}
	}
}
