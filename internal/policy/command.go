package policy

import (
	"iter"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/lazy"
)

// command is one simple command. A bare assignment or redirection is one with no words.
type command struct {
	assigns, words []word
	// reads and writes are the files that it is redirected from and to. input is its here-document.
	reads, writes []word
	input         *word
	// dir is where earlier cd commands have led, relative to the line's working folder.
	dir string
	// looped is set inside a loop, and piped before a pipe.
	looped, piped bool

	// runs are the commands that this one starts in turn, in the way that relay says.
	runs  []*command
	relay relay
	// script is the syntax of runs, for `sh -c` and the like.
	script []*syntax.Stmt
	// takesCode is set if it runs code that the line doesn't show, from its input or from a substitution.
	takesCode bool
}

// relay is how one command starts others.
type relay int

const (
	// indirect relays may run the others any number of times, as xargs does.
	indirect relay = iota
	// plain relays run them once and exit as they do, as timeout does.
	plain
	// launcher relays are plain ones that first prepare a project's environment, as `uv run` does.
	launcher
)

var versionedName = lazy.Regexp(`^(python|pypy|pip)[\d.]*$`)

// name is the program, whatever its folder, its version or (for macOS) its case.
func (c *command) name() string {
	if len(c.words) == 0 {
		return ""
	}
	return programName(c.words[0].text)
}

func programName(text string) string {
	name := strings.ToLower(path.Base(text))
	if match := versionedName().FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return name
}

// fromPath reports whether the program is named bare, and so is the system's and not a file of the project.
func (c *command) fromPath() bool {
	return len(c.words) > 0 && c.words[0].exact() && !strings.Contains(c.words[0].text, "/")
}

func (c *command) arguments() []string {
	if len(c.words) == 0 {
		return nil
	}
	return texts(c.words[1:])
}

// unadorned reports whether the command has no VAR= prefix and no redirection to a file.
func (c *command) unadorned() bool {
	return len(c.assigns) == 0 && len(c.writes) == 0
}

// String spells the command the same way however it was spaced and quoted.
func (c *command) String() string {
	var parts []string
	add := func(prefix string, words ...word) {
		for _, w := range words {
			parts = append(parts, prefix+w.String())
		}
	}
	add("", c.assigns...)
	add("", c.words...)
	add("< ", c.reads...)
	add("> ", c.writes...)
	if c.input != nil {
		add("<<< ", *c.input)
	}
	return strings.Join(parts, " ")
}

// everyCommand yields the commands and all that they start in turn.
func everyCommand(commands []*command) iter.Seq[*command] {
	return func(yield func(*command) bool) {
		anyCommand(commands, func(c *command) bool { return !yield(c) })
	}
}

func anyCommand(commands []*command, is func(*command) bool) bool {
	return slices.ContainsFunc(commands, func(c *command) bool { return is(c) || anyCommand(c.runs, is) })
}

func all[T any](items []T, is func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !is(item) })
}
