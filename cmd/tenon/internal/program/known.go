// Package program readies a program of the person's choosing for a run in a shadow: what it is known to need,
// and a terminal of its own.
package program

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/api"
)

// Needs are what a program can't work without.
type Needs struct {
	own      []place
	unstaged []string
	keys     []string
	// Network says that it is of no use offline.
	Network bool
}

// place is a path below the folder that a variable names, or else below a default under the home folder.
type place struct {
	variable, underHome, below string
	isFile                     bool
}

var providerKeys = strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_BASE_URL OPENAI_API_BASE
	GEMINI_API_KEY OPENROUTER_API_KEY DEEPSEEK_API_KEY`)

// agents are listed by their program's name and their package's.
var agents = []struct {
	names []string
	Needs
}{
	{[]string{"codex", "@openai/codex"}, Needs{
		own: []place{{variable: "CODEX_HOME", underHome: ".codex"}}, keys: []string{"OPENAI_*", "CODEX_*"},
	}},
	{[]string{"claude", "@anthropic-ai/claude-code"}, Needs{
		own:      []place{{variable: "CLAUDE_CONFIG_DIR", underHome: ".claude"}, {underHome: ".claude.json", isFile: true}},
		unstaged: []string{".claude/settings.local.json"}, keys: []string{"ANTHROPIC_*", "CLAUDE_*"},
	}},
	{[]string{"gemini", "@google/gemini-cli"}, Needs{
		own: []place{{underHome: ".gemini"}}, keys: []string{"GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_*"},
	}},
	{[]string{"opencode", "opencode-ai"}, Needs{
		own: []place{
			{variable: "XDG_CONFIG_HOME", underHome: ".config", below: "opencode"},
			{variable: "XDG_DATA_HOME", underHome: ".local/share", below: "opencode"},
			{variable: "XDG_STATE_HOME", underHome: ".local/state", below: "opencode"},
			{variable: "XDG_CACHE_HOME", underHome: ".cache", below: "opencode"},
		},
		keys: append([]string{"OPENCODE_*", "XDG_STATE_HOME"}, providerKeys...),
	}},
	{[]string{"aider", "aider-chat"}, Needs{
		own: []place{{underHome: ".aider"}}, unstaged: []string{".aider*"}, keys: append([]string{"AIDER_*"}, providerKeys...),
	}},
}

// fetchers run a package by its name, which they download first.
var fetchers = []string{"npx", "pnpx", "bunx", "uvx"}

// terminalVariables tell a program what its terminal can do.
var terminalVariables = []string{"TERM", "COLORTERM", "TERM_PROGRAM", "NO_COLOR", "EDITOR", "VISUAL", "PAGER"}

// NeedsOf looks a command line up. A program that isn't known gets nothing beyond what any command has.
func NeedsOf(args []string) Needs {
	name := filepath.Base(args[0])
	isFetched := slices.Contains(fetchers, name)
	if i := slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }); isFetched && i >= 0 {
		if name = args[1+i]; strings.LastIndex(name, "@") > 0 {
			name = name[:strings.LastIndex(name, "@")] // its version
		}
	}
	for _, agent := range agents {
		if slices.Contains(agent.names, name) {
			agent.Network = true
			return agent.Needs
		}
	}
	return Needs{Network: isFetched}
}

// Params makes the program's own folders where they are missing, since it can't make them in the shadow.
func (n Needs) Params(args []string) (api.RunParams, error) {
	params := api.RunParams{Args: args, Unstaged: n.unstaged, PassEnv: slices.Concat(terminalVariables, n.keys)}
	home, err := os.UserHomeDir()
	if err != nil && n.own != nil {
		return params, err
	}
	var errs []error
	for _, place := range n.own {
		path := filepath.Join(cmp.Or(os.Getenv(place.variable), filepath.Join(home, place.underHome)), place.below)
		if !place.isFile {
			errs = append(errs, os.MkdirAll(path, 0o700))
		}
		if _, err := os.Stat(path); err == nil {
			params.Own = append(params.Own, path)
		}
	}
	return params, errors.Join(errs...)
}

// Keys names the variables that are set and that the program gets because of who it is.
func (n Needs) Keys() (names []string) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(n.keys, func(pattern string) bool { matched, _ := filepath.Match(pattern, name); return matched }) &&
			(strings.Contains(name, "KEY") || strings.Contains(name, "TOKEN")) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
