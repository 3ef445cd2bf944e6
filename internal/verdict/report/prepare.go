package report

import "tenon/internal/toolchain"

// Request is a check that Tenon is about to run.
type Request struct {
	// Command is the check, and Cwd its working folder, relative to the root.
	Command, Cwd string
	// Files is the project as the check will see it.
	Files toolchain.Files
	// KeepGoing lets the line go on past a failure. It is for a command that Tenon chose.
	KeepGoing bool
	// Only lists the files, relative to the root, whose tests are all that the run is for.
	Only []string
}

// Prepared is the line to run for a request.
type Prepared struct {
	Line string
	// Picked is set if Line leaves out tests that are not in Request.Only.
	Picked bool
}

// Prepare gives a line that succeeds when the check does, and names each test where the runner can be asked to.
func Prepare(request Request) Prepared {
	return Prepared{Line: request.Command}
}
