package match

import (
	"reflect"
	"regexp"
	"testing"

	"pgregory.net/rapid"
)

func TestHitsAgreeWithRegexp(t *testing.T) {
	expressions := []string{`a`, `^a`, `\ba\b`, `a|ab`, `é+`, `a$`, `(?i)A.`, `\Qa b`, `\Ba`}
	rapid.Check(t, func(t *rapid.T) {
		expression := rapid.SampledFrom(expressions).Draw(t, "expression")
		line := []byte(rapid.StringOf(rapid.SampledFrom([]rune("ab é"))).Draw(t, "line"))
		pattern, err := Compile(expression, false, false)
		if err != nil {
			t.Fatal(err)
		}
		var got [][]int
		for start, end := range pattern.Hits(line) {
			got = append(got, []int{start, end})
		}
		if want := regexp.MustCompile(expression).FindAllIndex(line, -1); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
