package history

import (
	"fmt"
	"maps"
	"slices"

	"tenon/agent/internal/model"
	"tenon/internal/api"
)

// Prompt is something that the person said.
type Prompt struct {
	Text    string      `json:"text"`
	Context []Selection `json:"context,omitempty"`
}

// Selection is a place that the person points the model at.
type Selection struct {
	// Path is relative to the root, or absolute.
	Path string `json:"path"`
	// StartLine and EndLine are 1-based and inclusive. Zero means the whole file.
	StartLine int `json:"startLine,omitempty"`
	EndLine   int `json:"endLine,omitempty"`
	// Text, if set, is exactly what is selected within those lines.
	Text string `json:"text,omitempty"`
}

// Addition is a message, with what it has told the model.
type Addition struct {
	model.Message
	// Prompts is how many of the waiting prompts it delivers.
	Prompts int `json:"prompts,omitempty"`
	// Rules has a digest of each rules file that it quotes, by folder.
	Rules map[string]string `json:"rules,omitempty"`
	// Decisions, if set, counts the person's decisions on the changeset that the model has now heard of.
	Decisions int `json:"decisions,omitempty"`
	// Replaces is set for a summary, which takes the place of every earlier message.
	Replaces bool `json:"replaces,omitempty"`
}

// Transcript is what a task's model has been told and has said. It is a value: the log never changes one that it gave out.
type Transcript struct {
	Messages []model.Message
	// Prompts have reached the model, and Waiting ones have yet to.
	Prompts, Waiting []Prompt
	Rules            map[string]string
	Decisions        int
	// Turn counts the turns that have begun.
	Turn int
}

func (t *Transcript) add(addition *Addition) {
	if addition.Replaces {
		t.Messages, t.Rules = nil, nil
	}
	t.Messages = append(t.Messages, addition.Message)
	t.Prompts = append(t.Prompts, t.Waiting[:addition.Prompts]...)
	t.Waiting = t.Waiting[addition.Prompts:]
	t.Decisions = max(t.Decisions, addition.Decisions)
	if len(addition.Rules) > 0 {
		rules := map[string]string{}
		maps.Copy(rules, t.Rules)
		maps.Copy(rules, addition.Rules)
		t.Rules = rules
	}
}

// unanswered lists the calls of the latest reply that have no result.
func (t *Transcript) unanswered() []model.Call {
	answered := 0
	for _, message := range slices.Backward(t.Messages) {
		if message.Role == model.Assistant {
			return message.Calls[min(answered, len(message.Calls)):]
		}
		answered += len(message.Results)
	}
	return nil
}

// entry is one line of a log.
type entry struct {
	// Begin starts a turn, which a done Event ends. Mark then names the changeset's hunks.
	Begin bool           `json:"begin,omitempty"`
	Event *api.TaskEvent `json:"event,omitempty"`
	Mark  string         `json:"mark,omitempty"`

	Prompt  *Prompt   `json:"prompt,omitempty"`
	Message *Addition `json:"message,omitempty"`
	// Rewind forgets everything after the end of that turn.
	Rewind int `json:"rewind,omitempty"`
}

// state is what the entries so far add up to.
type state struct {
	transcript Transcript
	events     []api.TaskEvent
	seq        int
	ends       []turnEnd
}

type turnEnd struct {
	transcript Transcript
	events     int
	mark       string
	status     api.TaskStatus
}

func (s *state) apply(e entry) error {
	switch {
	case e.Begin && !s.inTurn():
		s.transcript.Turn++
	case e.Event != nil && s.inTurn():
		s.events, s.seq = append(s.events, *e.Event), e.Event.Seq
		if e.Event.Type == api.EventDone {
			s.ends = append(s.ends, turnEnd{s.transcript, len(s.events), e.Mark, e.Event.Status})
		}
	case e.Prompt != nil:
		s.transcript.Waiting = append(s.transcript.Waiting, *e.Prompt)
	case e.Message != nil && e.Message.Prompts >= 0 && e.Message.Prompts <= len(s.transcript.Waiting):
		s.transcript.add(e.Message)
	case e.Rewind >= 1 && e.Rewind <= len(s.ends):
		end := s.ends[e.Rewind-1]
		s.transcript, s.events, s.ends = end.transcript, s.events[:end.events], s.ends[:e.Rewind]
		s.transcript.Messages, s.transcript.Prompts = slices.Clip(end.transcript.Messages), slices.Clip(end.transcript.Prompts)
		s.transcript.Waiting = nil
	default:
		return fmt.Errorf("the entry doesn't follow from those before it in turn %d", s.transcript.Turn)
	}
	return nil
}

func (s *state) inTurn() bool {
	return s.transcript.Turn > len(s.ends)
}

func (s *state) status() api.TaskStatus {
	if s.inTurn() || len(s.ends) == 0 {
		return api.Running
	}
	return s.ends[len(s.ends)-1].status
}

// interruption is the event that ends a turn whose server died.
func (s *state) interruption(taskID string) api.TaskEvent {
	return api.TaskEvent{
		TaskID: taskID, Seq: s.seq + 1, Type: api.EventDone, Turn: s.transcript.Turn, Status: api.Failed,
		Message: "The server stopped in the middle of this turn, and its work is not tested. Staged edits are kept: send a prompt to go on.",
	}
}
