package api

import "encoding/json"

// ToolSpec describes a tool.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	// Reads is set for a tool that changes nothing.
	Reads bool `json:"reads,omitzero"`
}

// ToolList is every tool.
type ToolList struct {
	Tools []ToolSpec `json:"tools"`
}

// ToolCall runs a tool, in a changeset if it names one.
type ToolCall struct {
	Name        *string         `json:"name"`
	Arguments   json.RawMessage `json:"arguments,omitzero"`
	ChangesetID string          `json:"changesetId,omitempty"`
	// AsModel says that a model makes the call. It gets the text that a task's model would, and as in a task, it
	// can't overwrite lines that this client's model has not been shown.
	AsModel bool `json:"asModel,omitzero"`
	Detail
}
