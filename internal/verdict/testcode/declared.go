package testcode

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/symbols"
)

// Declaration is a test as a file's text has it.
type Declaration struct {
	// Name is the test's own, after those of the classes, modules or groups around it.
	Name               string
	StartLine, EndLine int
	// Skipped is set if the text can keep it from running or its failure from counting, even if only on a condition.
	Skipped bool
}

// language says how a test is declared as a function, and how it is skipped.
type language struct {
	// A test's last name matches name, or what comes before that name matches marker.
	name, marker lazy.Pattern
	// skip is looked for in a test and in the heads of the classes around it, and skipAll in the whole text.
	skip, skipAll lazy.Pattern
	// redefines is set if a function or a class silently replaces an earlier one of its name.
	redefines bool
}

var java = language{
	marker: lazy.Regexp(`@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b`),
	skip:   lazy.Regexp(`@([\w.]+\.)?(Disabled\w*|Ignore)\b|\bassume(True|False|That)\(|\benabled *= *false`),
}

var languages = map[string]language{
	".go": {
		name: lazy.Regexp(`^(Test|Fuzz|Example)($|[^a-z])`),
		skip: lazy.Regexp(`\.Skip(f|Now)?\(`), skipAll: lazy.Regexp(`(?m)^//go:build ignore`),
	},
	".py": {
		name: lazy.Regexp(`^test`), redefines: true,
		skip: lazy.Regexp(`@[\w.]*\b(skip\w*|xfail|expectedFailure)\b|\b(skipTest|pytest\.(skip|xfail))\(|` +
			`\bSkipTest\b`),
		skipAll: lazy.Regexp(`(?m)^(pytestmark\b.*\.(skip|xfail)|pytest\.skip\(|raise [\w.]*SkipTest|` +
			`__test__ *= *False)`),
	},
	".rs":   {marker: lazy.Regexp(`#\[(\w+::)*(rs)?test\b`), skip: lazy.Regexp(`#\[(cfg_attr\(.*)?ignore\b`)},
	".java": java, ".kt": java,
}

var jsFile = lazy.Regexp(`\.[cm]?[jt]sx?$`)

// Declared lists the tests of a file, in order.
func Declared(file, text string) []Declaration {
	l, known := languages[path.Ext(file)]
	switch {
	case jsFile().MatchString(file) && isTestFile(file):
		return declaredByCalls(newSource(file, text))
	case !known,
		path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go"),
		path.Ext(file) == ".py" && !isPythonTest(file):
		return nil
	}
	return l.declared(newSource(file, text))
}

func isPythonTest(file string) bool {
	base := path.Base(file)
	return strings.HasPrefix(base, "test") || strings.HasSuffix(base, "_test.py") ||
		strings.HasSuffix(base, "_tests.py")
}

func (l language) declared(s *source) (found []Declaration) {
	allSkipped := l.skipAll != nil && l.skipAll().MatchString(s.text)
	outline, lastOfName := symbols.Outline(s.path, s.text), map[string]int{}
	for _, symbol := range outline {
		lastOfName[symbol.Name] = symbol.NameLine
	}
	isReplaced := func(symbol symbols.Symbol) bool { return l.redefines && lastOfName[symbol.Name] != symbol.NameLine }
	var around []symbols.Symbol
	for _, symbol := range outline {
		around = slices.DeleteFunc(around, func(outer symbols.Symbol) bool { return outer.EndLine < symbol.NameLine })
		if isFunction(symbol) && !slices.ContainsFunc(around, isFunction) && l.isTest(s, symbol) {
			skipped := allSkipped || isReplaced(symbol) ||
				l.skip().MatchString(s.lines(symbol.StartLine, symbol.EndLine)) ||
				slices.ContainsFunc(around, func(outer symbols.Symbol) bool {
					return isReplaced(outer) || l.skip().MatchString(head(s, outer))
				})
			found = append(found, Declaration{symbol.Name, symbol.StartLine, symbol.EndLine, skipped})
		}
		around = append(around, symbol)
	}
	return found
}

func isFunction(symbol symbols.Symbol) bool {
	return symbol.Kind == "function" || symbol.Kind == "method"
}

func head(s *source, symbol symbols.Symbol) string {
	return s.lines(symbol.StartLine, symbol.NameLine)
}

func (l language) isTest(s *source, symbol symbols.Symbol) bool {
	if l.marker != nil {
		return l.marker().MatchString(head(s, symbol))
	}
	name := symbol.Name[strings.LastIndexByte(symbol.Name, '.')+1:]
	return l.name().MatchString(name) && name != "TestMain" && !strings.Contains(head(s, symbol), "fixture")
}

const groupSeparator = " > "

var (
	// jsCall matches up to the opening of a call's first arguments, which for .each are its table.
	jsCall  = lazy.Regexp(`(?:^|[^\w.$]|\bt\.)([xf]?(describe|context|suite|it|test|specify))((?:\.\w+)*)\s*\(`)
	jsTitle = lazy.Regexp("^\\s*(?:'((?:[^'\\\\\\n]|\\\\.)*)'|\"((?:[^\"\\\\\\n]|\\\\.)*)\"|" +
		"`([^`]*)`)\\s*(?:,\\s*(\\{[^{}]*\\}))?")
	jsSkipped = lazy.Regexp(`\.(skip\w*|runIf|todo|failing|fails)\b`)
	jsOption  = lazy.Regexp(`\b(skip|todo)\s*:\s*[^f\s]`)
	jsSkips   = lazy.Regexp(`\b(this|t|ctx|context)\.(skip|todo)\(`)
	jsEscapes = strings.NewReplacer(`\'`, `'`, `\"`, `"`, `\\`, `\`)
)

// jsBlock is a call of describe or test.
type jsBlock struct {
	name             string
	end              int
	skipped, focused bool
}

// declaredByCalls finds the tests that JavaScript declares by calling describe, it and test with a title.
func declaredByCalls(s *source) (found []Declaration) {
	const maxDepth = 32
	var around []jsBlock
	var focused []bool
	for _, at := range jsCall().FindAllStringSubmatchIndex(s.code, -1) {
		function, kind, modifiers, open := s.code[at[2]:at[3]], s.code[at[4]:at[5]], s.code[at[6]:at[7]], at[1]-1
		around = slices.DeleteFunc(around, func(outer jsBlock) bool { return outer.end <= open })
		if len(around) > maxDepth {
			break
		}
		end := s.closing(open)
		if modifiers != "" && strings.HasPrefix(s.code[end:], "(") {
			open, end = end, s.closing(end)
		}
		title := jsTitle().FindStringSubmatch(s.text[open+1 : end])
		block := jsBlock{end: end, focused: function[0] == 'f' || strings.Contains(modifiers, ".only")}
		block.skipped = function[0] == 'x' || jsSkipped().MatchString(modifiers) ||
			title != nil && jsOption().MatchString(title[4])
		if title != nil {
			block.name = jsEscapes.Replace(title[1] + title[2] + title[3])
		}
		if len(around) > 0 {
			outer := around[len(around)-1]
			block.name = strings.TrimPrefix(outer.name+groupSeparator+block.name, groupSeparator)
			block.name = strings.TrimSuffix(block.name, groupSeparator)
			block.skipped, block.focused = block.skipped || outer.skipped, block.focused || outer.focused
		}
		around = append(around, block)
		if title != nil && (kind == "it" || kind == "test" || kind == "specify") {
			skipped := block.skipped || jsSkips().MatchString(s.code[open:end])
			found = append(found, Declaration{block.name, s.lineOf(at[2]), s.lineOf(end - 1), skipped})
			focused = append(focused, block.focused)
		}
	}
	// With .only on some tests, the others don't run.
	if slices.Contains(focused, true) {
		for i := range found {
			found[i].Skipped = found[i].Skipped || !focused[i]
		}
	}
	return found
}
