package api

// RunParams asks for any program to be run in a shadow, as the person's own request. What it writes is staged.
type RunParams struct {
	Args    []string `json:"args"`
	Network bool     `json:"network,omitzero"`
	// Stdio is a Unix socket that passes the program's standard input, output and error to whoever connects.
	Stdio string `json:"stdio"`
	// Own lists the program's own files and folders outside the project, which it may really change.
	Own []string `json:"own,omitempty"`
	// Unstaged has globs for its stray files in the project.
	Unstaged []string `json:"unstaged,omitempty"`
	// PassEnv names more variables for it. The check doesn't get them.
	PassEnv []string `json:"passEnv,omitempty"`
}

// Ran is the data of tenon/run.
type Ran struct {
	ExitCode int `json:"exitCode"`
}
