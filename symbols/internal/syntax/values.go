// Package syntax reads source text with tree-sitter and returns plain values. No tree outlives a call.
//
// To add a language:
//
//  1. Add a row to the table in languages.go, and its query to queries/.
//  2. Put a sample in symbols/testdata/NAME.txtar, run `go test ./symbols -run Languages -update`, and check the result.
//  3. Raise symbols.Version, as after any change to an outline, so that stored indexes are rebuilt.
//  4. Read the grammar's scanner.c. If it has globals or can outgrow its 1 KiB of state, guard it in scanners.go.
//
// A query has these captures. Predicates such as #eq? are not evaluated.
//
//	@function, @class, …  a whole definition, by its LSP kind; of two patterns that capture one name, the earlier wins
//	@name                 its name
//	@owner                a type that qualifies it, such as a receiver
//	@scope                with @owner, a block that qualifies what is inside it and isn't listed itself
//	@prototype            a definition to leave out if the file also has its body
//	@comment, @decorator  what belongs to the definition below it
//
// After the line ";; roles" come @comment, @string, @definition and @reference, of which the innermost wins.
package syntax

// Symbol is one definition in a file.
type Symbol struct {
	// Name is qualified by what encloses it, with dots in every language: "Cart.total".
	Name string
	// Kind is the name of an LSP symbol kind, in lower case.
	Kind string
	// StartLine and EndLine are 1-based and inclusive, and take in decorators and the doc comment.
	StartLine, EndLine int
	// NameLine is the line that holds the name itself.
	NameLine int
}

// Role is the part that a piece of text plays. The values are part of the wire contract.
type Role string

// The roles that text can have.
const (
	Definition Role = "definition"
	Reference  Role = "reference"
	Comment    Role = "comment"
	String     Role = "string"
)

// Error is a place where the parser lost its way.
type Error struct {
	// Line and EndLine are 1-based and inclusive.
	Line, EndLine int
	// Message says what was expected or unexpected there.
	Message string
}
