package index

import (
	"crypto/sha256"
	"iter"
	"path"
	"strings"
	"sync"

	"tenon/symbols"
)

// An Outline is the symbols of one file, packed as they are on disk. The empty string stands for "not known".
//
// It is the number of symbols and then, for each: its name, its kind (empty if it repeats), the distance of its start
// line from the one before, and the distances from there to its name's line and to its end line.
type Outline string

func packOutline(outline []symbols.Symbol) Outline {
	packed, previous := appendInts(nil, len(outline)), symbols.Symbol{}
	for _, symbol := range outline {
		kind := symbol.Kind
		if kind == previous.Kind {
			kind = ""
		}
		packed = appendString(appendString(packed, symbol.Name), kind)
		packed = appendInts(packed, symbol.StartLine-previous.StartLine, symbol.NameLine-symbol.StartLine, symbol.EndLine-symbol.StartLine)
		previous = symbol
	}
	return Outline(packed)
}

// Symbols yields the symbols in order.
func (o Outline) Symbols() iter.Seq[symbols.Symbol] {
	return func(yield func(symbols.Symbol) bool) {
		r, symbol := reader{rest: string(o)}, symbols.Symbol{}
		for range r.count() {
			symbol.Name = r.string()
			if kind := r.string(); kind != "" {
				symbol.Kind = kind
			}
			symbol.StartLine += r.int()
			symbol.NameLine, symbol.EndLine = symbol.StartLine+r.int(), symbol.StartLine+r.int()
			if !yield(symbol) {
				return
			}
		}
	}
}

// Mentions is a quick test that is true at least when some symbol's name contains part.
func (o Outline) Mentions(part string) bool { return strings.Contains(string(o), part) }

// parses remembers the outlines of one pass, so that copies of a file, as in vendored code, are parsed once.
type parses struct{ outlines sync.Map }

func (p *parses) outline(file string, text []byte) Outline {
	key := struct {
		name string // it chooses the language
		sum  [sha256.Size]byte
	}{path.Base(file), sha256.Sum256(text)}
	outline, known := p.outlines.Load(key)
	if !known {
		outline = packOutline(symbols.Outline(file, string(text)))
		p.outlines.Store(key, outline)
	}
	return outline.(Outline)
}
