package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/screen"
	"tenon/internal/api"
	"tenon/internal/words"
)

// command is something that a prompt can start with, after a slash.
type command struct {
	name, description string
	// run is nil for a saved prompt, which the server expands.
	run func(argument string)
}

var modes = []screen.Option{
	{Label: string(api.ModeEdit), Detail: "Stages changes and tests them"},
	{Label: string(api.ModeAsk), Detail: "Answers, and changes nothing"},
	{Label: string(api.ModePlan), Detail: "Proposes steps, and acts once you approve"},
}

var keyHelp = [][2]string{
	{"", "Keys"},
	{"enter", "Send. While it works, this steers it"},
	{"ctrl+j", "New line; also shift+enter, alt+enter, or \\ before enter"},
	{"esc", "Stop the turn"},
	{"↑ ↓", "Earlier prompts; ↑ first withdraws one that is waiting"},
	{"@", "Attach a file or an image. Dropping an image in works too"},
	{"ctrl+v", "Attach the clipboard's image"},
	{"ctrl+g", "Write the prompt in $EDITOR"},
	{"ctrl+o", "Open the tool calls"},
	{"shift+tab", "Change the mode"},
	{"ctrl+d", "Leave"},
}

func (c *conversation) commands() []command {
	plain := func(run func()) func(string) { return func(string) { run() } }
	idle := func(run func()) func(string) { return func(string) { c.whenIdle(run) } }
	all := []command{
		{"review", "Go through the changes, hunk by hunk", plain(c.openReview)},
		{"accept", "Accept all the changes", idle(c.acceptAll)},
		{"commit", "Accept them and commit", idle(c.proposeCommit)},
		{"reject", "Reject all the changes", idle(c.rejectAll)},
		{"undo", "Take back the last accept or reject", idle(c.undo)},
		{"rewind", "Go back to the end of an earlier turn", idle(c.chooseTurn)},
		{"model", "Change the model", c.chooseModel},
		{"mode", "Change the mode: edit, ask or plan", c.chooseMode},
		{"resume", "Go back to an earlier task", plain(func() { c.leaveTask("Turn to another task?", c.chooseTask) })},
		{"new", "Start a new task", plain(func() { c.leaveTask("Start a new task?", c.startAfresh) })},
		{"help", "List the commands and keys", plain(c.help)},
		{"quit", "Leave", plain(c.quit)},
	}
	for _, saved := range c.saved.Commands {
		if !slices.ContainsFunc(all, func(known command) bool { return known.name == saved.Name }) {
			description := strings.TrimSpace(saved.ArgumentHint + "  " + saved.Description)
			all = append(all, command{saved.Name, description, nil})
		}
	}
	return all
}

// listCommands gets the saved commands again, since their files may have changed.
func (c *conversation) listCommands() {
	request(c, "tenon/command/list", nil, func(list api.CommandList, _ error) { c.saved = list })
}

// runCommand runs the command that text starts with. It reports false for text that is a prompt.
func (c *conversation) runCommand(text string) bool {
	first := strings.Fields(text)[0]
	name, isCommand := strings.CutPrefix(first, "/")
	if !isCommand || strings.ContainsAny(name, "/.") { // a path
		return false
	}
	if name == "exit" {
		name = "quit"
	}
	all := c.commands()
	at := slices.IndexFunc(all, func(known command) bool { return known.name == name })
	switch {
	case at >= 0 && all[at].run != nil:
		c.prompt.clear()
		all[at].run(strings.TrimSpace(strings.TrimPrefix(text, first)))
	case at < 0 && text == first && !c.isSkill(name):
		c.hint = fmt.Sprintf("There is no %s. /help lists the commands.", first)
	default:
		return false
	}
	return true
}

func (c *conversation) isSkill(name string) bool {
	return slices.ContainsFunc(c.saved.Skills, func(skill api.PromptCommand) bool { return skill.Name == name })
}

func (c *conversation) whenIdle(run func()) {
	switch {
	case c.running:
		c.hint = "Wait for the turn to end, or stop it with esc."
	case c.busy != "":
		c.hint = "Wait for this to end."
	default:
		run()
	}
}

func (c *conversation) help() {
	rows := [][2]string{{"", "Commands"}}
	for _, command := range c.commands() {
		rows = append(rows, [2]string{"/" + command.name, command.description})
	}
	c.screen.Print(c.screen.Theme.Table(append(rows, keyHelp...), c.width())...)
	c.previous = nil
}

func (c *conversation) currentMode() api.Mode { return cmp.Or(c.mode, c.info.Mode, api.ModeEdit) }

func (c *conversation) currentModel() string {
	_, configured, _ := strings.Cut(c.status.Model, "/")
	return cmp.Or(c.model, c.info.Model, configured)
}

func modeIndex(mode api.Mode) int {
	return slices.IndexFunc(modes, func(option screen.Option) bool { return option.Label == string(mode) })
}

func (c *conversation) chooseMode(name string) {
	if modeIndex(api.Mode(name)) >= 0 {
		c.mode = api.Mode(name)
		c.changesWithNextPrompt()
		return
	}
	if name != "" {
		c.hint = fmt.Sprintf("The mode is edit, ask or plan, not %q.", name)
		return
	}
	menu := &screen.Menu{Title: "Mode", Filter: true, Options: slices.Clone(modes)}
	menu.Selected = modeIndex(c.currentMode())
	for i, option := range modes {
		menu.Options[i].Choose = func() { c.chooseMode(option.Label) }
	}
	c.screen.Ask(menu)
}

func (c *conversation) changesWithNextPrompt() {
	if c.running {
		c.hint = "That counts from your next prompt."
	}
}

func (c *conversation) chooseModel(name string) {
	if name != "" {
		c.model = name
		c.changesWithNextPrompt()
		return
	}
	get(c, "tenon/model/list", nil, func(list api.ModelList) {
		menu := &screen.Menu{Title: "Model", Filter: true, Other: c.chooseModel}
		for i, model := range list.Models {
			var facts []string
			if model.Window > 0 {
				facts = append(facts, fmt.Sprintf("%dK window", model.Window/1000))
			}
			if model.InputPrice > 0 {
				facts = append(facts, fmt.Sprintf("$%.2f in, $%.2f out", model.InputPrice, model.OutputPrice))
				menu.Title = "Model, with the price of a million tokens"
			}
			if model.Name == c.currentModel() {
				menu.Selected = i
			}
			menu.Options = append(menu.Options, screen.Option{
				Label: model.Name, Detail: strings.Join(facts, " · "), Choose: func() { c.chooseModel(model.Name) },
			})
		}
		c.screen.Ask(menu)
	})
}

func (c *conversation) chooseTask() {
	get(c, "tenon/task/list", nil, func(list api.TaskList) {
		menu := &screen.Menu{Title: "Resume", Filter: true}
		for _, other := range list.Tasks {
			if other.TaskID == c.info.TaskID {
				continue
			}
			facts := draw.Date(other.Updated) + " · " + draw.TaskOutcome(other)
			if other.Hunks > 0 {
				facts += " · " + draw.Pending(other.Hunks)
			}
			menu.Options = append(menu.Options, screen.Option{Label: other.Title, Detail: facts, Choose: func() {
				c.divide("Resumed")
				c.join(other.TaskID, 0)
			}})
		}
		if len(menu.Options) == 0 {
			c.hint = "This project has no other task."
			return
		}
		c.screen.Ask(menu)
	})
}

func (c *conversation) chooseTurn() {
	if c.info.TaskID == "" {
		c.hint = "There is no earlier turn to go back to."
		return
	}
	id := c.info.TaskID
	get(c, "tenon/task/get", api.TaskParams{TaskID: id}, func(detail api.TaskDetail) {
		menu, listed := &screen.Menu{Title: "Go back to the end of"}, 0
		for _, event := range detail.Events {
			if event.Type != api.EventPrompt || event.Turn <= listed || event.Turn >= detail.Turns {
				continue
			}
			listed = event.Turn
			title := strings.Join(strings.Fields(event.Text), " ")
			menu.Options = append(menu.Options, screen.Option{
				Label: title, Detail: "drops " + words.Count(detail.Turns-event.Turn, "turn"),
				Choose: func() {
					get(c, "tenon/task/rewind", api.TaskParams{TaskID: id, Turn: event.Turn}, func(api.Empty) {
						c.divide("Back at the end of: " + title)
						c.join(id, c.seq+1)
					})
				},
			})
		}
		if menu.Selected = len(menu.Options) - 1; menu.Selected < 0 {
			c.hint = "There is no earlier turn to go back to. /new starts again."
			return
		}
		c.screen.Ask(menu)
	})
}

// divide marks in the scrollback that what follows does not go on from what is above.
func (c *conversation) divide(title string) {
	theme := c.screen.Theme
	c.print(theme.Muted.Line("── "+title).Cut(c.width()-3).Add(theme.Muted, " ──"))
}

func (c *conversation) startAfresh() {
	if pending := draw.Pending(c.changeset.HunkCount()); pending != "" {
		c.note(pending + " still pending in that task. /resume goes back to it.")
	}
	c.task, c.model = &task{}, cmp.Or(c.model, c.info.Model)
	c.divide("New task")
}

// leaveTask goes on with then, after asking to stop a turn that this client began.
func (c *conversation) leaveTask(question string, then func()) {
	switch {
	case c.busy != "":
		c.whenIdle(then)
	case c.running && c.own:
		c.screen.Confirm(question, "The turn that is running will be stopped. What it has staged is kept.",
			"Stop it", "Stay", func() {
				if c.afterTurn = then; !c.running {
					c.turnEnded()
					return
				}
				c.stop()
			})
	default:
		then()
	}
}

func (c *conversation) turnEnded() {
	if then := c.afterTurn; then != nil {
		c.afterTurn = nil
		then()
	}
}

func (c *conversation) quit() {
	if c.busy != "" || c.stopping { // the way out of a request or a stop that hangs
		c.screen.Confirm("Leave now?", "Tenon is in the middle of something.", "Leave", "Stay", c.screen.Quit)
		return
	}
	c.leaveTask("Leave?", c.screen.Quit)
}
