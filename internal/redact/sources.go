package redact

import (
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"tenon/internal/lazy"
)

var (
	secretName = lazy.Regexp(`(?i)passw|secret|credential|apikey|(^|[_.-])(pass|key|token|auth|pin|salt)$|_pwd$`)
	// ordinaryValue matches settings that sit beside the secrets in a file and turn up all over a command's output.
	ordinaryValue = lazy.Regexp(`(?i)^(.{0,5}|localhost|127\.0\.0\.1|0\.0\.0\.0|development|production|staging|testing|enabled|disabled|default|warning)$`)
	// placeholderKey matches what people give a local model's server, which wants a key but never checks it.
	placeholderKey = lazy.Regexp(`(?i)^(sk-)?([a-z]{0,11}|x+|1234\d{0,4}|token-abc123|` +
		`(lm[-_]studio|llama[-_.]cpp|dummy|fake|local|no|not|any)([-_ ](api|key|token|is|needed|required|used|real))*)$`)
	truthValue = lazy.Regexp(`(?i)^(true|false|none|null)$`)
	setting    = lazy.Regexp(`^(?:export\s+)?["']?([\w./:@-]+?)["']?\s*(?:=|:\s)\s*(.*)$`)
	base64Line = lazy.Regexp(`^[A-Za-z0-9+/]{20,}={0,2}$`)
)

// IsPlaceholderKey reports whether an API key is an ordinary word, such as "ollama". Hiding it would garble output.
func IsPlaceholderKey(key string) bool {
	return placeholderKey().MatchString(key)
}

// AddEnv hides the values of those NAME=value pairs whose names mark them as secret, and passwords in URLs.
func (s *Secrets) AddEnv(environ []string) {
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if secretName().MatchString(name) && !ordinaryValue().MatchString(value) && value[0] != '/' && // a path only leads to one
			(!strings.HasSuffix(name, "API_KEY") || !IsPlaceholderKey(value)) {
			s.Add(value)
		}
		s.addURLPassword(value)
	}
}

// AddFile hides the values in a private file that commands may read: a .env, JSON, YAML, INI or key file.
func (s *Secrets) AddFile(content []byte) {
	text := strings.TrimPrefix(string(content), "\uFEFF")
	var document map[string]any
	if json.Unmarshal([]byte(text), &document) == nil {
		s.addJSON("", document)
		return
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		isComment := strings.HasPrefix(line, "#")
		match := setting().FindStringSubmatch(strings.TrimLeft(line, "# "))
		switch {
		case base64Line().MatchString(line):
			s.Add(line)
		case match != nil && (!isComment || secretName().MatchString(match[1])):
			for _, value := range readings(match[2]) {
				s.addSetting(match[1], value)
			}
		case !isComment && !strings.HasPrefix(line, "[") && !strings.HasPrefix(line, "-----"):
			s.addSetting("", strings.Trim(line, `"'`))
		}
	}
}

// readings lists what a setting's text may mean, since programs differ over quotes, escapes and comments.
func readings(text string) []string {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		value, _, _ := strings.Cut(text, " #")
		return []string{strings.TrimSpace(value)}
	}
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		unquoted, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		return append(strings.Split(unquoted, "\n"), quoted[1:len(quoted)-1])
	}
	value, _, _ := strings.Cut(text[1:], text[:1])
	return []string{value}
}

func (s *Secrets) addJSON(name string, value any) {
	switch value := value.(type) {
	case string:
		for line := range strings.Lines(value) {
			s.addSetting(name, line)
		}
	case []any:
		for _, item := range value {
			s.addJSON(name, item)
		}
	case map[string]any:
		for key, item := range value {
			s.addJSON(key, item)
		}
	}
}

func (s *Secrets) addSetting(name, value string) {
	if !ordinaryValue().MatchString(value) || secretName().MatchString(name) && !truthValue().MatchString(value) {
		s.Add(value)
	}
	s.addURLPassword(value)
}

func (s *Secrets) addURLPassword(value string) {
	if address, err := url.Parse(value); err == nil {
		password, _ := address.User.Password()
		s.Add(password)
	}
}
