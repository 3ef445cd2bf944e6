package redact

import (
	"regexp"
	"strings"

	"tenon/internal/lazy"
)

// shape is a kind of token. Searching for its marker first keeps the regexp off nearly all text.
type shape struct {
	marker string
	// pattern matches from the marker on. Its first group is the secret.
	pattern lazy.Pattern
}

// token is a secret that starts with its marker.
func token(marker, rest string) shape {
	return shape{marker, lazy.Regexp(`^(` + regexp.QuoteMeta(marker) + rest + `)`)}
}

// after is a secret that follows its marker.
func after(marker, rest string) shape {
	return shape{marker, lazy.Regexp(`^` + regexp.QuoteMeta(marker) + rest)}
}

const keyMarker = "-----BEGIN "

var shapes = []shape{
	token("sk-", `[\w-]*[A-Za-z0-9]{16}[\w-]*`),
	token("sk_live_", `\w{16,}`),
	token("gh", `[pousr]_[A-Za-z0-9]{30,}`),
	token("github_pat_", `\w{30,}`),
	token("glpat-", `[\w-]{20,}`),
	token("xox", `[abeprs]-[\w-]{10,}`),
	token("AKIA", `[A-Z0-9]{16}`),
	token("ASIA", `[A-Z0-9]{16}`),
	token("AIza", `[\w-]{35}`),
	token("npm_", `[A-Za-z0-9]{36}`),
	token("hf_", `[A-Za-z0-9]{30,}`),
	token("pypi-", `AgE[\w-]{30,}`),
	token("eyJ", `[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}`),
	after("Bearer ", `([\w.~+/=-]{16,})`),
	after("Authorization: Basic ", `([\w+/=]{8,})`),
	after("://", `[^\s/:@]*:([^\s/@$]+)@`),
	after(keyMarker, `[A-Z ]*PRIVATE KEY[A-Z ]*-----\r?\n?([^-]+)`),
}

// maxToken bounds how far a shape is followed, and so what a stream holds back.
const maxToken = 16 << 10

func findShapes(text string, from int) []span {
	var spans []span
	for _, s := range shapes {
		searched := from
		for start := range occurrences(text, s.marker) {
			if start < searched || !s.mayStart(text, start) {
				continue
			}
			if match := s.pattern().FindStringSubmatchIndex(text[start:min(len(text), start+maxToken)]); match != nil {
				spans = append(spans, span{start + match[2], start + match[3]})
				searched = start + match[1]
			}
		}
	}
	return spans
}

// mayStart rules out a marker in the middle of a word, such as "sk-" in "task-". An escape such as \n is no word.
func (s shape) mayStart(text string, at int) bool {
	return at == 0 || !isWordByte(s.marker[0]) || !isWordByte(text[at-1]) || at > 1 && text[at-2] == '\\'
}

func isWordByte(c byte) bool {
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

var (
	secretWords = []string{
		"password", "passwd", "secret", "token", "apikey", "api_key", "api-key", "access_key", "private_key",
		"credential",
	}
	namedValue = lazy.Regexp(`(?i)((?:--[\w-]*(?:password|token|secret|api-key) |(?:` +
		strings.Join(secretWords, "|") +
		`)\w*(?:\\?["'])? ?[=:] ?)(?:\\?["'])?)[^\s"'\\$&;=][^\s"'\\&;]{3,}`)
)

// Strictly is Text that also hides any value given a secret's name, as in PASSWORD=x or --token x.
// That garbles source code, so it is for text that is stored, not for what a model has to read.
func (s *Secrets) Strictly(text string) string {
	if text = s.Text(text); !containsAny(strings.ToLower(text), secretWords) {
		return text
	}
	return namedValue().ReplaceAllString(text, "${1}"+Mark)
}

func containsAny(text string, parts []string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
