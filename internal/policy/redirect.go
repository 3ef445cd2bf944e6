package policy

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/lazy"
)

var (
	descriptor = lazy.Regexp(`^(\d+-?|-)$`)
	sinks      = setOf("/dev/null /dev/stdout /dev/stderr")
)

func (r *reader) redirect(c *command, redirect *syntax.Redirect) {
	if redirect.N != nil && !descriptor().MatchString(redirect.N.Value) {
		r.unresolved("its redirection sets the variable %s", redirect.N.Value)
	}
	target := readWord(redirect.Word)
	switch op := redirect.Op; {
	case op == syntax.Hdoc || op == syntax.DashHdoc:
		c.input = readHereDocument(redirect)
	case op == syntax.WordHdoc:
		c.input = &target
	case (op == syntax.DplIn || op == syntax.DplOut) && descriptor().MatchString(target.text), sinks[target.text]:
	case op == syntax.RdrIn && !target.dynamic && !isSocket(target.text):
		c.reads = append(c.reads, target)
	default: // bash opens a connection for /dev/tcp, so reading it, or what may be it, is no mere read
		c.writes = append(c.writes, target)
	}
}

func isSocket(name string) bool {
	return strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/")
}

func readHereDocument(redirect *syntax.Redirect) *word {
	var body word
	if redirect.Hdoc == nil {
		return &body
	}
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return &word{text: redirect.Hdoc.Lit()}
	}
	var text strings.Builder
	body.addParts(&text, redirect.Hdoc.Parts, true)
	body.text = text.String()
	if body.dynamic {
		body.source = body.text
	}
	return &body
}
