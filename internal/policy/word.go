package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/lazy"
)

// word is one argument, as far as syntax alone can tell.
type word struct {
	// text has quotes and escapes removed. A leading $HOME reads "~", and other expansions stay as written.
	text string
	// source is the word as written. It is kept only where text doesn't say it all.
	source string
	// dynamic is set if the word holds a variable or a substitution, and glob if it holds a pattern.
	dynamic, glob bool
}

// anyWords stands for the arguments that xargs or find supply.
var anyWords = word{text: "{}", source: "{}", dynamic: true}

func (w word) exact() bool {
	return !w.dynamic && !w.glob
}

// String spells the word so that two words differ if their meanings do.
func (w word) String() string {
	if w.source != "" {
		return w.source
	}
	return Quote(w.text)
}

var needsNoQuotes = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// Quote joins arguments into a shell line that passes each of them on unchanged.
func Quote(arguments ...string) string {
	quoted := slices.Clone(arguments)
	for i, argument := range quoted {
		if !needsNoQuotes().MatchString(argument) {
			quoted[i] = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func printed(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, node) // a strings.Builder takes every write
	return text.String()
}

func readWord(node *syntax.Word) word {
	var w word
	var text strings.Builder
	w.addParts(&text, node.Parts, false)
	w.text = text.String()
	if !w.exact() || strings.HasPrefix(w.text, "~") {
		w.source = printed(node)
	}
	return w
}

func (w *word) addParts(text *strings.Builder, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			w.addLiteral(text, part.Value, quoted)
		case *syntax.DblQuoted:
			w.addParts(text, part.Parts, true)
		case *syntax.SglQuoted:
			value, err := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
			w.dynamic = w.dynamic || err != nil
			text.WriteString(value)
		default:
			w.dynamic = true
			if source := printed(part); text.Len() == 0 && homeVariable().MatchString(source) {
				text.WriteString("~")
			} else {
				text.WriteString(source)
			}
		}
	}
}

var (
	homeVariable = lazy.Regexp(`^\$(HOME|\{HOME(:?[-?].*)?\})$`)
	braceList    = lazy.Regexp(`\{.*(,|\.\.).*\}`)
)

func (w *word) addLiteral(text *strings.Builder, value string, quoted bool) {
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\' && i+1 < len(value) && (!quoted || strings.IndexByte("$`\"\\", value[i+1]) >= 0):
			i++
		case !quoted && (c == '*' || c == '?' || c == '[' && value != "["):
			w.glob = true
		}
		text.WriteByte(value[i])
	}
}

// readWords reads a command's arguments, with brace lists spelt out.
func readWords(nodes []*syntax.Word) []word {
	var words []word
	for _, node := range nodes {
		words = append(words, expandBraces(node)...)
	}
	return words
}

// expandBraces gives the words that one word stands for, or one dynamic word if they could be many.
func expandBraces(node *syntax.Word) []word {
	whole := readWord(node)
	split := *node
	if !braceList().MatchString(whole.text) || !syntax.SplitBraces(&split) ||
		!slices.ContainsFunc(split.Parts, isBraceList) {
		return []word{whole}
	}
	if strings.Count(whole.text, "{") > 3 || strings.Count(whole.text, ",") > 24 ||
		slices.ContainsFunc(split.Parts, hasSequence) {
		return []word{{text: whole.text, source: printed(node), dynamic: true}}
	}
	var words []word
	for _, each := range expand.Braces(&split) { //nolint:staticcheck // the size is bounded above
		words = append(words, readWord(each))
	}
	return words
}

func isBraceList(part syntax.WordPart) bool {
	_, ok := part.(*syntax.BraceExp)
	return ok
}

func hasSequence(part syntax.WordPart) bool {
	list, ok := part.(*syntax.BraceExp)
	return ok && (list.Sequence || slices.ContainsFunc(list.Elems, func(element *syntax.Word) bool {
		return slices.ContainsFunc(element.Parts, hasSequence)
	}))
}

func texts(words []word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.text
	}
	return all
}

func isOption(argument string) bool {
	return len(argument) > 1 && argument[0] == '-'
}

// operands drops the options from arguments, and the values that follow the valued ones.
func operands(arguments []string, valued set) []string {
	var rest []string
	for i := 0; i < len(arguments); i++ {
		switch {
		case valued[arguments[i]]:
			i++
		case !isOption(arguments[i]):
			rest = append(rest, arguments[i])
		}
	}
	return rest
}

// hasOption reports whether arguments hold a short option among letters, alone or in a cluster,
// or one of the long ones, which GNU programs let a person abbreviate.
func hasOption(arguments []string, letters string, long ...string) bool {
	return slices.ContainsFunc(arguments, func(argument string) bool {
		if given, isLong := strings.CutPrefix(argument, "--"); isLong {
			given, _, _ = strings.Cut(given, "=")
			return given != "" && slices.ContainsFunc(long, func(name string) bool {
				return strings.HasPrefix(name, given)
			})
		}
		return isOption(argument) && strings.ContainsAny(argument[1:], letters)
	})
}

// hasAny reports whether one of the arguments, with or without its "=value", is in names.
func hasAny(arguments []string, names set) bool {
	return slices.ContainsFunc(arguments, func(argument string) bool {
		name, _, _ := strings.Cut(argument, "=")
		return names[argument] || names[name]
	})
}
