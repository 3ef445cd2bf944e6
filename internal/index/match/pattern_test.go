package match

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// agreesWithRegexp checks the scanner, and the promise of Required, against package regexp applied to each line.
func agreesWithRegexp(t *testing.T, expression string, ignoreCase bool, text string) {
	t.Helper()
	pattern, err := Compile(expression, false, ignoreCase)
	if err != nil {
		return
	}
	reference := regexp.MustCompile(map[bool]string{true: "(?i)"}[ignoreCase] + expression)
	var got, want []string
	for line := range pattern.NewScanner(t.Context()).Lines([]byte(text)) {
		got = append(got, text[line.Start:line.End])
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); !reference.MatchString(line) {
			continue
		}
		want = append(want, line)
		for _, clause := range pattern.Required() {
			if !slices.ContainsFunc(clause, func(s string) bool { return bytes.Contains(Fold(nil, []byte(line)), Fold(nil, []byte(s))) }) {
				t.Fatalf("%q matches %q, which has none of %q", expression, line, clause)
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q (ignoring case: %v) in %q:\ngot  %q\nwant %q", expression, ignoreCase, text, got, want)
	}
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomExpression(random *rand.Rand, depth int) (expression string) {
	for range 1 + random.IntN(4) {
		if depth > 0 && random.IntN(4) == 0 {
			expression += pick(random, "(", "(?:", "(?i:", "(?-i:", "(?s:", "(?m:") + randomExpression(random, depth-1) +
				pick(random, "", "|", "|"+randomExpression(random, depth-1)) + ")"
		} else {
			expression += pick(random, "key", "Key", "set", "k", "s", "Q", "_", " ", "é", "É", "я", "\u212a", "\u017f", "\ufffd", ".", `\w`, `\s`, `\W`,
				`\pL`, "[kK]", "[a-k]", "[^e]", "[éQ]", "^", "$", `\b`, `\B`, `\A`, `\z`, `\n`)
		}
		expression += pick(random, "", "", "", "", "", "?", "*", "+", "{2}", "{1,2}", "*?")
	}
	return expression
}

func TestGeneratedPatternsMatchAsRegexpDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 8000 {
		var text strings.Builder
		oddity := pick(random, "\u212a", "\u017f", "\xff", "\xc3", "\r", "\ufffd")
		for range random.IntN(150) {
			text.WriteString(pick(random, "key", "KEY", "Key", "set", "ey", "k", "s", "Q", "q", "_", " ", "é", "É", "Я", "\n", "\n", oddity))
		}
		agreesWithRegexp(t, randomExpression(random, 2), random.IntN(3) == 0, text.String())
	}
}

func TestRequiredLiterals(t *testing.T) {
	for expression, want := range map[string]string{
		`parseInt`:          `[[parseInt]]`,
		`(?i)parseInt`:      `[[parseint]]`,
		`^func \w+Error\(`:  `[[func ] [Error(]]`,
		`colou?r`:           `[[colour color]]`,
		`(get|set)Name`:     `[[getName setName]]`,
		`open\w*|close.*ed`: `[[open close]]`,
		`(abc)+x*`:          `[[abc]]`,
		`abc|\d`:            `[]`,
		`(?:abc)?`:          `[]`,
		`[A-Z]{12}[0-9]{4}`: `[]`,
	} {
		pattern, err := Compile(expression, false, false)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(pattern.Required()); got != want {
			t.Errorf("%s requires %s, want %s", expression, got, want)
		}
	}
}

func TestAHugeAutomatonStaysSmallAndCanBeCancelled(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var text strings.Builder
	for n := range 40_000 {
		if text.WriteString(pick(random, "a", "b")); n%200 == 0 {
			text.WriteString("\n")
		}
	}
	const expression = `a[a-z]{16}$`
	agreesWithRegexp(t, expression, false, text.String())

	pattern, _ := Compile(expression, false, false)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	scanner, last := pattern.NewScanner(ctx), 0
	for line := range scanner.Lines([]byte(text.String())) {
		last = line.End
	}
	if states := len(scanner.dfa.keys); states > maxStates+1 || last > text.Len()/2 {
		t.Errorf("it has %d states and went on to offset %d", states, last)
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`(?:absent)?end$|\bé+`, true, "the END\n\n É\n")
	f.Fuzz(agreesWithRegexp)
}
