package shadow

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/paths"
	"tenon/internal/runner"
	"tenon/internal/shadow/folders"
)

const (
	traceVariable = "GIT_TRACE2_EVENT"
	traceName     = ".tenon-git-trace"
	maxTraceBytes = 256 << 20
)

var (
	// discardingCommands can put an older version in place of a file, or remove an untracked one.
	discardingCommands = strings.Fields("stash checkout restore reset clean switch checkout-index read-tree apply")
	committingCommands = strings.Fields("commit merge cherry-pick revert rebase am tag")
	// keepsFiles matches the forms of discardingCommands that leave every file as it is, or only add to it.
	keepsFiles = regexp.MustCompile(`\b(stash (list|show)|(checkout -b|switch -c) \S+$|apply( --\w+)* [^-]\S*$|apply$)`)
	gitInLine  = regexp.MustCompile(`\bgit(?: +(?:-[Cc] +\S+|--\S+))* +([a-z-]+)[^;&|\n]*`)
)

// gitTrace finds out which git commands a run used on the project. Git's own trace also tells of those in
// scripts, make targets and aliases. The command line stands in if there is none, as with git before 2.22.
type gitTrace struct {
	line, top, file string
}

// gitUse is what a run did with git.
type gitUse struct {
	ran, discarded, stashed, committed bool
}

func traceGit(command *runner.Command, places Places) *gitTrace {
	trace := &gitTrace{line: strings.Join(command.Args, " "), top: places.Top}
	if places.Temp != "" && runner.Getenv(command.Env, traceVariable) == "" {
		trace.file = filepath.Join(places.RealTemp, traceName)
		command.Env = runner.Setenv(command.Env, traceVariable, path.Join(places.Temp, traceName))
	}
	return trace
}

// read removes the trace's file. A nil trace has seen nothing.
func (t *gitTrace) read() (use gitUse) {
	if t == nil {
		return use
	}
	file, _, err := folders.OpenRegular(t.file)
	if err != nil {
		for _, match := range gitInLine.FindAllStringSubmatch(t.line, -1) {
			use.add(match[1], strings.TrimSpace(match[0]))
		}
		return use
	}
	defer os.Remove(t.file)
	defer file.Close()
	for _, process := range processesIn(io.LimitReader(file, maxTraceBytes)) {
		if paths.Contains(t.top, process.Worktree) {
			use.add(process.Name, strings.Join(process.Argv, " "))
		}
	}
	return use
}

func (u *gitUse) add(name, line string) {
	discards := slices.Contains(discardingCommands, name) && !keepsFiles.MatchString(line)
	u.ran, u.discarded, u.stashed = true, u.discarded || discards, u.stashed || discards && name == "stash"
	u.committed = u.committed || slices.Contains(committingCommands, name)
}

// gitProcess gathers the fields of the events "start", "def_repo" and "cmd_name".
type gitProcess struct {
	Argv           []string
	Worktree, Name string
}

func processesIn(trace io.Reader) map[string]*gitProcess {
	processes := map[string]*gitProcess{}
	for reader := bufio.NewReader(trace); ; {
		line, err := reader.ReadBytes('\n')
		if err != nil {
			return processes
		}
		var event struct {
			Event, Sid string
			gitProcess
		}
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		process := processes[event.Sid]
		if process == nil {
			process = &gitProcess{}
			processes[event.Sid] = process
		}
		switch {
		case event.Event == "start":
			process.Argv = event.Argv
		case event.Event == "def_repo" && process.Worktree == "":
			process.Worktree = event.Worktree
		case event.Event == "cmd_name":
			process.Name = event.Name
		}
	}
}
