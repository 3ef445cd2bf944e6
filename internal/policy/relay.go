package policy

import (
	"slices"
	"strings"

	"tenon/internal/lazy"
)

// wrapper describes a program whose arguments end in another command.
type wrapper struct {
	relay relay
	// valued options take the next argument. Before the command come as many operands as skip says.
	valued set
	skip   int
	// With an inert option, no command is run. A scripted option's value is a shell line.
	inert, scripted set
	// With a busy option the wrapper does something itself, so it isn't plain.
	busy set
}

// wrappers is keyed by the program, or by the program and its subcommand.
var wrappers = map[string]wrapper{
	"builtin":    {relay: plain},
	"busybox":    {relay: plain},
	"caffeinate": {relay: plain, valued: setOf("-t -w")},
	"command":    {relay: plain, inert: setOf("-v -V -pv -pV")},
	"env": {
		relay: plain, valued: setOf("-u --unset -C --chdir -P -a"), scripted: setOf("-S --split-string"),
		busy: setOf("-C --chdir -P"),
	},
	"exec":     {relay: plain, valued: setOf("-a")},
	"gtimeout": {relay: plain, valued: setOf("-s --signal -k --kill-after"), skip: 1},
	"ionice":   {relay: plain, valued: setOf("-c --class -n --classdata")},
	"nice":     {relay: plain, valued: setOf("-n --adjustment")},
	"nohup":    {relay: plain},
	"stdbuf":   {relay: plain, valued: setOf("-i -o -e")},
	"taskset":  {relay: plain, skip: 1},
	"time":     {relay: plain, valued: setOf("-f --format -o --output"), busy: setOf("-o --output")},
	"timeout":  {relay: plain, valued: setOf("-s --signal -k --kill-after"), skip: 1},

	"chroot":   {skip: 1},
	"chrt":     {skip: 1},
	"flock":    {valued: setOf("-w --timeout -E"), skip: 1, scripted: setOf("-c --command")},
	"ltrace":   {valued: setOf("-e -o -p -s")},
	"nsenter":  {valued: setOf("-t --target")},
	"parallel": {valued: setOf("-j --jobs -n -I")},
	"script":   {skip: 1, scripted: setOf("-c --command -qc -qec")},
	"setsid":   {},
	"strace":   {valued: setOf("-e -o -p -s -P -E")},
	"unshare":  {},
	"watch":    {valued: setOf("-n --interval")},
	"xargs":    {valued: setOf("-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars")},

	"bundle exec": {relay: launcher},
	"bunx":        {relay: launcher},
	"conda run":   {relay: launcher, valued: setOf("-n --name -p --prefix")},
	"hatch run":   {relay: launcher},
	"npm exec":    {relay: launcher, valued: setOf("-p --package -w --workspace"), scripted: setOf("-c --call")},
	"npx":         {relay: launcher, valued: setOf("-p --package"), scripted: setOf("-c --call")},
	"pdm run":     {relay: launcher},
	"pipenv run":  {relay: launcher},
	"pnpm dlx":    {relay: launcher},
	"pnpm exec":   {relay: launcher},
	"poetry run":  {relay: launcher},
	"uv run":      {relay: launcher, valued: setOf("--with --python -p --extra --group --package --project")},
	"uvx":         {relay: launcher, valued: setOf("--with --from --python -p")},
	"xvfb-run":    {relay: launcher, valued: setOf("-s -n -f -e")},
	"yarn exec":   {relay: launcher},
}

var (
	shells       = setOf("sh bash dash zsh ksh mksh ash fish csh tcsh")
	interpreters = setOf("python pypy node deno bun ruby perl php lua")
	downloaders  = setOf("curl wget fetch aria2c http https xh nc ncat")
	findActions  = setOf("-exec -execdir -ok -okdir")
	stdinNames   = setOf("- /dev/stdin /dev/fd/0 /proc/self/fd/0")
	assignment   = lazy.Regexp(`^\w+=`)
)

// resolve finds the commands that c starts in turn.
func (r *reader) resolve(c *command, depth int) {
	name := c.name()
	switch {
	case len(c.words) == 0:
	case depth > maxDepth:
		r.giveUp()
	case !c.words[0].exact():
		c.takesCode = true
		r.unresolved("the program %.60s is only known once the line runs", c.words[0])
	case shells[name]:
		r.resolveShell(c, depth)
	case name == "eval":
		c.relay = plain
		r.resolveScript(c, joinWords(c.words[1:]), depth)
	case name == "trap":
		if arguments := afterOptions(c.words[1:], nil); len(arguments) > 1 {
			r.resolveScript(c, arguments[0], depth)
		}
	case name == "alias":
		r.unresolved("it defines an alias")
	case name == "find":
		r.resolveFind(c, depth)
	case interpreters[name] || name == "source" || name == ".":
		c.takesCode = takesCodeFromOutside(c)
	default:
		r.resolveWrapper(c, depth)
	}
}

func joinWords(words []word) word {
	return word{text: strings.Join(texts(words), " "), dynamic: !all(words, word.exact)}
}

func afterOptions(words []word, valued set) []word {
	for len(words) > 0 && isOption(words[0].text) {
		option := words[0].text
		words = words[1:]
		if option == "--" {
			break
		}
		if valued[option] && len(words) > 0 {
			words = words[1:]
		}
	}
	return words
}

// start records that c runs the command in words.
func (r *reader) start(c *command, assigns, words []word, depth int) {
	inner := &command{assigns: assigns, words: words, input: c.input, dir: c.dir}
	r.resolve(inner, depth+1)
	c.runs = append(c.runs, inner)
}

// resolveScript reads text that c hands to a shell. Dynamic text is read too, for what deny can find in it.
func (r *reader) resolveScript(c *command, script word, depth int) {
	if script.dynamic {
		c.takesCode = true
		r.unresolved("the script that %s runs is only known once the line runs", c.name())
	}
	inner := reader{line: r.line, depth: depth + 1, dir: c.dir}
	c.script = inner.script(script.text)
	c.runs = append(c.runs, inner.commands...)
}

var shellValued = lazy.Regexp(`^([-+][a-zA-Z]*[oO]|--rcfile|--init-file)$`)

func (r *reader) resolveShell(c *command, depth int) {
	rest := c.words[1:]
	var options []string
	for len(rest) > 0 && (isOption(rest[0].text) || strings.HasPrefix(rest[0].text, "+")) {
		options = append(options, rest[0].text)
		if shellValued().MatchString(rest[0].text) && len(rest) > 1 {
			rest = rest[1:]
		}
		rest = rest[1:]
	}
	if !hasOption(options, "nil", "rcfile", "init-file", "login") {
		c.relay = plain
	}
	switch {
	case hasOption(options, "", "version", "help"):
	case hasOption(options, "c") && len(rest) > 0:
		r.resolveScript(c, rest[0], depth)
	case len(rest) > 0 && !hasOption(options, "s") && !stdinNames[rest[0].text]:
		if c.takesCode = !rest[0].exact(); c.takesCode {
			r.unresolved("the script that %s runs is only known once the line runs", c.name())
		}
	case c.input != nil:
		r.resolveScript(c, *c.input, depth)
	default:
		c.takesCode = true
		r.unresolved("%s runs whatever it reads from its input", c.name())
	}
}

// takesCodeFromOutside reports whether an interpreter's program is its input or a substitution.
func takesCodeFromOutside(c *command) bool {
	rest := afterOptions(c.words[1:], nil)
	return len(rest) == 0 || stdinNames[rest[0].text] || rest[0].dynamic
}

func (r *reader) resolveFind(c *command, depth int) {
	for rest := c.words[1:]; len(rest) > 0; {
		isAction := findActions[rest[0].text]
		if rest = rest[1:]; !isAction {
			continue
		}
		end := slices.IndexFunc(rest, func(w word) bool { return w.text == ";" || w.text == "+" })
		if end < 0 {
			end = len(rest)
		}
		r.start(c, nil, withPlaceholder(rest[:end], "{}"), depth)
		rest = rest[end:]
	}
}

// withPlaceholder marks the words in which xargs or find will put other text.
func withPlaceholder(words []word, placeholder string) []word {
	words = slices.Clone(words)
	for i := range words {
		words[i].dynamic = words[i].dynamic || strings.Contains(words[i].text, placeholder)
	}
	return words
}

func wrapperOf(c *command) (w wrapper, arguments []word, ok bool) {
	if len(c.words) > 1 {
		if w, ok = wrappers[c.name()+" "+c.words[1].text]; ok {
			return w, c.words[2:], true
		}
	}
	w, ok = wrappers[c.name()]
	return w, c.words[1:], ok
}

func (r *reader) resolveWrapper(c *command, depth int) {
	w, arguments, ok := wrapperOf(c)
	if !ok {
		return
	}
	rest := afterOptions(arguments, w.valued)
	options := texts(arguments[:len(arguments)-len(rest)])
	if hasAny(options, w.inert) {
		return
	}
	if !hasAny(options, w.busy) {
		c.relay = w.relay
	}
	rest = rest[min(w.skip, len(rest)):]
	own := arguments[:len(arguments)-len(rest)]
	if !all(own, word.exact) {
		r.unresolved("the arguments of %s are only known once the line runs", c.name())
	}
	if script, ok := scriptOption(arguments, len(own), w.scripted); ok {
		r.resolveScript(c, script, depth)
	} else if len(rest) > 0 {
		r.startWrapped(c, options, rest, depth)
	}
}

// scriptOption finds the shell line that a scripted option holds, among a wrapper's own arguments or just after them.
func scriptOption(arguments []word, own int, scripted set) (word, bool) {
	for i, argument := range arguments[:min(own+1, len(arguments))] {
		for option := range scripted {
			if attached, ok := strings.CutPrefix(argument.text, option); ok {
				argument.text = strings.TrimPrefix(attached, "=")
				return joinWords(append([]word{argument}, arguments[i+1:]...)), true
			}
		}
	}
	return word{}, false
}

func (r *reader) startWrapped(c *command, options []string, rest []word, depth int) {
	var assigns []word
	switch c.name() {
	case "env":
		for len(rest) > 0 && (assignment().MatchString(rest[0].text) || rest[0].text == "-") {
			assigns, rest = append(assigns, rest[0]), rest[1:]
		}
	case "xargs":
		rest = append(withPlaceholder(rest, xargsPlaceholder(options)), anyWords)
	case "watch", "parallel":
		script := joinWords(rest)
		script.dynamic = script.dynamic || c.name() == "parallel"
		r.resolveScript(c, script, depth)
		return
	}
	r.start(c, assigns, rest, depth)
}

func xargsPlaceholder(options []string) string {
	for i, option := range options {
		for _, flag := range []string{"-I", "-J", "-i", "--replace="} {
			if attached, ok := strings.CutPrefix(option, flag); ok && attached != "" {
				return attached
			} else if ok && flag != "-i" && i+1 < len(options) {
				return options[i+1]
			}
		}
	}
	return "{}"
}

func takesCode(c *command) bool {
	return c.takesCode
}

func downloads(c *command) bool {
	return downloaders[c.name()]
}

// pairsCodeWithDownload spots `sh <(curl …)` and `curl … > >(sh)`, given the commands in c's substitutions.
func pairsCodeWithDownload(c *command, nested []*command) bool {
	outer := []*command{c}
	return anyCommand(outer, takesCode) && anyCommand(nested, downloads) ||
		len(c.writes) > 0 && anyCommand(outer, downloads) && anyCommand(nested, takesCode)
}
