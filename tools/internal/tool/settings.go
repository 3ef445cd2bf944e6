package tool

import "tenon/internal/shadowrun"

type (
	// Settings are the person's choices about commands.
	Settings = shadowrun.Settings
	// Limits bound one command.
	Limits = shadowrun.Limits
)
