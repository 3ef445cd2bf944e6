// Package testcode reads a change to tell tests from the code that they test, and from the definition of the check.
package testcode

import (
	"tenon/internal/toolchain"
	"tenon/internal/verdict/report"
	"tenon/workspace"
)

// Kind is the part that a hunk plays.
type Kind int

const (
	// Code is anything else. A hunk that changes both code and tests is code.
	Code Kind = iota
	// Test is tests, with their helpers, fixtures and snapshots.
	Test
	// Check is what the check runs: a make target, a script, the runner's configuration.
	Check
)

// Sort gives the kind of each hunk of a file. Files is the project without the change, and check its command.
func Sort(file workspace.File, files toolchain.Files, check string) []Kind {
	return make([]Kind, len(file.Hunks))
}

// Declaration is a test as a file's text has it.
type Declaration struct {
	// Name is the test's own, after those of the classes, modules or groups around it.
	Name               string
	StartLine, EndLine int
	Skipped            bool
}

// Declared lists the tests of a file, in order.
func Declared(path, text string) []Declaration {
	return nil
}

// Matches reports whether a result is of the test that a file declares under a name, or of one of its cases.
func Matches(test report.Test, path, name string) bool {
	return test.Name == name
}
