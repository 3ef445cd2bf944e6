package index

import (
	"encoding/binary"
	"iter"
	"strings"

	"tenon/symbols"
)

// An Outline is the symbols of one file, packed as they are on disk. The empty string stands for "not known".
//
// It is the number of symbols and then, for each: its name, its kind, the distance of its start line from
// the one before, and the distances from there to its name's line and to its end line.
type Outline string

func packOutline(outline []symbols.Symbol) Outline {
	packed, line := binary.AppendVarint(nil, int64(len(outline))), 0
	for _, symbol := range outline {
		packed = appendString(appendString(packed, symbol.Name), symbol.Kind)
		packed = appendInts(packed, symbol.StartLine-line, symbol.NameLine-symbol.StartLine, symbol.EndLine-symbol.StartLine)
		line = symbol.StartLine
	}
	return Outline(packed)
}

// Symbols yields the symbols in order.
func (o Outline) Symbols() iter.Seq[symbols.Symbol] {
	return func(yield func(symbols.Symbol) bool) {
		r, line := reader{rest: string(o)}, 0
		for range r.count() {
			symbol := symbols.Symbol{Name: r.string(), Kind: r.string()}
			line += r.int()
			symbol.StartLine, symbol.NameLine, symbol.EndLine = line, line+r.int(), line+r.int()
			if !yield(symbol) {
				return
			}
		}
	}
}

// Mentions is a quick test that is true at least when some symbol's name contains part.
func (o Outline) Mentions(part string) bool { return strings.Contains(string(o), part) }
