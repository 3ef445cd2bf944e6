// Package plan reads lists of tool calls that run in order, with no model.
package plan

import "encoding/json"

// Step is one call of a plan.
type Step struct {
	Tool        string          `json:"tool"`
	Arguments   json.RawMessage `json:"arguments"`
	Description string          `json:"description,omitempty"`
}
