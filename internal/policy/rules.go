package policy

import (
	"slices"
	"strings"
)

// Rules say what may run. Each list holds word prefixes, such as "go test". Deny beats Ask beats the rest.
type Rules struct {
	Allow, Ask, Deny []string
	// Toolchain holds the build and test commands that the person allows in the copy shadow.
	Toolchain []string
	// Remembered reports whether the person has always allowed a simple command, spelt as in Verdict.Commands.
	Remembered func(command string) bool
}

// ruleWords splits a rule as the shell would, so that a rule can quote a word with spaces.
func ruleWords(rule string) []string {
	if strings.ContainsAny(rule, `'"\`) {
		if line := Parse(rule); len(line.commands) == 1 {
			return texts(line.commands[0].words)
		}
	}
	return strings.Fields(rule)
}

// startsWith is how allow matches: the very words, as written.
func startsWith(c *command, prefix []string) bool {
	return len(prefix) > 0 && len(c.words) >= len(prefix) &&
		all(c.words[:len(prefix)], word.exact) && slices.Equal(texts(c.words[:len(prefix)]), prefix)
}

// allows reports whether the allow list covers a command and all that it starts.
func (r Rules) allows(c *command) bool {
	return c.unadorned() && slices.ContainsFunc(r.Allow, func(rule string) bool {
		prefix := ruleWords(rule)
		if !startsWith(c, prefix) {
			return false
		}
		// A rule for a wrapper doesn't vouch for what it wraps, unless the rule names that too.
		return c.relay == launcher || len(prefix) == len(c.words) || all(c.runs, func(inner *command) bool {
			return r.allows(inner) ||
				inner.unadorned() && inner.fromPath() && len(inner.runs) == 0 &&
					slices.Contains(prefix[1:], inner.words[0].text)
		})
	})
}

// goalPrograms take any number of goals in any order, so that a prefix would let `make test deploy` through.
var goalPrograms = map[string]set{
	"make": setOf("-C -f -j -I -o -W"),
	"mvn":  setOf("-f -pl -P -T -s"),
	"mvnw": setOf("-f -pl -P -T -s"),
}

// goals lists the targets of a make or Maven command.
func goals(c *command) []string {
	arguments := c.arguments()
	// The number after -j is optional, so what follows it may be a goal.
	if i := slices.Index(arguments, "-j"); i >= 0 && (i+1 == len(arguments) || !numeral().MatchString(arguments[i+1])) {
		arguments = slices.Delete(arguments, i, i+1)
	}
	return operands(arguments, goalPrograms[c.name()])
}

// runsOtherCode holds the options that turn a build or test command into any command at all.
var runsOtherCode = setOf(
	"-exec --exec -toolexec --toolexec -vettool --eval -E --script-shell --config --node-options -f --file --makefile")

// inToolchain reports whether a command is one of the toolchain's, perhaps under a wrapper such as timeout.
func (r Rules) inToolchain(c *command) bool {
	switch {
	case !c.unadorned() || len(c.words) == 0:
		return false
	case c.relay == plain && len(c.runs) > 0:
		return c.fromPath() && all(c.runs, r.inToolchain)
	case slices.ContainsFunc(c.words, func(w word) bool { return w.dynamic }) || hasAny(c.arguments(), runsOtherCode):
		return false
	case goalPrograms[c.name()] != nil:
		program, wanted := c.words[0].text, goals(c)
		return (len(wanted) > 0 || slices.Contains(r.Toolchain, program)) &&
			all(wanted, func(goal string) bool { return slices.Contains(r.Toolchain, program+" "+goal) })
	}
	return slices.ContainsFunc(r.Toolchain, func(rule string) bool { return startsWith(c, ruleWords(rule)) })
}

// match is how surely a command is the one that a rule names.
type match int

const (
	no match = iota
	maybe
	yes
)

// catching finds the rule that most surely names one of the commands, through paths and wrappers.
func catching(rules []string, commands []*command) (rule string, best match) {
	for _, candidate := range rules {
		prefix := ruleWords(candidate)
		for c := range everyCommand(commands) {
			if len(prefix) == 0 || c.name() != programName(prefix[0]) {
				continue
			}
			if m := matchArguments(c.words[1:], prefix[1:]); m > best {
				rule, best = candidate, m
			}
		}
	}
	return rule, best
}

var valuedBeforeSubcommand = setOf("--git-dir --work-tree --namespace --prefix --cwd --dir --filter --context")

// matchArguments passes over options, so that the rule "git push" catches `git -C sub push`.
func matchArguments(arguments []word, prefix []string) match {
	mayBeValue := false
	for _, argument := range arguments {
		switch {
		case len(prefix) == 0:
			return yes
		case argument.text == prefix[0]:
			prefix = prefix[1:]
		case !argument.exact():
			return maybe
		case !isOption(argument.text) && !mayBeValue && !isOption(prefix[0]):
			return no
		}
		mayBeValue = isOption(argument.text) && len(argument.text) == 2 || valuedBeforeSubcommand[argument.text]
	}
	if len(prefix) == 0 {
		return yes
	}
	return no
}
