package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// layer is what one source sets.
type layer struct {
	source   string
	values   map[string]any // by dotted key; nil stands for JSON's null
	problems []string
	// spoiled holds the keys that the source seems to have meant to set, but didn't.
	spoiled []string
}

func newLayer(source string, tree map[string]any) *layer {
	l := &layer{source: source, values: map[string]any{}}
	l.takeTable("", tree)
	return l
}

func (l *layer) takeTable(prefix string, table map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		l.take(prefix+name, table[name])
	}
}

func (l *layer) take(name string, raw any) {
	table, isTable := raw.(map[string]any)
	key, isKey := lookup(name)
	switch {
	case isGroup(name) && (raw == nil || isEmpty(raw)):
	case isTable && (isGroup(name) || !isKey && len(table) > 0):
		l.takeTable(name+".", table)
	case isKey && raw == nil:
		l.values[name] = nil
	case isKey:
		value, err := key.parse(raw)
		if _, onlyAnItem := errors.AsType[*itemError](err); err == nil || onlyAnItem {
			l.values[name] = value
		}
		if err != nil {
			l.spoil(name, "%s %v, so it is ignored.", name, err)
		}
	case isAddress(raw) && (isGroup(name) || strings.HasPrefix(fold(name), "model") || likely(name) == ""):
		l.spoil(baseURLKey, "there is no setting %.80q that takes an address. Did you mean %s?", name, baseURLKey)
	case isGroup(name):
		l.spoil(likely(name+"."), "%s must be a table of settings, such as %s.", name, likely(name+"."))
	case likely(name) != "":
		l.spoil(likely(name), "there is no setting %.80q. Did you mean %s?", name, likely(name))
	default:
		l.report("there is no setting %.80q. `tenon doctor` lists them all.", name)
	}
}

func (l *layer) report(format string, args ...any) {
	l.problems = append(l.problems, l.source+": "+fmt.Sprintf(format, args...))
}

func (l *layer) spoil(key, format string, args ...any) {
	l.spoiled = append(l.spoiled, key)
	l.report(format, args...)
}

// spoilModelOf notes that a table which was left out may have chosen the model.
func (l *layer) spoilModelOf(left *layer) {
	for _, name := range []string{providerKey, baseURLKey} {
		if left.values[name] != nil || slices.Contains(left.spoiled, name) {
			l.spoiled = append(l.spoiled, name)
		}
	}
}

func isAddress(raw any) bool {
	value, err := address(raw)
	return err == nil && value != ""
}

func isGroup(name string) bool {
	return name == envKey || name == mcpKey || slices.ContainsFunc(keys, func(k key) bool {
		return strings.HasPrefix(k.name, name+".")
	})
}
