package approval

import (
	"context"
	"errors"
)

var errNobodyToAsk = errors.New("this client takes no questions")

// Kind is what a question is about. The values are part of the wire contract.
type Kind string

// The kinds of question.
const (
	Command  Kind = "command"
	Plan     Kind = "plan"
	Continue Kind = "continue"
)

// Question is what the person is asked.
type Question struct {
	// TaskID names the task that asks, if one does.
	TaskID string
	Kind   Kind
	// Summary says what would happen, and Reason why that needs an answer.
	Summary, Reason string
	// Command, Where ("overlay", "copy", "network" or "live") and Cwd are set for a command.
	Command, Where, Cwd string
	// NeedsPerson says that a client which answers yes to everything must answer no to this.
	NeedsPerson bool
}

// Decision is the person's answer. The values are part of the wire contract, and any other is a no.
type Decision string

// The answers to a question.
const (
	Once   Decision = "once"
	Always Decision = "always"
	Deny   Decision = "deny"
)

// Yes reports whether the answer lets the work go ahead.
func (d Decision) Yes() bool {
	return d == Once || d == Always
}

// Approver puts a question to the person, and gives up when the context ends.
type Approver interface {
	Approve(ctx context.Context, question Question) (Decision, error)
}
