package syntax

import (
	"slices"
	"strings"
)

// A grammar's scanner keeps its open strings in a buffer of 1 KiB, and some abort the process
// when that fills. These tests err towards refusing, on text far from anything that people write.

// overflowsTemplates is for Kotlin, which aborts at 512 nested strings. Only a "${" that isn't
// plainly closed can hold another string.
func overflowsTemplates(text string) bool {
	const most = 400
	count := 0
	for _, rest, found := strings.Cut(text, "${"); found; _, rest, found = strings.Cut(rest, "${") {
		if i := strings.IndexAny(rest, "}{\"'`/"); i < 0 || rest[i] != '}' {
			count++
		}
	}
	return count > most
}

// overflowsHeredocs is for Bash and Ruby, which miscount the room that open heredocs take, and
// for Ruby's keeping the length of a delimiter in one byte.
func overflowsHeredocs(text string) bool {
	const longest, room, overhead = 200, 900, 8
	var open []string
	used := 0
	for line := range strings.Lines(text) {
		if i := slices.Index(open, strings.TrimSpace(line)); i >= 0 {
			used -= len(open[i]) + overhead
			open = slices.Delete(open, i, i+1)
		}
		for _, rest, found := strings.Cut(line, "<<"); found; _, rest, found = strings.Cut(rest, "<<") {
			word := heredocDelimiter(rest)
			if len(word) > longest || used > room {
				return true
			}
			// After a space, only capitals are taken for a delimiter: Ruby appends with "list << item".
			if word != "" && (rest[0] != ' ' || isUpperCase(word)) {
				open, used = append(open, word), used+len(word)+overhead
			}
		}
	}
	return used > room
}

func heredocDelimiter(afterArrows string) string {
	word := strings.TrimLeft(afterArrows, "-~ \t\\")
	ends := whitespace + "<.,);"
	if strings.IndexAny(word, "'\"`") == 0 {
		word, ends = word[1:], word[:1]+"\n"
	}
	if i := strings.IndexAny(word, ends); i >= 0 {
		word = word[:i]
	}
	return word
}
