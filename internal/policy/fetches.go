package policy

import (
	"slices"
	"strings"
)

var (
	// builders fetch what a project declares, and would do so again in the person's own tree.
	builders = setOf("go cargo mvn mvnw gradle gradlew make gmake npm pnpm yarn bun deno uv poetry pdm pipenv pip " +
		"bundle composer dotnet mix")
	// fileEditors change only the files that they are given.
	fileEditors = setOf("sed cat tee cp mv rm mkdir touch")
)

// OnlyFetches reports whether all that the line can write outside its folder is what toolchains put there: it
// installs, builds and tests, and edits no file elsewhere by hand.
func (l *Line) OnlyFetches() bool {
	return !l.invalid && !l.tooComplex && all(inOrder(l.commands), func(c *command) bool {
		name, _ := program(unwrapped(c))
		here := !leadsElsewhere(word{text: c.dir})
		switch {
		case len(c.writes) > 0 && (!here || slices.ContainsFunc(c.writes, leadsElsewhere)):
			return false
		case builders[name], runsTests(unwrapped(c), nil), anyCommand([]*command{c}, installs), makesEnvironment(c),
			onlyReads(&command{words: c.words}):
			return true
		case fileEditors[name]:
			return here && !slices.ContainsFunc(c.words[1:], leadsElsewhere)
		}
		return stepOf(c).Incidental
	})
}

// leadsElsewhere reports whether a word may name a place outside the working folder and /tmp.
func leadsElsewhere(w word) bool {
	return w.dynamic || strings.ContainsAny(w.text, "~$`") || strings.Contains(w.text, "../") ||
		strings.HasPrefix(w.text, "/") && !strings.HasPrefix(w.text, "/tmp/")
}
