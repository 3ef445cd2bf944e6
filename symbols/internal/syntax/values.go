// Package syntax reads source text with tree-sitter and returns plain values. No tree outlives a call.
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
