package review

import (
	"context"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"tenon/lsp/internal/editor"
	"tenon/tools"
	"tenon/workspace"
)

// commandWidth is the longest command that a menu can show whole.
const commandWidth = 40

// question is one that waits for a code action.
type question struct {
	tools.Question
	id      int64
	answers chan tools.Decision
	// legible says that the person can have seen all of it, in a menu or on its
	// page. Until then no yes is offered. Review.mu guards it.
	legible bool
}

type answer struct {
	Question int64          `json:"question"`
	Decision tools.Decision `json:"decision,omitempty"`
}

// Ask puts a question through code actions, and waits for as long as ctx lasts.
func (r *Review) Ask(ctx context.Context, asked tools.Question) (tools.Decision, error) {
	fits := asked.Command != "" && shorten(asked.Command, commandWidth) == asked.Command
	q := &question{asked, r.serial.Add(1), make(chan tools.Decision, 1), fits}
	r.mu.Lock()
	r.questions = append(r.questions, q)
	task := r.tasks[asked.TaskID]
	mayOpen := task != nil && task.edits == r.edits.Load()
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.questions = slices.DeleteFunc(r.questions, func(other *question) bool { return other == q })
	}()

	if mayOpen && !fits {
		_ = r.showQuestion(ctx, q) // a code action can try again, and report why not
	}
	r.editor.Warn(fmt.Sprintf("%s? Answer with a code action.", q.gist()))
	select {
	case decision := <-q.answers:
		return decision, nil
	case <-ctx.Done():
		return "deny", ctx.Err()
	}
}

func (q *question) gist() string {
	switch {
	case q.Kind == tools.PlanQuestion:
		return "Run the plan"
	case q.Kind == tools.ContinueQuestion:
		return "Go on after the failed step"
	}
	return fmt.Sprintf("Run `%s` (%s)", shorten(q.Command, commandWidth), q.Where)
}

func (r *Review) showQuestion(ctx context.Context, q *question) error {
	var p page
	p.add("", "# Tenon asks\n\n"+wrap(editor.Describe(q.Question), pageWidth)+"\n\nAnswer with a code action.\n")
	// Where the editor can't open the page, the error names it, so it is legible all the same.
	r.mu.Lock()
	q.legible = true
	r.mu.Unlock()
	return r.showPage(ctx, &p, "question", ".md")
}

// answerCommands are about the oldest question alone, so that no two can be confused.
func (r *Review) answerCommands() (commands []protocol.Command) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.questions) == 0 {
		return nil
	}
	q := r.questions[0]
	read := command("Read the whole question", commandAnswer, answer{Question: q.id})
	for _, choice := range editor.Choices(q.Question) {
		if q.legible || !choice.Decision.Yes() {
			commands = append(commands, command(choice.Title+": "+q.gist(), commandAnswer, answer{q.id, choice.Decision}))
		}
	}
	if !q.legible {
		return append([]protocol.Command{read}, commands...)
	}
	return append(commands, read)
}

// answer decides a question, or without a decision opens it.
func (r *Review) answer(ctx context.Context, given answer, _ string) (any, error) {
	r.mu.Lock()
	at := slices.IndexFunc(r.questions, func(q *question) bool { return q.id == given.Question || given == answer{} })
	if at < 0 {
		r.mu.Unlock()
		return nil, workspace.Errorf(workspace.Stale, "That question is no longer open.")
	}
	q := r.questions[at]
	if given.Decision == "" {
		r.mu.Unlock()
		return nil, r.showQuestion(ctx, q)
	}
	r.questions = slices.Delete(r.questions, at, at+1)
	r.mu.Unlock()
	q.answers <- given.Decision
	return nil, nil
}
