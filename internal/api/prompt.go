package api

// SendParams steers a running task, or starts its next turn. A mode or a model stays with the task.
type SendParams struct {
	TaskID  string     `json:"taskId"`
	Prompt  string     `json:"prompt"`
	Mode    Mode       `json:"mode,omitempty"`
	Model   string     `json:"model,omitempty"`
	Context []Location `json:"context,omitempty"`
}

// Sent names a prompt that has been sent to a task.
type Sent struct {
	TaskID   string `json:"taskId"`
	PromptID string `json:"promptId"`
}

// FileQuery asks for the files whose paths best match what the person has typed.
type FileQuery struct {
	Query string `json:"query"`
	// Limit is 20 by default.
	Limit int `json:"limit,omitzero"`
}

// FileList is files of the project, the best match first.
type FileList struct {
	Files []FileName `json:"files"`
}

// FileName names a file of the project.
type FileName struct {
	Path string `json:"path"`
	URI  string `json:"uri"`
}
