package history

import (
	"slices"

	"tenon/internal/api"
)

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
	usage      api.Usage
	// skipped counts the lines that made no sense.
	skipped int
}

type turnEnd struct {
	transcript    Transcript
	events        int
	mark          string
	status        api.TaskStatus
	outcome       string
	contextTokens int
}

// apply takes in an entry. A turn whose first or last line was lost gets one in its place.
func (s *state) apply(e entry) {
	switch {
	case e.Begin:
		if s.inTurn() {
			lost := s.interruption("")
			lost.Message = "The record of how this turn ended was lost."
			s.addEvent(lost, "")
		}
		s.transcript.Turn++
	case e.Event != nil:
		if !s.inTurn() && e.Event.Type != api.EventWithdrawn {
			s.transcript.Turn++
		}
		s.addEvent(*e.Event, e.Mark)
	case e.Prompt != nil:
		s.transcript.Waiting = append(s.transcript.Waiting, *e.Prompt)
	case e.Message != nil:
		s.transcript.add(e.Message)
	case e.Rewind >= 1 && e.Rewind <= len(s.ends):
		end := s.ends[e.Rewind-1]
		s.transcript, s.events, s.ends = end.transcript, s.events[:end.events], s.ends[:e.Rewind]
		s.transcript.Messages = slices.Clip(end.transcript.Messages)
		s.transcript.Prompts = slices.Clip(end.transcript.Prompts)
		s.transcript.Waiting, s.usage.ContextTokens = nil, end.contextTokens
	default:
		s.skipped++
	}
}

func (s *state) addEvent(e api.TaskEvent, mark string) {
	s.events, s.seq = append(s.events, e), e.Seq
	switch e.Type {
	case api.EventDone:
		s.ends = append(s.ends, turnEnd{s.transcript, len(s.events), mark, e.Status, e.Outcome, s.usage.ContextTokens})
	case api.EventUsage:
		s.usage = s.usageAfter(e)
	case api.EventWithdrawn:
		if i := s.transcript.indexOf(e.PromptID); i >= 0 {
			s.transcript.Waiting = slices.Delete(slices.Clone(s.transcript.Waiting), i, i+1)
		}
	}
}

// usageAfter adds a usage event to the task's total. Of the event's own total it takes only the window and its fill.
func (s *state) usageAfter(e api.TaskEvent) api.Usage {
	total := s.usage
	total.InputTokens += e.InputTokens
	total.OutputTokens += e.OutputTokens
	total.CachedTokens += e.CachedTokens
	total.Cost += e.Cost
	if e.Total != nil {
		total.ContextTokens, total.Window = e.Total.ContextTokens, e.Total.Window
	}
	return total
}

func (s *state) inTurn() bool {
	return s.transcript.Turn > len(s.ends)
}

// describe brings a header up to date.
func (s *state) describe(header *Header) {
	header.Status, header.Outcome, header.Turns, header.Usage = api.Running, "", s.transcript.Turn, s.usage
	if !s.inTurn() && len(s.ends) > 0 {
		last := s.ends[len(s.ends)-1]
		header.Status, header.Outcome = last.status, last.outcome
	}
}

// interruption is the event that ends a turn whose server died.
func (s *state) interruption(taskID string) api.TaskEvent {
	return api.TaskEvent{
		TaskID: taskID, Seq: s.seq + 1, Type: api.EventDone, Turn: s.transcript.Turn, Status: api.Failed,
		Message: "The server stopped in the middle of this turn, and its work is not tested. " +
			"Staged edits are kept: send a prompt to go on.",
	}
}
