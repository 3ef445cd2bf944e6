package review

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/lsp/internal/editor"
	"tenon/tools"
	"tenon/workspace"
)

// gistWidth is the longest summary that a menu can show whole.
const gistWidth = 50

// question is one that waits for a code action.
type question struct {
	tools.Question
	id      int64
	answers chan tools.Decision
	shown   bool // on its page; Review.mu guards it
}

type answer struct {
	Question int64          `json:"question"`
	Decision tools.Decision `json:"decision,omitempty"`
}

// Ask puts a question through code actions, and waits for as long as ctx lasts.
func (r *Review) Ask(ctx context.Context, asked tools.Question) (tools.Decision, error) {
	q := &question{Question: asked, id: r.serial.Add(1), answers: make(chan tools.Decision, 1)}
	mayOpen := r.enqueue(q)
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.questions = slices.DeleteFunc(r.questions, func(other *question) bool { return other == q })
	}()

	if mayOpen && !q.fits() {
		_ = r.showQuestion(ctx, q) // a code action can try again, and report why not
	}
	r.editor.Warn("Answer with a code action. " + q.gist())
	// Where progress shares the status line, it must not cover the question.
	r.OnEvent(agent.Event{TaskID: asked.TaskID, Type: agent.EventNotice, Message: "Answer with a code action."})
	select {
	case decision := <-q.answers:
		return decision, nil
	case <-ctx.Done():
		return "deny", ctx.Err()
	}
}

// enqueue reports whether the question's page may open by itself.
func (r *Review) enqueue(q *question) (mayOpen bool) {
	r.starting.Lock()
	defer r.starting.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.questions = append(r.questions, q)
	task := r.tasks[q.TaskID]
	return task != nil && task.edits == r.edits.Load()
}

// fits reports whether a menu can show the whole question.
func (q *question) fits() bool {
	return shorten(q.Summary, gistWidth) == q.Summary && strings.Contains(q.Summary, q.Command)
}

func (q *question) gist() string {
	if q.Kind == tools.PlanQuestion && !q.fits() {
		return "The task's plan"
	}
	return shorten(q.Summary, gistWidth)
}

func (r *Review) showQuestion(ctx context.Context, q *question) error {
	var p page
	p.add("", "# Tenon asks\n\n"+fold(wrap(editor.Describe(q.Question), pageWidth))+"\n\nAnswer with a code action.\n")
	// Where the editor can't open the page, the error names it, so it counts all the same.
	r.mu.Lock()
	q.shown = true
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
	legible := q.shown || q.fits() // no yes is offered to what can't have been read
	read := command("Read the whole question", commandAnswer, answer{Question: q.id})
	for _, choice := range editor.Choices(q.Question) {
		if legible || !choice.Decision.Yes() {
			commands = append(commands, command(choice.Title+": "+q.gist(), commandAnswer,
				answer{q.id, choice.Decision}))
		}
	}
	if !legible {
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
