// Package approval decides whether a command may run, asking the person when policy says so.
package approval

import (
	"context"

	"tenon/tools/internal/audit"
	"tenon/tools/internal/policy"
	"tenon/tools/internal/toolchain"
)

// Options configure a Gate.
type Options struct {
	// Root is the workspace's real path, and StateDir its state folder.
	Root, StateDir string
	// Approver asks the person. With nil, every question is answered no.
	Approver Approver
	// Audit records every verdict and answer.
	Audit *audit.Log
}

// Gate stands between a command and the runner. It is safe for concurrent use.
type Gate struct{}

// New makes a gate with no rules.
func New(options Options) *Gate { return &Gate{} }

// Configure replaces the rules.
func (g *Gate) Configure(rules policy.Rules) {}

// Request is a command that is about to run.
type Request struct {
	// Command is the shell line, and Cwd its working folder, relative to the root.
	Command, Cwd string
	Where        policy.Where
	Network      bool
	TaskID       string
	// Approved says that the person accepted this very command in a plan. What always asks still asks.
	Approved bool
	// Note is shown with the question, such as that pending hunks are not there.
	Note string
	// Files is the project as the command sees it. In the copy shadow it decides the toolchain offer.
	Files toolchain.Files
}

// Command returns nil if the command may run, else an error of kind Denied or Cancelled that says why not.
func (g *Gate) Command(ctx context.Context, request Request) error { return nil }

// Ask puts any other question to the person and records the answer. No answer is Deny.
func (g *Gate) Ask(ctx context.Context, question Question) Decision { return Deny }

// Grant is one resource that a shadow keeps from commands: a private file, or a port on the machine's loopback.
type Grant struct {
	File string
	Port int
}

// Offer asks the person for a grant that command lacked, unless it has been offered before.
// It reports whether they gave it just now, in which case Granted includes it and the command is worth running again.
func (g *Gate) Offer(ctx context.Context, grant Grant, command, taskID string) bool { return false }

// Granted lists what the person has granted through offers, beyond shell.exposeFiles and shell.exposePorts.
func (g *Gate) Granted() (files []string, ports []int) { return nil, nil }
