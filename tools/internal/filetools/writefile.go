package filetools

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"tenon/internal/linediff"
	"tenon/internal/words"
	"tenon/tools/internal/seen"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

type writeFileArgs struct {
	Path      string `json:"path"`
	Content   string `json:"content"`
	Overwrite *bool  `json:"overwrite,omitempty" jsonschema:"Default: true"`
}

type writeFileData struct {
	Status string `json:"status"`
	editData
}

func writeFileTool() tool.Tool {
	return tool.Define("write_file", `Stage a new file, or the whole content of one that you have viewed in full. `+
		`Makes missing folders.`, tool.Stages, writeFile)
}

func writeFile(_ context.Context, request *tool.Request, args writeFileArgs) tool.Result {
	changeset := request.Open("Write " + args.Path)
	edited, err := changeset.Write(args.Path, args.Content, func(present *workspace.Document) error {
		if present == nil {
			return nil
		}
		return args.mayReplace(present, request.Seen)
	})
	if err != nil {
		return tool.Fail(err)
	}
	lines := linediff.CountLines(edited.After)
	request.Seen.Show(edited.Path, edited.After, 1, lines)
	if !edited.Staged {
		return tool.Result{
			Text: edited.Path + " already has this content. Nothing was staged.",
			Data: writeFileData{Status: "unchanged"},
		}
	}
	status := "overwritten"
	if edited.Created {
		status = "created"
	}
	result, data := editResult(fmt.Sprintf("Staged %s: %s, %s.", edited.Path, status, words.Count(lines, "line")),
		edited)
	result.Data, result.Changeset = writeFileData{status, data}, changeset
	return result
}

// mayReplace refuses a write that would lose text by accident.
func (a writeFileArgs) mayReplace(present *workspace.Document, record *seen.Record) error {
	if a.Overwrite != nil && !*a.Overwrite {
		return workspace.Errorf(workspace.Exists,
			"%s already exists, and overwrite is false. Edit it with str_replace, or choose another path.",
			present.Path)
	}
	content := withLF(strings.TrimPrefix(a.Content, "\uFEFF"))
	if lazy, ok := findPlaceholder(present.Text, content); ok {
		return workspace.Errorf(workspace.InvalidArgument,
			"Line %d of content, %q, is a placeholder: the code of %s that it stands for would be deleted. "+
				"Nothing was staged. Use str_replace for just the part that changes, or give the whole file.",
			lazy.Line, lazy.Text, present.Path)
	}
	if dropped := record.Dropped(present.Path, present.Text, content); len(dropped) > 0 {
		return workspace.Errorf(workspace.Stale,
			"This would drop %s of %s that you haven't seen, or that changed since you looked: %s. Nothing was staged. "+
				"View them (start_line=%d) and write again, keeping what the person needs, or use str_replace.",
			words.Count(len(dropped), "line"), present.Path, words.Some(lineRanges(dropped), 10), dropped[0])
	}
	return nil
}

// lineRanges spells sorted lines as "3", "7-9" and so on.
func lineRanges(lines []int) []string {
	var ranges []string
	for first := 0; first < len(lines); {
		last := first
		for last+1 < len(lines) && lines[last+1] == lines[last]+1 {
			last++
		}
		text := strconv.Itoa(lines[first])
		if last > first {
			text += "-" + strconv.Itoa(lines[last])
		}
		ranges, first = append(ranges, text), last+1
	}
	return ranges
}
