// Package approval decides whether a command may run, asking the person when policy says so.
package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"tenon/internal/audit"
	"tenon/internal/policy"
	"tenon/internal/redact"
)

// Options configure a Gate.
type Options struct {
	// Root is the workspace's real path, and StateDir its state folder.
	Root, StateDir string
	// Approver asks the person. With nil, every question is answered no.
	Approver Approver
	// Audit records every question and answer.
	Audit *audit.Log
	// Secrets are kept out of the stored answers.
	Secrets *redact.Secrets
	// Log is told when an answer can't be recorded.
	Log *slog.Logger
}

// Gate stands between a command and the runner. It is safe for concurrent use.
type Gate struct {
	options Options
	answers answerFile

	mu    sync.Mutex // guards the fields below
	rules policy.Rules
	// offered holds the grants that this server has offered, and whether each was given.
	offered map[Grant]bool
}

// New makes a gate with no rules.
func New(options Options) *Gate {
	options.Secrets = cmp.Or(options.Secrets, new(redact.Secrets))
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	return &Gate{
		options: options, answers: answerFile{filepath.Join(options.StateDir, "approvals.json")},
		offered: map[Grant]bool{},
	}
}

// Configure replaces the rules.
func (g *Gate) Configure(rules policy.Rules) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.rules = rules
}

func (g *Gate) currentRules() policy.Rules {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.rules
}

func (g *Gate) place(request Request) policy.Place {
	home, _ := os.UserHomeDir() // without one, "~" still counts as vital
	return policy.Place{
		Where: request.Where, Network: request.Network, Root: g.options.Root, Home: home, Cwd: request.Cwd,
		GitRunsPrograms: request.GitRunsPrograms,
	}
}

// Ask puts a question to the person and records the answer. No answer is Deny.
func (g *Gate) Ask(ctx context.Context, question Question) Decision {
	decision, _ := g.ask(ctx, question)
	return decision
}

// askUnless withdraws the question once it is allowed. That may be by an "always" in another client or process, so
// it keeps looking.
func (g *Gate) askUnless(ctx context.Context, question Question, allowed func() bool) (Decision, error) {
	const every = 200 * time.Millisecond
	ctx, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(every):
			}
			if allowed() {
				withdraw(errAllowed)
			}
		}
	}()
	return g.ask(ctx, question)
}

// ask also says why there was no answer, if there was none.
func (g *Gate) ask(ctx context.Context, question Question) (decision Decision, err error) {
	if g.options.Approver == nil {
		err = errNobodyToAsk
	} else if err = ctx.Err(); err == nil {
		decision, err = g.options.Approver.Approve(ctx, question)
		err = cmp.Or(ctx.Err(), err)
	}
	if errors.Is(context.Cause(ctx), errAllowed) {
		g.record(question, string(Once), `An "always" to another question covers it.`)
		return Once, nil
	}
	if err != nil || !decision.Yes() {
		decision = Deny
	}
	detail := question.Reason
	if err != nil {
		detail = fmt.Sprintf("No answer: %v.", err)
	}
	g.record(question, string(decision), detail)
	return decision, err
}

func (g *Gate) record(question Question, outcome, detail string) {
	entry := audit.Entry{
		Event: "approval", TaskID: question.TaskID, Tool: string(question.Kind),
		Input: question.Summary, Outcome: outcome, Detail: detail,
	}
	if err := g.options.Audit.Record(entry); err != nil {
		g.options.Log.Warn("the audit log can't be written", "error", err)
	}
}

// remember stores an "always". If it can't, the answer still holds for this once.
func (g *Gate) remember(question Question, change func(*answers)) {
	if err := g.answers.update(change); err != nil {
		g.options.Log.Warn(`an "always" answer can't be stored`, "error", err)
		g.record(question, "unstored", err.Error())
	}
}
