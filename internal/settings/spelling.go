package settings

import "strings"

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
		edits := distance(typed, known)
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

// distance is the Levenshtein distance between two short strings.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
