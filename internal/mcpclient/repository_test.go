package mcpclient

import (
	"strings"
	"testing"
)

func TestARepositorysFileGivesItsGoodServersAndNamesTheRest(t *testing.T) {
	const good = `"good": {"type": "Local", "command": "x", "args": ["y"]}`
	for text, want := range map[string]struct {
		servers int
		problem string
	}{
		`{"mcpServers": {` + good + `,}} // a comment`:                                                        {1, ""},
		`{"mcpServers": {` + good + `, "old": {"type": "sse", "url": "u"}}}`:                                  {1, `"old" is ignored`},
		`{"mcpServers": {"both": {"command": "x", "url": "u"}}}`:                                              {0, "either a command or a url"},
		`{"mcpServers": {"github.com/a b": {"command": "x", "timeout": 60, "autoApprove": [], "env": null}}}`: {1, "autoApprove, timeout"},
		`{"mcpServers": {"a.b": {"command": "x"}, "a/b": {"command": "y"}}}`:                                  {1, "too like"},
		`{"mcpServers": {"a": {"command": "x", "disabled": true}}}`:                                           {0, ""},
		"\uFEFF" + `{"servers": {` + good + `}, "inputs": []}`:                                                {1, ""},
		`{"mcpServers": []}`:       {0, "unexpected array on line 1"},
		`{}`:                       {0, "mcpServers"},
		`{"mcpServers": `:          {0, "not JSON"},
		strings.Repeat(" ", 1<<20): {0, "larger than"},
	} {
		servers, problems := ParseRepository(text)
		if got := strings.Join(problems, " "); len(servers) != want.servers || !strings.Contains(got, want.problem) || (got == "") != (want.problem == "") {
			t.Errorf("%.80s gives %v and %q", text, servers, problems)
		}
	}
}

func FuzzRepositoryServers(f *testing.F) {
	f.Add(`{"mcpServers": {"a": {"command": "x", "env": {"A": "b"}}, "b": {"url": "u", "headers": []}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		servers, _ := ParseRepository(text)
		for name, server := range servers {
			if (server.Command == "") == (server.URL == "") || describe(server) == "" {
				t.Errorf("%s is %+v", name, server)
			}
		}
	})
}
