package conversation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tenon/cmd/tenon/internal/session"
	"tenon/internal/api"
)

// send gives a prompt to the task, or starts one with it. Prompts go one at a time, to keep their order.
func (c *conversation) send(m message) {
	if c.outgoing = append(c.outgoing, m); len(c.outgoing) == 1 {
		c.sendNext()
	}
}

func (c *conversation) sendNext() {
	if len(c.outgoing) == 0 {
		return
	}
	m, begins := c.outgoing[0], !c.running
	if begins {
		c.own = true
		c.startWorking()
	}
	sent := func(err error) {
		c.outgoing = c.outgoing[1:]
		if err != nil {
			c.running, c.stopping = c.running && !begins, false
			c.fail(err.Error())
			c.prompt.putBack(m.typed)
			if begins {
				c.turnEnded()
			}
		}
		if c.stopping {
			c.stop()
		}
		c.sendNext()
	}
	if c.info.TaskID != "" {
		params := api.SendParams{
			TaskID: c.info.TaskID, Prompt: m.text, Mode: c.mode, Model: c.model, Context: m.context,
		}
		request(c, "tenon/task/send", params, func(_ api.Sent, err error) { sent(err) })
		return
	}
	c.paused++
	params := api.TaskStart{Prompt: m.text, Mode: c.mode, Model: c.model, Context: m.context}
	request(c, "tenon/task/start", params, func(started api.TaskStarted, err error) {
		c.info.TaskID, c.info.ChangesetID = started.TaskID, started.ChangesetID
		c.resume()
		sent(err)
	})
}

func (c *conversation) startWorking() {
	if !c.running {
		c.running, c.since = true, time.Now()
		c.tick()
	}
}

// stop ends the turn. Prompts that were waiting go back into the box, rather than to the next turn.
func (c *conversation) stop() {
	if c.stopping = true; len(c.outgoing) > 0 {
		return // until that prompt has begun the turn that is to be stopped
	}
	for _, waiting := range slices.Backward(c.transcript.Waiting) {
		c.withdraw(waiting)
	}
	if c.stopping = c.running; c.running {
		// This can only fail if the turn has just ended by itself.
		request(c, "tenon/task/cancel", api.TaskParams{TaskID: c.info.TaskID}, func(api.Empty, error) {})
	}
}

func (c *conversation) withdraw(waiting api.TaskEvent) {
	params := api.Sent{TaskID: c.info.TaskID, PromptID: waiting.PromptID}
	request(c, "tenon/task/withdraw", params, func(_ api.Empty, err error) {
		if err != nil {
			c.hint = "The model has that prompt already."
			return
		}
		c.prompt.putBack(c.prompt.asTyped(waiting.Text))
	})
}

// join turns to an earlier task, and prints it from its event fromSeq on. A task that is running goes on live.
func (c *conversation) join(id string, fromSeq int) {
	c.task, c.mode, c.model = &task{info: api.Task{TaskID: id}, paused: 1}, "", ""
	request(c, "tenon/task/get", api.TaskParams{TaskID: id}, func(detail api.TaskDetail, err error) {
		if err != nil {
			c.task = &task{}
			c.fail(err.Error())
			return
		}
		events := detail.Events
		c.info = detail.Task
		// The end of the last turn comes with the changeset, as it did then.
		if last := len(events) - 1; last >= 0 && events[last].Type == api.EventDone {
			c.held, events = append([]api.TaskEvent{events[last]}, c.held...), events[:last]
		} else if detail.Status != api.Running {
			defer c.refresh(c.describeChange)
		}
		for _, event := range events {
			if c.transcript.Add(event); event.Seq < fromSeq {
				c.printed = len(c.transcript.Entries)
			}
			c.seq = event.Seq
		}
		if detail.Status == api.Running {
			c.startWorking()
		} else {
			c.transcript.Finish()
		}
		c.printEntries()
		c.resume()
	})
}

func (c *conversation) resume() {
	c.paused--
	held := c.held
	c.held = nil
	for _, event := range held {
		c.onEvent(event)
	}
}

func (c *conversation) onEvent(event api.TaskEvent) {
	if c.paused > 0 {
		c.held = append(c.held, event)
		return
	}
	if event.TaskID != c.info.TaskID || event.Seq <= c.seq {
		return
	}
	c.seq = event.Seq
	switch event.Type {
	case api.EventPrompt:
		c.startWorking()
		c.info.Mode, c.info.Model = cmp.Or(event.Mode, c.info.Mode), cmp.Or(event.Model, c.info.Model)
		if c.mode == c.info.Mode {
			c.mode = ""
		}
		if c.model == c.info.Model {
			c.model = ""
		}
	case api.EventUsage:
		c.info.Usage = cmp.Or(event.Total, c.info.Usage)
	case api.EventDone:
		c.endTurn(event)
		return
	}
	c.transcript.Add(event)
	if strings.Contains(event.Delta, "\n") {
		c.transcript.SplitWords()
	}
	c.printEntries()
}

// endTurn prints how a turn ended, and then what it staged.
func (c *conversation) endTurn(done api.TaskEvent) {
	c.transcript.Finish()
	c.printEntries()
	c.running, c.stopping, c.own = false, false, len(c.outgoing) > 0
	c.paused++
	c.refresh(func() {
		c.transcript.Add(session.WithoutVerdict(done, c.changeset))
		c.printEntries()
		c.describeChange()
		c.resume()
		c.turnEnded()
	})
}

// printEntries moves entries to the scrollback, up to the first that may still change.
func (c *conversation) printEntries() {
	for ; c.printed < len(c.transcript.Entries) && !c.transcript.Entries[c.printed].Unfinished; c.printed++ {
		next := c.transcript.Entries[c.printed : c.printed+1]
		if lines := c.screen.Theme.Transcript(c.previous, next, c.width()); len(lines) > 0 {
			c.screen.Print(lines...)
			c.previous = next[0]
		}
	}
}

// showPlan prints a plan that waits for approval, unless the model has just said it.
func (c *conversation) showPlan(plan string) {
	c.transcript.EndWords()
	c.printEntries()
	said := ""
	for _, entry := range slices.Backward(c.transcript.Entries) {
		if entry.Type != api.EventText {
			break
		}
		said = entry.Text + said
	}
	if strings.TrimSpace(said) != strings.TrimSpace(plan) {
		c.print(c.screen.Theme.Words(plan, c.width())...)
	}
}
