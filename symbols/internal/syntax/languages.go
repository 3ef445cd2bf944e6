package syntax

import (
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/lua"
	"github.com/smacker/go-tree-sitter/php"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// Language is one row of the table of languages.
type Language struct {
	name    string
	files   string // extensions with their dots, and whole file names
	grammar func() *sitter.Language
	queries string // files under queries/, of which the earlier wins where two capture one name
	// readValid, if set, is a quicker parser for text without mistakes. The grammar reads the rest.
	readValid func(text string, withRoles bool) (r *reading, valid bool)
	// claim, if set, comes before each parse by a grammar whose parsers share one scanner.
	claim func(*sitter.Parser) (release func())
	// disguise, if set, hides from the grammar what it misreads. Every byte keeps its offset.
	disguise func(text string) string

	outline, roles lazyQuery
}

var languages = []*Language{
	{name: "Go", files: ".go", grammar: golang.GetLanguage, queries: "go", readValid: readGo},
	{name: "Python", files: ".py .pyi .pyw", grammar: python.GetLanguage, queries: "python"},
	{name: "JavaScript", files: ".js .jsx .mjs .cjs", grammar: javascript.GetLanguage, queries: "javascript jsx ecmascript"},
	{name: "TypeScript", files: ".ts .mts .cts", grammar: typescript.GetLanguage, queries: "typescript ecmascript"},
	{name: "TSX", files: ".tsx", grammar: tsx.GetLanguage, queries: "typescript jsx ecmascript"},
	{name: "Rust", files: ".rs", grammar: rust.GetLanguage, queries: "rust"},
	{name: "Java", files: ".java", grammar: java.GetLanguage, queries: "java"},
	{name: "C", files: ".c .h", grammar: c.GetLanguage, queries: "c"},
	{name: "C++", files: ".cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .ipp", grammar: cpp.GetLanguage, queries: "cpp c"},
	{name: "C#", files: ".cs", grammar: csharp.GetLanguage, queries: "csharp"},
	{name: "Ruby", files: ".rb .rake .gemspec Rakefile Gemfile", grammar: boundedRuby, queries: "ruby"},
	{name: "PHP", files: ".php", grammar: php.GetLanguage, queries: "php"},
	{name: "Kotlin", files: ".kt .kts", grammar: boundedKotlin, queries: "kotlin"},
	{name: "Lua", files: ".lua", grammar: lua.GetLanguage, queries: "lua", claim: claimLuaScanner, disguise: plainLuaComments},
	{name: "Bash", files: ".sh .bash .bashrc .bash_profile", grammar: boundedBash, queries: "bash"},
	{name: "Markdown", files: ".md .markdown"}, // headings need no grammar
}

var languageOfFile = sync.OnceValue(func() map[string]*Language {
	byFile := map[string]*Language{}
	for _, language := range languages {
		for file := range strings.FieldsSeq(language.files) {
			byFile[file] = language
		}
	}
	return byFile
})

// LanguageOf is the language of a file, or nil. The text only tells a C++ header from a C one.
func LanguageOf(file, text string) *Language {
	key := strings.ToLower(path.Ext(file))
	switch {
	case key == "":
		key = path.Base(file)
	case key == ".h" && looksLikeCPP(text):
		key = ".hpp"
	}
	return languageOfFile()[key]
}

func looksLikeCPP(text string) bool {
	openers := []string{"class ", "namespace ", "template<", "template <", "using ", "public:", "private:", "virtual "}
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t")
		if strings.Contains(line, "std::") || slices.ContainsFunc(openers, func(o string) bool { return strings.HasPrefix(line, o) }) {
			return true
		}
	}
	return false
}

// plainLuaComments makes doc comments ordinary ones. The grammar parses their annotations, and loses
// whole functions over those that it doesn't know.
func plainLuaComments(text string) string {
	return strings.ReplaceAll(text, "---", "-- ")
}

//go:embed queries/*.scm
var queryFiles embed.FS

// rolesMarker starts the part of a query file that only Roles needs, and that an outline needn't pay for.
const rolesMarker = ";; roles\n"

// lazyQuery is compiled on first use and then kept: compiling takes tens of milliseconds.
type lazyQuery struct {
	once     sync.Once
	query    *sitter.Query
	captures []string // names, by capture index
	err      error
}

// compiled returns the language's query for roles, or else the one for outlines.
func (l *Language) compiled(roles bool) (*lazyQuery, error) {
	q := &l.outline
	if roles {
		q = &l.roles
	}
	q.once.Do(func() { q.err = q.compile(l, roles) })
	return q, q.err
}

func (q *lazyQuery) compile(l *Language, roles bool) (err error) {
	var source strings.Builder
	for name := range strings.FieldsSeq(l.queries) {
		file, err := queryFiles.ReadFile("queries/" + name + ".scm")
		if err != nil {
			return err
		}
		part, rolesPart, _ := strings.Cut(string(file), rolesMarker)
		if roles {
			part = rolesPart
		}
		source.WriteString(part)
	}
	if q.query, err = sitter.NewQuery([]byte(source.String()), l.grammar()); err != nil {
		return fmt.Errorf("the %s query is broken: %w", l.name, err)
	}
	for id := range q.query.CaptureCount() {
		q.captures = append(q.captures, q.query.CaptureNameForId(id))
	}
	return nil
}
