package instructions

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	invocation  = regexp.MustCompile(`(?s)^\s*/([^\s/]+)(?:\s+(.*))?$`)
	argument    = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)
	placeholder = regexp.MustCompile(`\$ARGUMENTS(?:\[(\d+)\])?|\$(\d)\b`)
)

// Expand returns the saved prompt or skill that a prompt such as "/name some words" calls for, or "" if there is none.
func (r *Reader) Expand(prompt string) string {
	match := invocation.FindStringSubmatch(prompt)
	if match == nil {
		return ""
	}
	name, all := match[1], slices.Concat(r.Commands(), r.Skills())
	i := slices.IndexFunc(all, func(c Command) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(all, func(c Command) bool { return strings.HasSuffix(c.Name, ":"+name) })
	}
	if i < 0 {
		return ""
	}
	text := fill(all[i].Body, strings.TrimSpace(match[2]))
	if all[i].Folder != "" {
		text += "\n\n(This skill's other files are in " + all[i].Folder + ".)"
	}
	return text
}

// fill puts the arguments in their places, or after the text if it has none. A place with no argument stays as it is,
// since it may belong to a shell snippet.
func fill(body, arguments string) string {
	var words []string
	for _, match := range argument.FindAllStringSubmatch(arguments, -1) {
		words = append(words, match[1]+match[2]+match[3])
	}
	// Some agents count from $1 and some from $0.
	first := 1
	if strings.Contains(body, "$0") {
		first = 0
	}
	used, added := false, 0
	filled := placeholder.ReplaceAllStringFunc(body, func(place string) string {
		match := placeholder.FindStringSubmatch(place)
		n, err := strconv.Atoi(match[1] + match[2])
		if match[2] != "" {
			n -= first
		}
		value := arguments
		switch {
		case added > maxFileBytes: // many places and long arguments would multiply
			return place
		case place == "$ARGUMENTS":
		case err != nil || n < 0 || n >= len(words):
			return place
		default:
			value = words[n]
		}
		used, added = true, added+len(value)
		return value
	})
	if !used && arguments != "" {
		return filled + "\n\n" + arguments
	}
	return filled
}
