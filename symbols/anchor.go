package symbols

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
)

// ErrBadAnchor is the error for a string that no anchor was ever spelled as.
var ErrBadAnchor = errors.New("not an anchor")

var errStale = errors.New("the anchored code has changed or gone")

// An anchor is "@0" and the URL-safe base 64 of: a byte with a bit for each field of the anchor struct that isn't
// zero, those fields as varints, and a check byte. Nothing is kept on the server, so an anchor outlives it.
const anchorPrefix, anchorFormat = "@", "0"

// A stored task may hold the longer form: "@" and the base 32 of the byte 1, every field, and a check byte.
var longEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// anchor describes lines by their content, and by what tells them from other copies of it.
// A hash of zero means that the evidence didn't single these lines out.
type anchor struct {
	line    uint64 // where it began
	count   uint64 // how many lines it has; zero for a symbol, whose length may change
	copies  uint64 // how many places had this content or, for a symbol, this name
	content uint64
	symbol  uint64 // the name of the symbol, or of the one around the lines
	above   uint64
	below   uint64
	file    uint64
}

func (a *anchor) fields() []*uint64 {
	return []*uint64{&a.line, &a.count, &a.copies, &a.content, &a.symbol, &a.above, &a.below, &a.file}
}

func (a anchor) String() string {
	raw := []byte{0}
	for i, field := range a.fields() {
		if *field != 0 {
			raw[0] |= 1 << i
			raw = binary.AppendUvarint(raw, *field)
		}
	}
	return anchorPrefix + anchorFormat + base64.RawURLEncoding.EncodeToString(append(raw, checkByte(raw)))
}

func checkByte(raw []byte) byte { return byte(crc32.ChecksumIEEE(raw)) }

func parseAnchor(text string) (a anchor, _ error) {
	encoded, ok := strings.CutPrefix(strings.TrimSpace(text), anchorPrefix)
	encoded, isShort := strings.CutPrefix(encoded, anchorFormat)
	decode := longEncoding.DecodeString
	if isShort {
		decode = base64.RawURLEncoding.Strict().DecodeString
	}
	raw, err := decode(encoded)
	if !ok || err != nil || len(raw) < 2 || raw[len(raw)-1] != checkByte(raw[:len(raw)-1]) {
		return a, ErrBadAnchor
	}
	present, rest := raw[0], raw[1:len(raw)-1]
	for i, field := range a.fields() {
		if isShort && present&(1<<i) == 0 {
			continue
		}
		value, size := binary.Uvarint(rest)
		if size <= 0 {
			return a, ErrBadAnchor
		}
		*field, rest = value, rest[size:]
	}
	if len(rest) > 0 {
		return a, ErrBadAnchor
	}
	return a, nil
}

// IsAnchor tells an anchor, sound or not, from a symbol's name.
func IsAnchor(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), anchorPrefix)
}

// SymbolAnchor makes an anchor for a symbol of text's outline. It follows the symbol through edits
// to its own body too, unless another symbol has the same name.
func SymbolAnchor(path, text string, s Symbol) string {
	lines, outline := hashLines(text), Outline(path, text)
	a := anchor{symbol: shortHash(s.Name), content: lines.window(s.StartLine, s.EndLine)}
	if a.copies = uint64(len(named(outline, a.symbol))); a.copies > 1 {
		return LineAnchor(path, text, s.StartLine, s.EndLine)
	}
	return a.String()
}

// LineAnchor makes an anchor for the 1-based, inclusive lines of text. It goes stale when they change.
func LineAnchor(path, text string, first, last int) string {
	lines := hashLines(text)
	last = min(last, lines.count())
	first = max(1, min(first, last))
	a := anchor{count: uint64(last - first + 1), content: lines.window(first, last)}
	places := lines.find(a)
	a.copies, a.above, a.below = uint64(len(places)), lines.context(first, -1), lines.context(last, +1)
	if len(places) <= 1 {
		return a.String()
	}
	a.line, a.file = uint64(first), shortHash(text)
	if s, ok := Enclosing(Outline(path, text), first); ok {
		a.symbol = shortHash(s.Name)
	}
	for _, clue := range a.clues(path, text, lines) {
		if sole(places, clue.fits) != first {
			*clue.hash = 0
		}
	}
	return a.String()
}

// ResolveAnchor finds an anchor's lines in text. It never guesses between copies.
// Any error but ErrBadAnchor means that the anchor is stale.
func ResolveAnchor(path, text, encoded string) (first, last int, err error) {
	a, err := parseAnchor(encoded)
	if err != nil {
		return 0, 0, err
	}
	if a.symbol != 0 && a.count == 0 {
		return a.findSymbol(path, text)
	}
	lines := hashLines(text)
	if a.count == 0 && text == "" {
		return 1, 0, nil
	}
	if first = a.choose(path, text, lines); first == 0 {
		return 0, 0, errStale
	}
	return first, first + int(a.count) - 1, nil
}

func (a anchor) findSymbol(path, text string) (first, last int, err error) {
	found := named(Outline(path, text), a.symbol)
	if len(found) > 1 { // it has gained an overload
		lines := hashLines(text)
		found = slices.DeleteFunc(found, func(s Symbol) bool { return lines.window(s.StartLine, s.EndLine) != a.content })
	}
	if len(found) != 1 {
		return 0, 0, errStale
	}
	return found[0].StartLine, found[0].EndLine, nil
}

// choose gives the first line of the anchor's own copy of its content, or zero.
func (a anchor) choose(path, text string, lines lineHashes) int {
	places := lines.find(a)
	switch {
	case len(places) == 1 && a.copies == 1:
		return places[0]
	case a.file == shortHash(text):
		return sole(places, func(line int) bool { return uint64(line) == a.line })
	}
	chosen, missing := 0, false
	for _, clue := range a.clues(path, text, lines) {
		if *clue.hash == 0 {
			continue
		}
		switch place := sole(places, clue.fits); {
		case place == 0:
			missing = true
		case chosen != 0 && place != chosen:
			return 0
		case clue.hash == &a.symbol:
			return place
		default:
			chosen = place
		}
	}
	// With a copy gone, it may be ours, and a twin may have come to stand beside one of our neighbours.
	if missing && uint64(len(places)) < a.copies {
		return 0
	}
	return chosen
}

// clue is one thing that may tell an anchor's lines from their copies.
type clue struct {
	hash *uint64
	fits func(first int) bool
}

// clues lists the evidence, strongest first.
func (a *anchor) clues(path, text string, lines lineHashes) []clue {
	var owners []Symbol
	if a.symbol != 0 {
		owners = named(Outline(path, text), a.symbol)
	}
	return []clue{
		{&a.symbol, func(first int) bool {
			return len(owners) == 1 && owners[0].StartLine <= first && first <= owners[0].EndLine
		}},
		{&a.above, func(first int) bool { return lines.context(first, -1) == a.above }},
		{&a.below, func(first int) bool { return lines.context(first+int(a.count)-1, +1) == a.below }},
	}
}

// sole is the only place that fits, or zero.
func sole(places []int, fits func(int) bool) int {
	found := 0
	for _, place := range places {
		if fits(place) {
			if found != 0 {
				return 0
			}
			found = place
		}
	}
	return found
}

func named(outline []Symbol, hash uint64) []Symbol {
	var found []Symbol
	for _, s := range outline {
		if shortHash(s.Name) == hash {
			found = append(found, s)
		}
	}
	return found
}
