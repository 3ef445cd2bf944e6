package symbols

import (
	"errors"
	"hash/maphash"
	"slices"
	"sync"

	"tenon/symbols/internal/syntax"
)

// The cache spares a second parse when a file is viewed, edited and reviewed in turn.
const maxCachedTexts, maxCachedBytes = 128, 4 << 20

var errNoLanguage = errors.New("there is no grammar for its language")

type cacheKey struct {
	language *syntax.Language
	hash     uint64
	size     int
}

// parsed is the outcome of one parse. A refusal is kept too, so that a time-out is paid once.
type parsed struct {
	key      cacheKey
	facts    syntax.Facts
	err      error
	hasRoles bool
}

type cache struct {
	mu      sync.Mutex // guards entries
	entries []parsed   // least recently used first
}

var (
	recent cache
	seed   = maphash.MakeSeed()
)

func parse(path, text string, withRoles bool) (syntax.Facts, error) {
	language := syntax.LanguageOf(path, text)
	if language == nil {
		return syntax.Facts{}, errNoLanguage
	}
	key := cacheKey{language, maphash.String(seed, text), len(text)}
	entry, ok := recent.get(key)
	if !ok || withRoles && !entry.hasRoles && entry.err == nil {
		entry = parsed{key: key, hasRoles: withRoles}
		entry.facts, entry.err = language.Parse(text, withRoles)
	}
	recent.put(entry)
	return entry.facts, entry.err
}

func (c *cache) get(key cacheKey) (parsed, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.entries, func(e parsed) bool { return e.key == key }); i >= 0 {
		return c.entries[i], true
	}
	return parsed{}, false
}

func (c *cache) put(entry parsed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = append(slices.DeleteFunc(c.entries, func(e parsed) bool { return e.key == entry.key }), entry)
	size := 0
	for _, e := range c.entries {
		size += e.facts.Size()
	}
	for len(c.entries) > maxCachedTexts || size > maxCachedBytes && len(c.entries) > 1 {
		size -= c.entries[0].facts.Size()
		c.entries = slices.Delete(c.entries, 0, 1)
	}
}
