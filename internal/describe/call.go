// Package describe puts a tool call and its result into plain words, the same for every client.
package describe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"tenon/internal/words"
)

const longestSubject = 72

// Call is a tool call in words.
type Call struct {
	// Title is for a call that has ended, Activity for one that runs, and Failure for one that didn't work.
	Title, Activity, Failure string
	// Paths are the files and folders that it names, as it names them.
	Paths []string
}

type verb struct{ done, doing, do string }

var (
	read    = verb{"Read", "Reading", "read"}
	list    = verb{"Listed", "Listing", "list"}
	search  = verb{"Searched", "Searching", "search"}
	run     = verb{"Ran", "Running", "run"}
	outline = verb{"Outlined", "Outlining", "outline"}
	edit    = verb{"Edited", "Editing", "edit"}
	write   = verb{"Wrote", "Writing", "write"}
	remove  = verb{"Deleted", "Deleting", "delete"}
	move    = verb{"Moved", "Moving", "move"}
	create  = verb{"Made", "Making", "make"}
	start   = verb{"Started", "Starting", "start"}
	stop    = verb{"Stopped", "Stopping", "stop"}
	use     = verb{"Used", "Using", "use"}
)

type arguments struct {
	Path, To, Symbol, Pattern, Name, Command, Action string
	Paths                                            []string
	Background                                       any
}

// Of describes a call, whose arguments may be anything that a model wrote.
func Of(tool string, encoded []byte) Call {
	var a arguments
	_ = json.Unmarshal(encoded, &a) // what doesn't fit is left out
	action, subject := a.phrase(tool)
	subject = strings.Join(strings.Fields(words.Shorten(subject, longestSubject)), " ")
	call := Call{
		Title: action.done + " " + subject, Activity: action.doing + " " + subject,
		Failure: "Couldn't " + action.do + " " + subject,
	}
	for _, path := range append([]string{a.Path, a.To}, a.Paths...) {
		if path != "" && action != use {
			call.Paths = append(call.Paths, path)
		}
	}
	return call
}

func (a arguments) phrase(tool string) (verb, string) {
	path := strings.TrimPrefix(a.Path, "./")
	file, within := cmp.Or(path, "a file"), ""
	if path != "" && path != "." {
		within = " in " + path
	}
	switch tool {
	case "view":
		if a.Symbol != "" {
			return read, a.Symbol + within
		}
		return read, file
	case "outline":
		return outline, file
	case "list_dir":
		return list, cmp.Or(strings.TrimPrefix(within, " in "), "the project")
	case "grep":
		return search, fmt.Sprintf("for “%s”%s", a.Pattern, within)
	case "glob":
		return search, "for files like " + a.Pattern
	case "find_symbol":
		return search, "for the definition of " + a.Name
	case "diagnostics":
		return read, "the editor's problems" + within
	case "str_replace":
		return edit, file
	case "write_file":
		return write, file
	case "delete":
		return remove, file
	case "move":
		return move, file + " to " + a.To
	case "make_dir":
		return create, "the folder " + path
	case "git":
		return run, "git " + a.Action
	case "bash":
		if fmt.Sprint(a.Background) == "true" {
			return start, cmp.Or(a.Command, "a command")
		}
		return run, cmp.Or(a.Command, "a command")
	case "job":
		if a.Action == "stop" {
			return stop, "a background command"
		}
		return read, "a command's output"
	}
	if server, name, isRemote := strings.Cut(tool, "__"); isRemote {
		return use, name + " of " + server
	}
	return use, tool
}
