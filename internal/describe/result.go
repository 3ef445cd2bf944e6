package describe

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"tenon/internal/words"
)

const longestDetail = 16 << 10

// Result is the result of a call in words, with nothing that is meant for the model.
type Result struct {
	// Summary is a few words, and Detail is what a person who opens the call sees. Either may be empty.
	Summary, Detail string
	// Failed is set if the call didn't work. A command that ran did work, whatever its exit status.
	Failed bool
}

// data holds the fields of the tools' data that say how much came of a call.
type data struct {
	StartLine, EndLine      int
	Total, ExitCode         *int
	Paths, Symbols, Entries []json.RawMessage
	Stdout, Stderr, JobID   string
}

var (
	sentenceEnd = regexp.MustCompile(`[.;] |\n`)
	// Tools put what they tell the model in square brackets, on a line of its own.
	advice   = regexp.MustCompile(`(?m)^\[[A-Z0-9].* .*\.\]$\n?`)
	readMore = regexp.MustCompile(` Read on with job \{.*\}`)
)

// ResultOf describes a tool's text and data. kind is that of its failure, or "".
func ResultOf(tool, kind, text string, value any) Result {
	var d data
	encoded, _ := json.Marshal(value) // data is made for the wire
	_ = json.Unmarshal(encoded, &d)   // each tool has only some of the fields
	switch {
	case d.ExitCode != nil || tool == "job" && kind == "":
		return d.command(kind)
	case kind != "":
		return Result{Failed: true, Detail: failure(tool, kind, text)}
	}
	detail := tail(advice.ReplaceAllString(text, ""))
	switch tool {
	case "view":
		if d.EndLine == 0 {
			return Result{}
		}
		return Result{Summary: words.Count(d.EndLine-d.StartLine+1, "line")}
	case "str_replace", "write_file":
		return Result{Summary: changedLines(text)}
	case "delete", "move", "make_dir", "bash":
		return Result{}
	case "grep":
		if d.Total != nil {
			return Result{Summary: count(*d.Total, "match", "matches"), Detail: detail}
		}
	case "glob":
		return Result{Summary: words.Count(len(d.Paths), "file"), Detail: detail}
	case "find_symbol", "outline":
		return Result{Summary: words.Count(len(d.Symbols), "definition"), Detail: detail}
	case "list_dir":
		return Result{Summary: count(len(d.Entries), "entry", "entries"), Detail: detail}
	}
	return Result{Detail: detail}
}

// failure keeps the first sentence of an error, unless that would speak of the call's arguments.
func failure(tool, kind, text string) string {
	switch {
	case tool == "str_replace" && kind == "no_match":
		return "The text to replace is not in the file."
	case tool == "str_replace" && kind == "ambiguous":
		return "The text to replace is in the file more than once."
	case tool == "write_file" && kind == "stale":
		return "The model has not read the file as it is now."
	case kind == "invalid_argument":
		return "The model's request was not valid."
	}
	return tail(strings.TrimSuffix(sentenceEnd.Split(text, 2)[0], ".")) + "."
}

func (d data) command(kind string) Result {
	output := strings.TrimSuffix(d.Stdout, "\n") + "\n" + d.Stderr
	result := Result{Detail: tail(readMore.ReplaceAllString(output, ""))}
	switch {
	case kind == "timeout":
		result.Summary = "timed out"
	case kind == "cancelled":
		result.Summary = "cancelled"
	case d.ExitCode != nil && *d.ExitCode != 0:
		result.Summary = fmt.Sprint("exit ", *d.ExitCode)
	}
	return result
}

// changedLines counts the lines that a unified diff adds and removes.
func changedLines(diff string) string {
	_, hunks, found := strings.Cut("\n"+diff, "\n@@ ")
	if !found {
		return ""
	}
	return fmt.Sprintf("+%d -%d", strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-"))
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

func tail(text string) string {
	text = strings.Trim(text, "\n")
	if len(text) <= longestDetail {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-longestDetail:], "")
}
