// Package policy judges shell lines by their syntax. It runs nothing and reads nothing.
package policy

// Where is the way that a command runs.
type Where int

const (
	// Live is the real tree and network. It is the zero value, so that a forgotten field asks.
	Live Where = iota
	// UnconfinedCopy is the copy shadow where nothing stops a write outside the copy.
	UnconfinedCopy
	// ConfinedCopy is the copy shadow under Landlock.
	ConfinedCopy
	// Overlay is the overlay shadow.
	Overlay
)

// Place is where a line would run.
type Place struct {
	Where Where
	// Network is set for a shadow run on the machine's own network.
	Network bool
	// Root is the workspace's real path, Home the person's home folder, and Cwd the working folder, relative to Root.
	Root, Home, Cwd string
}

// Rules are the person's lists of word prefixes, such as "go test". Deny beats Ask beats Allow.
type Rules struct {
	Allow, Ask, Deny []string
}

// Line is a parsed shell line.
type Line struct{}

// Parse reads a line of bash. What it can't read is left unresolved, which no verdict trusts.
func Parse(text string) *Line { return &Line{} }

// IsTest reports whether the line's exit status is that of a test: of check, which may be empty,
// or of a known test runner.
func (l *Line) IsTest(check string) bool { return false }

// IsInstall reports whether the line installs dependencies.
func (l *Line) IsInstall() bool { return false }

// ReadOnly reports whether the line only reads.
func (l *Line) ReadOnly() bool { return false }
