// Package symbols finds the definitions, comments, strings and syntax errors in source text, and
// makes anchors that find a piece of it again after edits. It works on plain values and never
// opens a file: a path only chooses the language. Every function is safe for concurrent use.
package symbols

import "tenon/symbols/internal/syntax"

// Version changes whenever the same text could give a different outline. Stored outlines are keyed on it.
const Version = 4

// Symbol is one definition: its qualified Name, its Kind, and its StartLine, NameLine and EndLine.
type Symbol = syntax.Symbol

// Role is the part that a piece of text plays.
type Role = syntax.Role

// The roles that text can have.
const (
	Definition = syntax.Definition
	Reference  = syntax.Reference
	Comment    = syntax.Comment
	String     = syntax.String
)

// RoleMap answers At(offset) and Of(start, end), which give the role of one byte and of a span of the text.
type RoleMap = syntax.RoleMap

// Supported reports whether files of this name have an outline.
func Supported(path string) bool {
	return syntax.LanguageOf(path, "") != nil
}

// Outline lists the symbols of text in order, each before those nested in it. It is empty for an unsupported
// language and for text past the limits on size and parse time. Callers must not change the slice.
func Outline(path, text string) []Symbol {
	facts, _ := parse(path, text, false)
	return facts.Outline
}

// Unparsed says why text has no outline whatever it defines, in words that follow "because". It is nil for text that was parsed.
func Unparsed(path, text string) error {
	_, err := parse(path, text, false)
	return err
}

// Roles classifies text. Where there is no outline, everything is a Reference.
func Roles(path, text string) RoleMap {
	facts, _ := parse(path, text, true)
	return facts.Roles
}
