package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/api"
)

// questions passes on, as elicitations, the questions that no editor or terminal was there to take.
//
// A handler asks by returning, and is called again with the answer. The work itself goes on between the two, so that
// nothing runs twice.
type questions struct {
	life  context.Context
	asked chan question

	mu     sync.Mutex // guards paused
	paused map[string]pausedCall
}

type question struct {
	api.Approval
	answer chan api.Decision
}

type runningCall struct {
	result chan *mcp.CallToolResult
	cancel context.CancelFunc
}

type pausedCall struct {
	runningCall
	question question
}

const inputName = "approval"

var decisionSchema = json.RawMessage(
	`{"type":"object","properties":{"always":{"type":"boolean","title":"Always allow this here","default":false}}}`)

func newQuestions(life context.Context) *questions {
	return &questions{life: life, asked: make(chan question), paused: map[string]pausedCall{}}
}

// ask waits for a running call to carry the question to the person.
func (q *questions) ask(ctx context.Context, approval api.Approval) string {
	next := question{approval, make(chan api.Decision, 1)}
	select {
	case q.asked <- next:
	case <-ctx.Done():
	}
	select {
	case decision := <-next.answer:
		return string(decision)
	case <-ctx.Done():
		return string(api.Deny)
	}
}

func (q *questions) handler(work func(context.Context, json.RawMessage) *mcp.CallToolResult) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if request.Params.RequestState != "" {
			return q.resume(ctx, request), nil
		}
		life, cancel := context.WithCancel(q.life)
		call := runningCall{make(chan *mcp.CallToolResult, 1), cancel}
		go func() {
			defer cancel()
			call.result <- work(life, request.Params.Arguments)
		}()
		return q.follow(ctx, request, call), nil
	}
}

// follow returns the call's result, or else a question that has to be answered first.
func (q *questions) follow(ctx context.Context, request *mcp.CallToolRequest, call runningCall) *mcp.CallToolResult {
	for {
		select {
		case result := <-call.result:
			return result
		case <-ctx.Done():
			call.cancel()
			return <-call.result
		case next := <-q.asked:
			if capabilities := request.ClientCapabilities(); capabilities != nil && capabilities.Elicitation != nil {
				return q.pause(pausedCall{call, next})
			}
			next.answer <- api.Deny
		}
	}
}

func (q *questions) pause(call pausedCall) *mcp.CallToolResult {
	q.mu.Lock()
	defer q.mu.Unlock()
	state := rand.Text()
	q.paused[state] = call
	message := call.question.Summary + "\n\n" + call.question.Reason
	elicit := &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: decisionSchema}
	return &mcp.CallToolResult{RequestState: state, InputRequests: mcp.InputRequestMap{inputName: elicit}}
}

// withdraw stops the calls that wait for an answer.
func (q *questions) withdraw() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, call := range q.paused {
		call.cancel()
	}
	clear(q.paused)
}

func (q *questions) resume(ctx context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
	q.mu.Lock()
	call, isPaused := q.paused[request.Params.RequestState]
	delete(q.paused, request.Params.RequestState)
	q.mu.Unlock()
	if !isPaused {
		return answer("That question is no longer waiting. Call the tool again.", false)
	}
	switch reply, _ := request.Params.InputResponses[inputName].(*mcp.ElicitResult); {
	case reply == nil || reply.Action != "accept":
		call.question.answer <- api.Deny
	case reply.Content["always"] == true:
		call.question.answer <- api.Always
	default:
		call.question.answer <- api.Once
	}
	return q.follow(ctx, request, call.runningCall)
}
