package conversation

import (
	"slices"
	"strings"
	"unicode"

	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/session"
	"tenon/internal/api"
)

// completion is what is offered for the word at the cursor.
type completion struct {
	word     string // with its / or @, or "" if there is nothing to complete
	options  []screen.Option
	selected int
	// waiting says that the options are still those of an earlier word.
	waiting bool
}

// complete follows the word at the cursor.
func (c *conversation) complete() {
	before := c.prompt.beforeCursor()
	word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):]
	switch {
	case word == c.completion.word:
	case c.prompt.back > 0: // ↑ and ↓ belong to the history
		c.completion = completion{}
	case strings.HasPrefix(word, "/") && word == c.prompt.area.Value():
		if c.completion = (completion{word: word, options: c.commandsLike(word[1:])}); word == "/" {
			c.listCommands()
		}
	case strings.HasPrefix(word, "@"):
		c.completion.word, c.completion.waiting = word, true
		s, query := c.session, api.FileQuery{Query: word[1:]}
		screen.Async(c.screen, func() (api.FileList, error) {
			return session.Request[api.FileList](c.ctx, s, "tenon/file/find", query)
		}, func(list api.FileList, _ error) {
			if c.completion.word != word {
				return
			}
			c.completion = completion{word: word}
			for _, file := range list.Files {
				c.completion.options = append(c.completion.options, screen.Option{Label: file.Path})
			}
		})
	default:
		c.completion = completion{}
	}
}

// commandsLike lists the commands that start with typed, after the one that is named by it.
func (c *conversation) commandsLike(typed string) (options []screen.Option) {
	for _, command := range c.commands() {
		option := screen.Option{Label: "/" + command.name, Detail: command.description}
		if command.name == typed {
			options = slices.Insert(options, 0, option)
		} else if strings.HasPrefix(command.name, typed) {
			options = append(options, option)
		}
	}
	return options
}

// completionKey reports whether the list of completions has used a key up.
func (c *conversation) completionKey(key string) bool {
	list := &c.completion
	if len(list.options) == 0 {
		return false
	}
	chosen, isFile := list.options[list.selected].Label, strings.HasPrefix(list.word, "@")
	if isFile && strings.ContainsFunc(chosen, unicode.IsSpace) {
		chosen = `"` + chosen + `"`
	}
	if isFile {
		chosen = "@" + chosen
	}
	switch key {
	case "down", "ctrl+n":
		list.selected = (list.selected + 1) % len(list.options)
	case "up", "ctrl+p":
		list.selected = (list.selected + len(list.options) - 1) % len(list.options)
	case "esc":
		list.options = nil
	case "tab":
		if !list.waiting {
			c.prompt.replaceEnd(list.word, chosen+" ")
		}
	case "enter": // completes a file, but sends a command, and a file that is whole already
		if isFile && (list.waiting || list.selected == 0 && mentioned(c.status.Root, list.word[1:]) != "") {
			return false
		}
		c.prompt.replaceEnd(list.word, chosen+" ")
		return isFile
	default:
		return false
	}
	return true
}
