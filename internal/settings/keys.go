// Package settings merges what the person set, in a file and in the editor,
// with the little that a repository may add. It remembers where each value came
// from, and reports what it could not use.
package settings

import (
	"errors"
	"slices"
	"strings"
)

// Values are the settings in force. A zero field takes the default of the package that uses it.
type Values struct {
	Provider, API, Model, BaseURL, APIKeyEnv, Effort       string
	ContextTokens, MaxOutputTokens, StallSeconds, MaxSteps int
	Check                                                  *string
	CheckSeconds                                           int
	Format                                                 string

	Shadow, ContainerImage, ContainerEngine  string
	Writable, ExposeSockets                  []string
	Allow, Ask, Deny, PassEnv, ExposeFiles   []string
	ShadowMB                                 int
	ExposePorts                              []int
	Env                                      map[string]string
	MemoryMB, CPUSeconds, Processes, WriteMB int

	MCPServers map[string]MCPServer

	Encoding          string
	Readable, Private []string
}

// The keys that are more than a row of the table.
const (
	providerKey = "model.provider"
	baseURLKey  = "model.baseUrl"
	checkKey    = "task.check"
	envKey      = "shell.env" // a table, each of whose entries counts as a key
	mcpKey      = "mcp"       // likewise
)

// tightening are the lists that a repository may add to.
var tightening = []string{"shell.ask", "shell.deny", "files.private"}

type key struct {
	name string
	// parse checks a decoded JSON or TOML value, and gives it the type of its field.
	parse func(any) (any, error)
	store func(*Values, any)
}

var keys = []key{
	define(providerKey, oneOf("anthropic", "openai"), func(v *Values) *string { return &v.Provider }),
	define("model.api", oneOf("responses", "chat"), func(v *Values) *string { return &v.API }),
	define("model.name", text, func(v *Values) *string { return &v.Model }),
	define(baseURLKey, address, func(v *Values) *string { return &v.BaseURL }),
	define("model.apiKeyEnv", variable, func(v *Values) *string { return &v.APIKeyEnv }),
	define("model.effort", text, func(v *Values) *string { return &v.Effort }),
	define("model.contextTokens", count, func(v *Values) *int { return &v.ContextTokens }),
	define("model.maxOutputTokens", count, func(v *Values) *int { return &v.MaxOutputTokens }),
	define("model.stallSeconds", count, func(v *Values) *int { return &v.StallSeconds }),
	define("task.maxSteps", count, func(v *Values) *int { return &v.MaxSteps }),
	{checkKey, erase(shellLine), func(v *Values, command any) { v.Check = new(command.(string)) }},
	define("task.checkSeconds", count, func(v *Values) *int { return &v.CheckSeconds }),
	define("task.format", shellLine, func(v *Values) *string { return &v.Format }),
	define("shell.shadow", oneOf("auto", "overlay", "copy", "container"), func(v *Values) *string { return &v.Shadow }),
	define("shell.container.image", text, func(v *Values) *string { return &v.ContainerImage }),
	define("shell.container.engine", path, func(v *Values) *string { return &v.ContainerEngine }),
	define("shell.shadowMb", count, func(v *Values) *int { return &v.ShadowMB }),
	define("shell.allow", list(nonBlank), func(v *Values) *[]string { return &v.Allow }),
	define("shell.ask", list(nonBlank), func(v *Values) *[]string { return &v.Ask }),
	define("shell.deny", list(nonBlank), func(v *Values) *[]string { return &v.Deny }),
	define("shell.passEnv", list(nonBlank), func(v *Values) *[]string { return &v.PassEnv }),
	{envKey, func(any) (any, error) { return nil, errors.New("must be a table of names and values") }, nil},
	define("shell.exposeFiles", list(path), func(v *Values) *[]string { return &v.ExposeFiles }),
	define("shell.exposePorts", list(port), func(v *Values) *[]int { return &v.ExposePorts }),
	define("shell.exposeSockets", list(path), func(v *Values) *[]string { return &v.ExposeSockets }),
	define("shell.writable", list(path), func(v *Values) *[]string { return &v.Writable }),
	define("shell.limits.memoryMb", count, func(v *Values) *int { return &v.MemoryMB }),
	define("shell.limits.cpuSeconds", count, func(v *Values) *int { return &v.CPUSeconds }),
	define("shell.limits.processes", count, func(v *Values) *int { return &v.Processes }),
	define("shell.limits.writeMb", count, func(v *Values) *int { return &v.WriteMB }),
	{mcpKey, func(any) (any, error) { return nil, errors.New("must be a table of servers") }, nil},
	define("files.encoding", text, func(v *Values) *string { return &v.Encoding }),
	define("files.readable", list(path), func(v *Values) *[]string { return &v.Readable }),
	define("files.private", list(glob), func(v *Values) *[]string { return &v.Private }),
}

func define[T any](name string, parse func(any) (T, error), field func(*Values) *T) key {
	return key{name, erase(parse), func(v *Values, value any) { *field(v) = value.(T) }}
}

func erase[T any](parse func(any) (T, error)) func(any) (any, error) {
	return func(raw any) (any, error) { return parse(raw) }
}

func lookup(name string) (key, bool) {
	if entry, ok := strings.CutPrefix(name, envKey+"."); ok {
		return envEntry(entry), true
	}
	if server, ok := strings.CutPrefix(name, mcpKey+"."); ok {
		return mcpEntry(server), true
	}
	if at := slices.IndexFunc(keys, func(k key) bool { return k.name == name }); at >= 0 {
		return keys[at], true
	}
	return key{}, false
}

func envEntry(name string) key {
	parse := func(raw any) (any, error) {
		if !variableName.MatchString(name) {
			return nil, errors.New("must be named with letters, digits and underscores")
		}
		return text(raw)
	}
	return key{envKey + "." + name, parse, func(v *Values, value any) {
		if v.Env == nil {
			v.Env = map[string]string{}
		}
		v.Env[name] = value.(string)
	}}
}
