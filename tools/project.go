package tools

import (
	"context"

	"tenon/workspace"
)

// CheckCommand is the command that tests the project: the person's choice, else what its files suggest, else "".
func (d *Dispatcher) CheckCommand(view *workspace.View) string {
	if check := d.settings.Load().Check; check != nil {
		return *check
	}
	return ""
}

// ScriptCommand is the line that runs a package.json script or a make target.
func (d *Dispatcher) ScriptCommand(view *workspace.View, name string) (string, error) {
	return "", errUnwired
}

// Probe describes the system, the toolchains, the git state and the layout in a few lines for a model.
func (d *Dispatcher) Probe(ctx context.Context) string {
	return ""
}

// Tracked lists the files that git tracks, for workspace.Options.Tracked.
func (d *Dispatcher) Tracked(ctx context.Context) ([]string, error) {
	return nil, nil
}
