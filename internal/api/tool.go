package api

import "encoding/json"

// ToolSpec describes a tool.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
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
	Detail
}
