package approval

import (
	"context"
	"testing"

	"tenon/internal/audit"
	"tenon/internal/policy"
	"tenon/internal/redact"
)

// slowPerson hands each question's answer channel to the test.
type slowPerson chan chan Decision

func (p slowPerson) Approve(ctx context.Context, _ Question) (Decision, error) {
	answer := make(chan Decision)
	p <- answer
	select {
	case decision := <-answer:
		return decision, nil
	case <-ctx.Done():
		return Deny, ctx.Err()
	}
}

func TestAlwaysAnswersTheSameQuestionsThatAreWaiting(t *testing.T) {
	dir, person := t.TempDir(), make(slowPerson)
	log := audit.Open(dir, new(redact.Secrets))
	defer log.Close()
	anotherClient := func() *Gate { return New(Options{Root: "/project", StateDir: dir, Approver: person, Audit: log}) }
	ask := func(line string) (answer chan Decision, _ chan error) {
		gate, result := anotherClient(), make(chan error, 1)
		go func() { result <- gate.Command(t.Context(), Request{Command: line, Cwd: ".", Where: policy.Live}) }()
		return <-person, result
	}
	first, firstResult := ask("make deploy")
	_, sameResult := ask("make  deploy")
	other, otherResult := ask("make release")

	first <- Always
	if err, sameErr := <-firstResult, <-sameResult; err != nil || sameErr != nil {
		t.Errorf("got %v and %v", err, sameErr)
	}
	if other <- Deny; <-otherResult == nil {
		t.Error("another command ran on that answer")
	}

	called := make(chan bool)
	for range 2 {
		go func() { called <- anotherClient().Outside(t.Context(), "a tool", Question{}) }()
		first = <-person
	}
	first <- Always
	if one, other := <-called, <-called; !one || !other {
		t.Error("an MCP tool was refused")
	}
}
