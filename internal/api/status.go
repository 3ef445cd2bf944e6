package api

// Status describes the server and its project.
type Status struct {
	Version  string `json:"version"`
	Protocol int    `json:"protocol"`
	// PID is that of the process that holds the project.
	PID          int         `json:"pid"`
	Root         string      `json:"root"`
	Model        string      `json:"model"`
	Shadow       string      `json:"shadow"`
	ShadowReason string      `json:"shadowReason,omitempty"`
	Index        IndexStatus `json:"index"`
	StateDir     string      `json:"stateDir"`
	Problems     []string    `json:"problems"`
}

// IndexStatus describes the search index.
type IndexStatus struct {
	Ready bool   `json:"ready"`
	Dir   string `json:"dir"`
}

// SettingsReport lists every setting in force.
type SettingsReport struct {
	File     string    `json:"file"`
	Settings []Setting `json:"settings"`
	Problems []string  `json:"problems"`
	// Check is the project's test command, as set or detected.
	Check string `json:"check,omitempty"`
}

// Setting describes one key to the person. Value is null where it is unset.
type Setting struct {
	Key    string `json:"key"`
	Value  any    `json:"value"`
	Source string `json:"source"`
}

// Resources is what the server's process holds.
type Resources struct {
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heapBytes"`
}

// AuditQuery asks for the latest entries of the audit log, or without a limit for all.
type AuditQuery struct {
	Limit int `json:"limit,omitzero"`
}

// AuditList is entries of the audit log, oldest first, and a line for each record that can't be read.
type AuditList struct {
	Entries  any      `json:"entries"`
	Problems []string `json:"problems"`
}
