package match

import (
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A state is the offset of its row in the table of transitions, or one of the markers below lineStart.
type state uint32

const (
	rowSize = 256

	unknown   state = 0 // not worked out yet; a byte outside ASCII always stays so
	matched   state = 1
	lineStart state = rowSize

	// The caches are emptied at these sizes, so a pattern with a huge DFA costs time and not memory.
	maxStates    = 4096
	maxKeyBytes  = 8 << 20
	maxWideMoves = 1 << 16
)

// A dfa is built from the program as the text calls for it, one transition at a time.
type dfa struct {
	ctx     context.Context
	program *syntax.Prog
	watches syntax.EmptyOp // the assertions that the program makes

	table    []state
	wide     map[wideMove]state
	keys     []string // by row: the kind of the previous rune, then the live instructions
	states   map[string]state
	keyBytes int

	visited []uint32 // for each instruction, the last round that reached it
	round   uint32
	stack   []uint32
	live    []uint32
	key     []byte
}

type wideMove struct {
	from state
	on   rune
}

// The kinds of previous rune, each spelled as an example of itself.
const (
	afterNothing = '\n'
	afterWord    = 'a'
	afterOther   = ' '
)

func newDFA(ctx context.Context, program *syntax.Prog) *dfa {
	d := &dfa{ctx: ctx, program: program, visited: make([]uint32, len(program.Inst))}
	for _, instruction := range program.Inst {
		if instruction.Op == syntax.InstEmptyWidth {
			d.watches |= syntax.EmptyOp(instruction.Arg)
		}
	}
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.table, d.keys, d.keyBytes = append(d.table[:0], make([]state, rowSize)...), append(d.keys[:0], ""), 0
	d.wide, d.states = map[wideMove]state{}, map[string]state{}
	d.intern([]byte{afterNothing})
}

func (d *dfa) intern(key []byte) state {
	s, known := d.states[string(key)]
	if !known {
		s = state(len(d.table))
		d.table, d.keys = append(d.table, make([]state, rowSize)...), append(d.keys, string(key))
		d.states[d.keys[len(d.keys)-1]] = s
		d.keyBytes += len(key)
	}
	return s
}

// find returns the first offset at which a match ends, or -1. The text starts at the start of a line.
func (d *dfa) find(text []byte) int {
	s, at := lineStart, 0
	for {
		if s, at = run(d.table, s, text, at); at == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[at:])
		if s = d.move(s, r); s == matched {
			return at
		} else if s == unknown {
			return -1
		}
		at += size
	}
	if at > 0 && text[at-1] != '\n' && d.move(s, '\n') == matched {
		return at
	}
	return -1
}

// run follows known transitions for as long as there are any. A search spends its time here.
func run(table []state, s state, text []byte, at int) (state, int) {
	for i, b := range text[at:] {
		next := table[s+state(b)]
		if next < lineStart {
			return s, at + i
		}
		s = next
	}
	return s, len(text)
}

// move returns matched if a match ends just before r, and unknown if the search was cancelled.
func (d *dfa) move(from state, r rune) state {
	if r < utf8.RuneSelf {
		if to := d.table[from+state(r)]; to != unknown {
			return to
		}
	} else if to, known := d.wide[wideMove{from, r}]; known {
		return to
	}
	if len(d.keys) > maxStates || d.keyBytes > maxKeyBytes || len(d.wide) > maxWideMoves {
		if d.ctx.Err() != nil {
			return unknown
		}
		key := d.keys[from/rowSize]
		d.reset()
		from = d.intern([]byte(key))
	}
	to := d.work(d.keys[from/rowSize], r)
	if r < utf8.RuneSelf {
		d.table[from+state(r)] = to
	} else {
		d.wide[wideMove{from, r}] = to
	}
	return to
}

func (d *dfa) work(key string, r rune) state {
	switch {
	case d.advance(key, r):
		return matched
	case r == '\n':
		return lineStart
	}
	d.key = append(d.key[:0], afterOther)
	if d.watches&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0 && syntax.IsWordChar(r) {
		d.key[0] = afterWord
	}
	slices.Sort(d.live)
	for _, pc := range slices.Compact(d.live) {
		d.key = binary.LittleEndian.AppendUint32(d.key, pc)
	}
	return d.intern(d.key)
}

// advance sets live to where r leads from a state's instructions, or from a fresh start. It reports whether a match ends before r.
func (d *dfa) advance(key string, r rune) bool {
	d.round++
	d.live, d.stack = d.live[:0], append(d.stack[:0], uint32(d.program.Start))
	for i := 1; i < len(key); i += 4 {
		d.stack = append(d.stack, binary.LittleEndian.Uint32([]byte(key[i:i+4])))
	}
	holds := syntax.EmptyOpContext(orEdge(rune(key[0])), orEdge(r))
	for len(d.stack) > 0 {
		pc := d.stack[len(d.stack)-1]
		if d.stack = d.stack[:len(d.stack)-1]; d.visited[pc] == d.round {
			continue
		}
		d.visited[pc] = d.round
		switch instruction := &d.program.Inst[pc]; instruction.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstAlt, syntax.InstAltMatch:
			d.stack = append(d.stack, instruction.Out, instruction.Arg)
		case syntax.InstCapture, syntax.InstNop:
			d.stack = append(d.stack, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^holds == 0 {
				d.stack = append(d.stack, instruction.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if instruction.MatchRune(r) {
				d.live = append(d.live, instruction.Out)
			}
		}
	}
	return false
}

// orEdge makes a line feed the edge of the text, since each line is matched alone.
func orEdge(r rune) rune {
	if r == '\n' {
		return -1
	}
	return r
}
