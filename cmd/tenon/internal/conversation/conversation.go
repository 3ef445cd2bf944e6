// Package conversation is what bare `tenon` opens: a prompt below the scrollback, one task at a time, and the review
// of what that task stages. Everything here runs on the screen's goroutine, except the work handed to request.
package conversation

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/review"
	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/paths"
)

// Options say where a conversation is held, and how it begins.
type Options struct {
	Session session.Options
	// Mode and Model, if set, count in place of those of a task that is resumed.
	Mode  api.Mode
	Model string
	// Resume names a task to go on with, and Continue picks the latest.
	Resume   string
	Continue bool
}

type conversation struct {
	ctx        context.Context
	term       *terminal.Terminal
	options    Options
	screen     *screen.Screen
	session    *session.Session
	prompt     *prompt
	completion completion

	status api.Status
	saved  api.CommandList // the person's and the project's own commands
	// mode and model are what the person has chosen and the task has not been told yet.
	mode  api.Mode
	model string

	*task
	busy     string // what a request that the person is waiting for is doing
	since    time.Time
	ticking  bool
	hint     string // shown in the footer until the next key
	quitting bool   // Ctrl-C was the last key
	failure  error  // what ended the conversation
}

// task is what a conversation forgets when it turns to another.
type task struct {
	info       api.Task // with no id until the first prompt has been taken
	transcript draw.Transcript
	printed    int         // how many entries are in the scrollback
	previous   *draw.Entry // the entry that the scrollback ends with, if it does
	live       liveLayout
	seq        int

	running bool
	own     bool // this client began the turn, which therefore ends when it leaves
	// While paused, events are held: the task's id isn't known yet, or something must be printed before them.
	paused    int
	held      []api.TaskEvent
	outgoing  []message // the first is on its way
	stopping  bool
	afterTurn func() // what the turn is being stopped for

	changeset api.Changeset
	shown     api.Changeset // as the scrollback last described it
	offeredAt time.Time
	action    int
	review    *review.Review
	// loads counts the requests for the changeset, and loaded is the latest that has been answered.
	loads, loaded int
}

// Run holds a conversation until the person leaves it.
func Run(ctx context.Context, term *terminal.Terminal, options Options) error {
	working, stop := context.WithCancel(ctx)
	defer stop()
	c := &conversation{ctx: working, term: term, options: options, screen: screen.New(term), task: &task{}}
	c.prompt, c.screen.Inline = newPrompt(), c
	s, err := c.connect()
	if err != nil {
		return err
	}
	c.session = s
	defer func() {
		stop()
		_ = c.session.Close()
	}()
	if c.status, err = session.Request[api.Status](ctx, s, "tenon/status", nil); err != nil {
		return err
	}
	var earlier api.TaskDetail
	if options.Continue {
		if options.Resume, err = s.LatestTask(ctx); err != nil {
			return err
		}
	}
	if options.Resume != "" {
		if earlier, err = s.Task(ctx, options.Resume); err != nil {
			return err
		}
	}
	err = c.screen.Run(ctx, func() {
		c.greet()
		if earlier.TaskID != "" {
			c.join(earlier.TaskID, 0)
		}
		c.mode, c.model = options.Mode, options.Model
		c.lookAround()
	})
	c.sayGoodbye()
	return cmp.Or(err, c.failure)
}

func (c *conversation) connect() (*session.Session, error) {
	options := c.options.Session
	options.Approve = c.approve
	options.Warn = func(text string) { c.screen.Post(func() { c.warn(text) }) }
	options.OnEvent = func(event api.TaskEvent) { c.screen.Post(func() { c.onEvent(event) }) }
	s, err := session.Open(c.ctx, c.term, options)
	if err != nil {
		return nil, err
	}
	s.Listen(session.Listener{
		Approve: options.Approve, Warn: options.Warn,
		OnChange: func(id string) { c.screen.Post(func() { c.onChange(id) }) },
	})
	go func() {
		select {
		case <-s.Done():
			c.screen.Post(c.reconnect)
		case <-c.ctx.Done():
		}
	}()
	return s, nil
}

// reconnect goes on after the server has died. Its tasks and changesets are on disk.
func (c *conversation) reconnect() {
	c.warn("The project's server stopped. Starting it again; what was staged is kept.")
	c.running, c.own, c.stopping, c.review = false, false, false, nil
	c.transcript.Finish()
	c.printEntries()
	c.screen.CloseAll()
	gone := c.session
	c.await("Connecting")
	screen.Async(c.screen, func() (*session.Session, error) {
		_ = gone.Close()
		return c.connect()
	}, func(s *session.Session, err error) {
		if err != nil {
			c.failure = err
			c.screen.Quit()
			return
		}
		c.session = s
		c.refresh(func() {
			c.busy = ""
			c.describeChange()
		})
	})
}

// request asks the server without holding up the screen. Then is skipped if the conversation has moved to another
// task meanwhile.
func request[Answer any](c *conversation, method string, params any, then func(Answer, error)) {
	s, asking := c.session, c.task
	screen.Async(c.screen, func() (Answer, error) { return session.Request[Answer](c.ctx, s, method, params) },
		func(answer Answer, err error) {
			if c.task == asking {
				then(answer, err)
			}
		})
}

// get is request that prints a failure.
func get[Answer any](c *conversation, method string, params any, then func(Answer)) {
	request(c, method, params, func(answer Answer, err error) {
		if err != nil {
			c.fail(err.Error())
			return
		}
		then(answer)
	})
}

// approve runs on a goroutine of the connection.
func (c *conversation) approve(ctx context.Context, question api.Approval) string {
	if question.Kind == "plan" { // a plan is read in the scrollback, where there is room
		plan := question.Summary
		question.Summary = ""
		c.screen.Post(func() { c.showPlan(plan) })
	}
	return c.screen.Approve(ctx, question)
}

func (c *conversation) width() int { return c.screen.Width - 1 }

// print adds lines to the scrollback, after a blank one.
func (c *conversation) print(lines ...screen.Line) {
	if len(lines) > 0 {
		c.screen.Print(append([]screen.Line{nil}, lines...)...)
		c.previous = nil
	}
}

func (c *conversation) remark(style terminal.Style, mark, text string) {
	c.print(c.screen.Theme.Remark(style, mark, text, c.width())...)
}

func (c *conversation) note(text string) { c.remark(c.screen.Theme.Muted, "  ", text) }
func (c *conversation) warn(text string) { c.remark(c.screen.Theme.Warning, "! ", text) }
func (c *conversation) fail(text string) { c.remark(c.screen.Theme.Bad, "✗ ", text) }

func (c *conversation) greet() {
	theme, root := c.screen.Theme, c.status.Root
	if home, err := os.UserHomeDir(); err == nil {
		if inside, ok := paths.Within(paths.Real(home), root); ok {
			root = strings.TrimSuffix("~/"+inside, "/.")
		}
	}
	title := terminal.Bold.With(theme.Accent).Line("  Tenon").Add(theme.Muted, " "+c.status.Version+"  ")
	c.print(terminal.Join(title, draw.Path(root, c.width()-title.Width())),
		theme.Muted.Line("  Nothing touches your files until you accept it."))
	if c.status.Model == "" {
		c.warn("No model is set. Leave with Ctrl-D, and run `tenon init` or set ANTHROPIC_API_KEY or OPENAI_API_KEY.")
	}
}

func (c *conversation) sayGoodbye() {
	if c.info.TaskID == "" {
		return
	}
	text := "To go on: tenon --continue"
	if pending := draw.Pending(c.changeset.HunkCount()); pending != "" {
		text = pending + " still pending. " + text
	}
	c.term.Out.Linef(terminal.Dim, "\n  %s", text)
}

// lookAround gets what can arrive after the first screen: commands, earlier prompts, and work left pending.
func (c *conversation) lookAround() {
	const rememberedTasks = 10
	s := c.session
	c.listCommands()
	screen.Async(c.screen, func() ([]api.Task, error) { return s.Tasks(c.ctx) }, func(tasks []api.Task, _ error) {
		switch {
		case len(tasks) == 0 || c.info.TaskID != "" || c.running:
		case tasks[0].Status == api.Running:
			c.note("Running now: " + tasks[0].Title + "\n/resume joins it.")
		case tasks[0].Hunks > 0:
			c.note("Waiting for review: " + tasks[0].Title + "\n/resume goes back to it.")
		}
		screen.Async(c.screen, func() ([]string, error) {
			return promptsOf(c.ctx, s, tasks[:min(len(tasks), rememberedTasks)]), nil
		}, func(prompts []string, _ error) { c.prompt.rememberEarlier(prompts) })
	})
}

// promptsOf lists the prompts of tasks, the oldest first. A task that can't be read adds none.
func promptsOf(ctx context.Context, s *session.Session, latestFirst []api.Task) (prompts []string) {
	for i := range latestFirst {
		task, _ := s.Task(ctx, latestFirst[len(latestFirst)-1-i].TaskID)
		for _, event := range task.Events {
			if event.Type == api.EventPrompt && event.Text != "" {
				prompts = append(prompts, event.Text)
			}
		}
	}
	return prompts
}
