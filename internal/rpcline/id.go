package rpcline

import "tenon/internal/lazy"

// Edge is how many bytes at either end of a message FindID looks at.
const Edge = 512

const (
	idMember     = `\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*`
	stringMember = `\s*"\w+"\s*:\s*"[^"\\]*"\s*`
	shortMember  = `\s*"\w+"\s*:\s*(?:"[^"\\]*"|-?\d+|null)\s*`
)

var (
	idInHead      = lazy.Regexp(`^\s*\{(?:` + stringMember + `,)*` + idMember + `[,}]`)
	idInTail      = lazy.Regexp(`,` + idMember + `(?:,` + stringMember + `)*\}\s*$`)
	responseStart = lazy.Regexp(`^\s*\{(?:` + shortMember + `,)*\s*"(?:result|error)"\s*:`)
)

// FindID finds the id of a message that can't be decoded, before or after its params. It is nil if there is none.
func FindID(head, tail []byte) []byte {
	match := idInHead().FindSubmatch(head[:min(Edge, len(head))])
	if match == nil {
		match = idInTail().FindSubmatch(tail[max(0, len(tail)-Edge):])
	}
	if match == nil {
		return nil
	}
	return match[1]
}

func isResponse(head []byte) bool { return responseStart().Match(head[:min(Edge, len(head))]) }
