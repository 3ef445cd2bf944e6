package shadow

import (
	"regexp"
	"strings"
)

// registrySecret matches a password or token in a package manager's settings. Its last group is the value.
var registrySecret = regexp.MustCompile(`(?im)<(?:password|passphrase)>([^<]+)<|` +
	`://([^/\s:@]+:[^/\s@]+@)|` +
	`^[^<\n]*?(?:_auth|token|password|secret|authident)\w*["']?[ \t]*[=:][ \t]*["']?([^\s"']+)`)

// Scrub returns the text of one of the RegistrySettings with its secrets left out, and those secrets.
func Scrub(text string) (scrubbed string, secrets []string) {
	var kept strings.Builder
	from := 0
	for _, groups := range registrySecret.FindAllStringSubmatchIndex(text, -1) {
		start, end := max(groups[2], groups[4], groups[6]), max(groups[3], groups[5], groups[7])
		kept.WriteString(text[from:start])
		secrets = append(secrets, strings.TrimSuffix(text[start:end], "@"))
		from = end
	}
	return kept.String() + text[from:], secrets
}
