package syntax

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestAParseEndsAtItsDeadline(t *testing.T) {
	language, text := LanguageOf("a.py", ""), strings.Repeat("def f(): pass\n", 5000)
	if _, err := language.parseWithin(0, text, false); !errors.Is(err, errTooSlow) {
		t.Errorf("got %v", err)
	}
	if facts, err := language.parseWithin(time.Hour, text, false); len(facts.Outline) != 5000 {
		t.Errorf("the next parse found %d symbols: %v", len(facts.Outline), err)
	}
}

func TestAHeaderIsCUnlessItLooksLikeCPP(t *testing.T) {
	for text, want := range map[string]string{"int class;\n": "C", "  class A {};\n": "C++", "std::string s;\n": "C++"} {
		if got := LanguageOf("a.H", text).name; got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
