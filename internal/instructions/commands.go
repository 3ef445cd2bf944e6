package instructions

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/paths"
)

const (
	maxCommands        = 500
	maxCommandBytes    = 16 << 20 // of all the files of one kind
	maxFolderDepth     = 3
	longestDescription = 1024
)

// Command is a saved prompt or a skill.
type Command struct {
	api.PromptCommand
	Body string
	// Folder holds a skill's other files. It is empty for a saved prompt.
	Folder string
	// OnlyByName is set for a skill that the model isn't told of until the person calls for it.
	OnlyByName bool
}

// unusedFields mean something to other agents. Here permissions and the model are only ever the person's settings.
var unusedFields = []string{"allowed-tools", "model", "hooks", "agent", "context"}

// searched lists the folders of one kind, those that win a name first: the person's, then the nearest.
func (r *Reader) searched(personal string, inProject ...string) (folders []place) {
	if r.configDir != "" {
		folders = append(folders, place{filepath.Join(r.configDir, personal), true})
	}
	for _, folder := range slices.Backward(r.projectFolders()) {
		for _, name := range inProject {
			folders = append(folders, folder.join(name))
		}
	}
	return folders
}

// Commands lists the saved prompts by name. One in a subfolder is named folder:name.
func (r *Reader) Commands() []Command {
	found := collection{Reader: r}
	for _, folder := range r.searched("commands", ".tenon/commands", ".claude/commands") {
		found.addPrompts(folder, nil)
	}
	return found.sorted()
}

// Skills lists the skills by name, and lets tools read the folders of those outside the root.
func (r *Reader) Skills() []Command {
	found := collection{Reader: r}
	for _, folder := range r.searched("skills", ".agents/skills", ".claude/skills") {
		for _, name := range r.list(folder) {
			found.addSkill(folder.join(name))
		}
	}
	return found.sorted()
}

// collection holds commands of one kind, with one of each name.
type collection struct {
	*Reader
	commands []Command
	// looked counts the entries read, which links could make endless.
	looked int
	size   int
	isFull bool
}

func (c *collection) sorted() []Command {
	slices.SortFunc(c.commands, func(a, b Command) int { return strings.Compare(a.Name, b.Name) })
	return c.commands
}

func (c *collection) hasRoom(entry place) bool {
	if c.looked++; !c.isFull && (c.looked > maxCommands || c.size > maxCommandBytes) {
		c.isFull = true
		c.report("%s and those after it are not used: the most is %d, and %d MiB in all.",
			c.name(entry), maxCommands, maxCommandBytes>>20)
	}
	return !c.isFull
}

func (c *collection) addPrompts(folder place, within []string) {
	for _, name := range c.list(folder) {
		switch entry := folder.join(name); {
		case !c.hasRoom(entry):
			return
		case isFolder(entry.path) && len(within) < maxFolderDepth:
			c.addPrompts(entry, append(slices.Clip(within), name))
		case !isMarkdown(name):
			c.report("%s is not used: a command is a file named NAME.md.", c.name(entry))
		default:
			stem := strings.TrimSuffix(name, filepath.Ext(name))
			if command, _, ok := c.load(entry, strings.Join(append(slices.Clip(within), stem), ":")); ok {
				c.add(command)
			}
		}
	}
}

func (c *collection) addSkill(folder place) {
	if !c.hasRoom(folder) {
		return
	}
	names := c.list(folder)
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, "SKILL.md") })
	if i < 0 {
		c.report("%s is not used: a skill is a folder with a SKILL.md.", c.name(folder))
		return
	}
	skill, fields, ok := c.load(folder.join(names[i]), filepath.Base(folder.path))
	if !ok {
		return
	}
	skill.Name, skill.Folder = oneWord(cmp.Or(fields["name"], skill.Name)), c.name(folder)
	skill.OnlyByName = slices.Contains([]string{"true", "yes"}, strings.ToLower(fields["disable-model-invocation"]))
	real := paths.Real(folder.path)
	if !paths.Contains(c.root, real) {
		// A repository's link must not open up some other part of it.
		if !folder.personal && filepath.Base(filepath.Dir(real)) != "skills" {
			c.report("%s is not used: it links out of the project, to something that is no skill.", c.name(folder))
			return
		}
		readable := []string{real}
		// Tools that manage dotfiles link each file, not its folder.
		if file := paths.Real(folder.join(names[i]).path); folder.personal && filepath.Base(file) == names[i] {
			readable = append(readable, filepath.Dir(file))
		}
		c.workspace.AddReadable(readable)
	}
	c.add(skill)
}

func (c *collection) load(file place, name string) (_ Command, fields map[string]string, ok bool) {
	text, err := c.read(file)
	c.size += len(text)
	fields, body := splitFrontMatter(text)
	if err == nil && body == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		c.report("%s is not used: %v.", c.name(file), reason(err))
		return Command{}, nil, false
	}
	unused := slices.DeleteFunc(slices.Clone(unusedFields), func(field string) bool { return fields[field] == "" })
	if len(unused) > 0 {
		c.report("%s is used without its %s.", c.name(file), strings.Join(unused, ", "))
	}
	if strings.Contains(body, "!`") {
		c.report("%s has commands in !`…`. They are not run for it, but the model may run them.", c.name(file))
	}
	firstLine, _, _ := strings.Cut(body, "\n")
	description := []rune(cmp.Or(fields["description"], strings.TrimSpace(strings.TrimLeft(firstLine, "#"))))
	return Command{Body: body, PromptCommand: api.PromptCommand{
		Name: oneWord(name), Description: string(description[:min(len(description), longestDescription)]),
		ArgumentHint: fields["argument-hint"], Source: c.name(file),
	}}, fields, true
}

// oneWord makes a name that can be typed after a slash.
func oneWord(name string) string {
	return strings.Join(strings.Fields(name), "-")
}

func (c *collection) add(command Command) {
	i := slices.IndexFunc(c.commands, func(other Command) bool { return other.Name == command.Name })
	switch {
	case i < 0:
		c.commands = append(c.commands, command)
	case c.commands[i].Body != command.Body: // a link or a copy for another agent is no loss
		c.report("%s is not used: %s has the same name.", command.Source, c.commands[i].Source)
	}
}

// List describes the saved prompts and the skills, and what was found and is not used, rules included.
func (r *Reader) List() api.CommandList {
	describe := func(commands []Command) []api.PromptCommand {
		described := make([]api.PromptCommand, len(commands))
		for i, command := range commands {
			described[i] = command.PromptCommand
		}
		return described
	}
	list := api.CommandList{Commands: describe(r.Commands()), Skills: describe(r.Skills())}
	r.Rules(".")
	list.Ignored = append([]string{}, r.Problems...)
	return list
}
