package conversation

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/session"
	"tenon/internal/api"
	"tenon/internal/picture"
	"tenon/internal/runner"
)

// clipboardReaders print the clipboard's image on Wayland, X and macOS.
var clipboardReaders = []string{
	"wl-paste --no-newline --type image/png", "xclip -selection clipboard -t image/png -o", "pngpaste -",
}

// Draft implements screen.Inline.
func (c *conversation) Draft(msg tea.Msg) { c.prompt.update(msg) }

// HasDraft implements screen.Inline.
func (c *conversation) HasDraft() bool { return !c.prompt.isEmpty() }

// Input implements screen.Inline.
func (c *conversation) Input(msg tea.Msg) {
	key, quitting := "", c.quitting
	if press, ok := msg.(tea.KeyPressMsg); ok {
		key = press.String()
	}
	c.hint, c.quitting = "", false
	switch {
	case key == "ctrl+c":
		c.interrupt(quitting)
	case c.completionKey(key), c.actionKey(key), c.promptKey(key):
	default:
		c.prompt.update(msg)
		c.action = 0
	}
	c.complete()
}

func (c *conversation) interrupt(again bool) {
	switch {
	case !c.prompt.isEmpty():
		c.prompt.clear()
	case again || c.running || c.busy != "":
		c.quit()
	default:
		c.hint, c.quitting = "Press ctrl+c again to leave.", true
	}
}

func (c *conversation) actionsReady() bool { return time.Since(c.offeredAt) >= screen.ReadingTime }

// actionKey gives the arrows and Enter to the row of actions while the box is empty. No letter acts on staged work,
// so that a reply can start with any.
func (c *conversation) actionKey(key string) bool {
	if !c.offersActions() || !c.prompt.isEmpty() || !c.actionsReady() {
		return false
	}
	all := actions()
	switch key {
	case "right", "tab":
		c.action = (c.action + 1) % len(all)
	case "left":
		c.action = (c.action + len(all) - 1) % len(all)
	case "enter":
		chosen := all[c.action]
		c.action = 0
		chosen.run(c)
	default:
		return false
	}
	return true
}

func (c *conversation) promptKey(key string) bool {
	waiting := c.transcript.Waiting
	switch {
	case key == "enter":
		c.submit()
	case key == "esc" && (c.running || len(waiting) > 0):
		c.stop()
	case key == "up" && c.prompt.isEmpty() && len(waiting) > 0:
		c.withdraw(waiting[len(waiting)-1])
	case key == "up" || key == "ctrl+p":
		return c.prompt.recall(1)
	case key == "down" || key == "ctrl+n":
		return c.prompt.recall(-1)
	case key == "ctrl+d" && c.prompt.isEmpty():
		c.quit()
	case key == "?" && c.prompt.isEmpty():
		c.help()
	case key == "shift+tab":
		c.chooseMode(modes[(modeIndex(c.currentMode())+1)%len(modes)].Label)
	case key == "ctrl+o":
		c.openCalls()
	case key == "ctrl+v":
		c.pasteImage()
	case key == "ctrl+g":
		c.editPrompt()
	default:
		return false
	}
	return true
}

func (c *conversation) submit() {
	if strings.HasSuffix(c.prompt.beforeCursor(), `\`) {
		c.prompt.replaceEnd(`\`, "\n")
		return
	}
	m, err := c.prompt.message(c.status.Root)
	switch {
	case err != nil:
		c.fail(err.Error())
	case m.typed == "" || c.runCommand(m.typed):
	default:
		c.prompt.clear()
		c.send(m)
	}
}

func (c *conversation) editPrompt() {
	c.screen.Edit("prompt.md", c.prompt.area.Value(), 1, func(edited string, err error) {
		if err != nil {
			c.fail(err.Error())
			return
		}
		c.prompt.set(strings.TrimSpace(edited))
	})
}

func (c *conversation) pasteImage() {
	screen.Async(c.screen, func() (api.Location, error) {
		for _, reader := range clipboardReaders {
			var image bytes.Buffer
			command := runner.Command{
				Args: strings.Fields(reader), Env: os.Environ(), Stdout: &image, Timeout: 5 * time.Second,
			}
			if _, err := runner.Run(c.ctx, command); err == nil && picture.Is(image.Bytes()) {
				return session.AttachContent("the clipboard's image", &image)
			}
		}
		return api.Location{}, errors.New("no image came from wl-paste, xclip or pngpaste; name its file after @")
	}, func(image api.Location, err error) {
		if err != nil {
			c.hint = "Nothing was attached: " + err.Error()
			return
		}
		c.prompt.attach(image)
	})
}
