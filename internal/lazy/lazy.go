// Package lazy puts off compiling a pattern until it is used. Every command starts this program again as its
// supervisor, and would pay for each pattern that a package compiles as it loads.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern gives a compiled regular expression.
type Pattern func() *regexp.Regexp

// Regexp is regexp.MustCompile, done at the first call of the result.
func Regexp(pattern string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
