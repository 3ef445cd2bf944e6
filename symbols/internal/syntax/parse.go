package syntax

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
)

// Limits on what is parsed. A tree takes some thirty times the memory of its text.
const (
	maxSize = 8 << 20
	// A file over minifiedSize whose lines average over minifiedLine bytes has no outline worth reading.
	minifiedSize, minifiedLine = 64 << 10, 2000
)

var errTooSlow = errors.New("it takes too long to parse")

// timeLimit is some twenty times what ordinary code takes, so that only error recovery run wild reaches it.
func timeLimit(size int) time.Duration {
	return 3*time.Second + 2*time.Second*time.Duration(size)/(1<<20)
}

// Facts are what one parse finds.
type Facts struct {
	Outline []Symbol
	Errors  []Error
	Roles   RoleMap // only if asked for
}

// Size is roughly the memory that the facts hold, in bytes.
func (f Facts) Size() int {
	return 96*(len(f.Outline)+len(f.Errors)) + 24*len(f.Roles.spans)
}

// Parse reads text, or says why it won't.
func (l *Language) Parse(text string, withRoles bool) (Facts, error) {
	switch {
	case len(text) > maxSize:
		return Facts{}, fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	case len(text) > minifiedSize && len(text)/(strings.Count(text, "\n")+1) > minifiedLine:
		return Facts{}, errors.New("it is minified")
	case !strings.Contains(text, "\n") && strings.Contains(text, "\r"):
		return Facts{}, errors.New("its lines end in a lone CR")
	case l.grammar == nil:
		return parseMarkdown(text), nil
	case l.readValid != nil:
		if r, valid := l.readValid(text, withRoles); valid {
			return r.facts(withRoles), nil
		}
	}
	return l.parseWithin(timeLimit(len(text)), text, withRoles)
}

func (l *Language) parseWithin(limit time.Duration, text string, withRoles bool) (Facts, error) {
	defer releaseWhenIdle()
	parser := sitter.NewParser() // one that has timed out can't be used again
	defer parser.Close()
	parser.SetLanguage(l.grammar())
	if l.claim != nil {
		defer l.claim(parser)()
	}
	deadline := time.Now().Add(limit)
	parser.SetOperationLimit(max(1, int(limit.Microseconds())))
	input := text
	if l.disguise != nil {
		input = l.disguise(text)
	}
	// Some grammars want a last line ended, and call it an error otherwise.
	tree, err := parser.ParseCtx(context.Background(), nil, append([]byte(input), '\n'))
	if err != nil {
		return Facts{}, errTooSlow
	}
	defer tree.Close()

	r := reading{source: newSource(text), root: tree.RootNode(), deadline: deadline}
	if r.isTangled() {
		return Facts{}, errors.New("most of it isn't " + l.name)
	}
	if err := r.run(l, false, r.noteMatch); err != nil {
		return Facts{}, err
	}
	if withRoles {
		if err := r.run(l, true, r.noteRoles); err != nil {
			return Facts{}, err
		}
	}
	facts := r.facts(withRoles)
	facts.Errors = r.syntaxErrors()
	return facts, nil
}

// reading gathers what the queries capture in one tree.
type reading struct {
	source
	root     *sitter.Node
	deadline time.Time

	definitions []definition
	leads       map[int]lead // by the offset of their ends
	spans       []span
}

func (r *reading) facts(withRoles bool) Facts {
	outline, names := r.outline()
	if !withRoles {
		return Facts{Outline: outline}
	}
	return Facts{Outline: outline, Roles: newRoleMap(append(r.spans, names...))}
}

func (r *reading) run(l *Language, roles bool, note func(match *sitter.QueryMatch, captures []string)) error {
	q, err := l.compiled(roles)
	if err != nil {
		return err
	}
	cursor := sitter.NewQueryCursor()
	defer cursor.Close()
	cursor.Exec(q.query, r.root)
	for match, ok := cursor.NextMatch(); ok; match, ok = cursor.NextMatch() {
		if time.Now().After(r.deadline) {
			return errTooSlow
		}
		note(match, q.captures)
	}
	return nil
}

func (r *reading) noteRoles(match *sitter.QueryMatch, captures []string) {
	for _, capture := range match.Captures {
		r.spans = append(r.spans, span{capture.Node.StartByte(), capture.Node.EndByte(), Role(captures[capture.Index])})
	}
}
