package position

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"tenon/internal/api"

	"go.lsp.dev/protocol"
	"pgregory.net/rapid"
)

func TestNegotiateFollowsTheClient(t *testing.T) {
	if got := Negotiate([]protocol.PositionEncodingKind{"ebcdic", "utf-32", "utf-8"}); got != "utf-32" {
		t.Errorf("got %s, want the first known one", got)
	}
	if got := Negotiate(nil); got != "utf-16" {
		t.Errorf("got %s, want LSP's default", got)
	}
}

func span(startLine, startCharacter, endLine, endCharacter float64) api.InputRange {
	return api.InputRange{
		Start: api.InputPosition{Line: startLine, Character: startCharacter},
		End:   api.InputPosition{Line: endLine, Character: endCharacter},
	}
}

func TestSpanStaysInsideTheText(t *testing.T) {
	const text = "a🙂b\r\nsecond\nlast"
	for name, c := range map[string]struct {
		span api.InputRange
		want string
	}{
		"past the line's end":     {span(0, 3, 0, 99), "b"},
		"past the text's end":     {span(2, 0, 1<<53-1, 0), "last"},
		"-1 as the last line":     {span(2, 1, -1, -1), "ast"},
		"-1 as the line's end":    {span(1, 0, 1, -1), "second"},
		"negative start":          {span(-1, -1, 0, 1), "a"},
		"backwards":               {span(1, 3, 1, 0), "sec"},
		"inside a surrogate pair": {span(0, 2, 0, 4), "🙂b"},
	} {
		start, end := Rules{Encoding: "utf-16"}.Map(text).Span(c.span)
		if text[start:end] != c.want {
			t.Errorf("%s: got %q, want %q", name, text[start:end], c.want)
		}
	}
}

func TestAStrayCarriageReturnFollowsTheEditor(t *testing.T) {
	for _, c := range []struct {
		text         string
		lineFeedOnly bool
		want         protocol.Position
	}{
		{"a\rb\nc", false, protocol.Position{Line: 1}},
		{"a\rb\nc", true, protocol.Position{Character: 2}},
		{"a\rb\rc", true, protocol.Position{Line: 1}},
	} {
		if got := (Rules{"utf-8", c.lineFeedOnly}).Map(c.text).Position(2); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// The mapper keeps state between calls, so it is checked in any order against a plain definition.
func TestMapperAgreesWithTheSpecification(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "中", "🙂", "\n", "\r\n", "\r"})).Draw(t, "pieces")
		text := strings.Join(pieces, "")
		encoding := rapid.SampledFrom([]protocol.PositionEncodingKind{"utf-8", "utf-16", "utf-32"}).Draw(t, "encoding")
		mapper := Rules{Encoding: encoding}.Map(text)
		for _, n := range rapid.SliceOf(rapid.IntRange(0, len(pieces))).Draw(t, "places") {
			before := strings.Join(pieces[:n], "")
			if strings.HasSuffix(before, "\r") && strings.HasPrefix(text[len(before):], "\n") {
				continue
			}
			lines := lineEnd.Split(before, -1)
			last := lines[len(lines)-1]
			character := map[protocol.PositionEncodingKind]int{
				"utf-8": len(last), "utf-16": len(utf16.Encode([]rune(last))), "utf-32": utf8.RuneCountInString(last),
			}[encoding]
			if got := mapper.Position(len(before)); int(got.Line) != len(lines)-1 || int(got.Character) != character {
				t.Fatalf("offset %d is at %v, want %d:%d", len(before), got, len(lines)-1, character)
			}
			point := api.InputPosition{Line: float64(len(lines) - 1), Character: float64(character)}
			if got, _ := mapper.Span(api.InputRange{Start: point, End: point}); got != len(before) {
				t.Fatalf("%v is at offset %d, want %d", point, got, len(before))
			}
		}
	})
}
