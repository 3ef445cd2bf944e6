// Package report turns the output of test runners and compilers into counts and file:line failures.
package report

// Failure is one thing that went wrong, at a place in the project.
type Failure struct {
	// Path is relative to the root. Line and Column count from 1, and Column is 0 when unknown.
	Path         string
	Line, Column int
	Message      string
}

// Report is what a command's output says. The zero value is output that no known tool wrote.
type Report struct {
	// Summary gives the counts on one line, such as "pytest: 1 failed, 3 passed".
	Summary  string
	Failures []Failure
	// NoTests is set when a runner says that it ran no test, so that its exit status proves nothing.
	NoTests bool
}

// Run is a finished command.
type Run struct {
	Command string
	// Output is its standard output and error, free of escape codes.
	Output string
	// Root is the workspace's path as the output spells it, and Cwd the working folder, relative to Root.
	Root, Cwd string
	// Files is the project as the command saw it: see toolchain.In.
	Files Files
}

// Files is the part of a project's view that finding a failure's file needs.
type Files interface {
	Text(path string) (string, bool)
	Exists(path string) bool
	Names(dir string) []string
}

// Parse reads a command's output.
func Parse(run Run) Report { return Report{} }

// String is the report as a model reads it, ahead of the raw output, or "" if there is nothing to say.
func (r Report) String() string { return "" }
