// Package filetools has the tools that look at one file or folder, and those that stage changes to one.
// Their descriptions and failures are written for a model: each failure says how to recover.
package filetools

import (
	"strings"
	"unicode/utf8"

	"tenon/tools/internal/tool"
)

// maxBody is the most that a listing takes of a result, which leaves room for its header and notices.
const maxBody = tool.MaxText - 8<<10

// Tools lists the file tools.
func Tools() []tool.Tool {
	return []tool.Tool{
		viewTool(), outlineTool(), listDirTool(), strReplaceTool(), writeFileTool(), makeDirTool(),
		deleteTool(), moveTool(),
	}
}

// clip cuts text to at most size bytes, between characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for back := 1; back < utf8.UTFMax && size > 0 && !utf8.RuneStart(text[size]); back++ {
		size--
	}
	return text[:size]
}

// fitting joins as many lines as fit in a result, and says how many that is.
func fitting(lines []string) (text string, count int) {
	for size := 0; count < len(lines) && size+len(lines[count]) < maxBody; count++ {
		size += len(lines[count]) + 1
	}
	return strings.Join(lines[:count], "\n"), count
}
