package verdict

import (
	"crypto/rand"
	"fmt"
	"strings"

	"tenon/internal/api"
	"tenon/internal/shadow"
	"tenon/internal/shadowrun"
)

// progress tells a client of Tenon's own runs. A nil one tells nobody.
type progress struct {
	emit   func(api.TaskEvent)
	redact func(string) string
}

// start announces a command, and passes on the output of a check or an install: a comparison's would only mislead.
// Call end with how it went, and the report's summary.
func (p *progress) start(
	c *shadowrun.Command, activity, title string,
) (end func(result *shadowrun.Result, summary string, err error)) {
	if p == nil {
		return func(*shadowrun.Result, string, error) {}
	}
	id, also := "check-"+strings.ToLower(rand.Text()[:10]), c.Output
	event := api.TaskEvent{
		Type: api.EventCheck, CallID: id, Title: title, Activity: activity, Command: p.redact(c.Line),
	}
	event.Status = api.Running
	p.emit(event)
	if c.Mode == shadow.Check {
		c.Output = func(delta string) {
			p.emit(api.TaskEvent{Type: api.EventCheck, CallID: id, Delta: delta})
			if also != nil {
				also(delta)
			}
		}
	}
	return func(result *shadowrun.Result, summary string, err error) {
		switch {
		case err != nil:
			event.Status, event.Text = api.Failed, p.redact(err.Error())
		case result.Exit.Cancelled:
			event.Status = api.Cancelled
		default:
			status := shadowrun.Status(result.Exit)
			event.Status, event.OK, event.Text = api.Completed, status == 0, summary
			if summary == "" {
				event.Text = fmt.Sprint("exit code ", status)
			}
		}
		p.emit(event)
	}
}
