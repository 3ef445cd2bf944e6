package settings

import (
	"strings"

	"tenon/internal/words"
)

// likely is the key that a mistyped one was probably meant to be, or "". A name
// that ends in a dot gets the first key of that group.
func likely(name string) string {
	if len(name) > 80 {
		return ""
	}
	typed := fold(name)
	best, fewest := "", min(3, len(typed)/4)+1
	for _, key := range keys {
		known := fold(key.name)
		edits := words.Distance(typed, known, fewest)
		// The right name in the wrong table, or the beginning of one.
		if lastPart(typed) == lastPart(known) || strings.Contains(typed, ".") && strings.HasPrefix(known, typed) {
			edits = min(edits, 1)
		}
		if edits < fewest {
			best, fewest = key.name, edits
		}
	}
	return best
}

func fold(name string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
}

func lastPart(name string) string {
	return name[strings.LastIndex(name, ".")+1:]
}
