package session

import "tenon/internal/api"

// The demo's names for the wire types.
type (
	Result    = api.Result
	Changeset = api.Changeset
	Status    = api.Status
)
