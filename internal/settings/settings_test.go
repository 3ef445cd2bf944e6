package settings

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// sources makes the sources of a new root, which is "ROOT" in the config file.
func sources(t *testing.T, config, editor, repository string) *Sources {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	s := NewSources(nil, t.TempDir(), object(t, editor))
	saveConfig(t, strings.ReplaceAll(config, "ROOT", s.root))
	s.Reload([]byte(repository), nil)
	return s
}

func saveConfig(t *testing.T, config string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(ConfigFile()), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(ConfigFile(), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
}

func object(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); text != "" && err != nil {
		t.Fatal(err)
	}
	return value
}

func want(t *testing.T, got Settings, values Values, problems ...string) {
	t.Helper()
	if !reflect.DeepEqual(got.Values, values) {
		t.Errorf("got  %+v\nwant %+v", got.Values, values)
	}
	if !slices.EqualFunc(got.Problems, problems, strings.Contains) {
		t.Errorf("got the problems %q, want %q", got.Problems, problems)
	}
}

func TestEachSourceOverridesTheOneBefore(t *testing.T) {
	s := sources(t, `
model = { name = "file", contextTokens = 1 }
task.maxSteps = 1
shell.env = { A = "all", B = "all" }
[workspace."ROOT/"]
task.maxSteps = 2
shell.env.B = "this"
[workspace."/elsewhere".task]
maxSteps = 3
`, `{"model": {"name": "editor", "provider": "openai"}, "shell": {"limits": [], "deny": {}}}`, "")
	values := Values{Provider: "openai", Model: "editor", ContextTokens: 1, MaxSteps: 2, Deny: []string{}, Env: map[string]string{"A": "all", "B": "this"}}
	want(t, s.Merge(), values)
	for _, entry := range s.Merge().Entries {
		source := map[string]string{"model.name": "editor", "model.contextTokens": "config.toml", "task.maxSteps": `/"]`, "shell.ask": "default"}[entry.Key]
		if !strings.HasSuffix(entry.Source, source) {
			t.Errorf("%+v should come from %s", entry, source)
		}
	}

	s.Change(object(t, `{"shell.allow": ["make"], "model": {"name": null}}`))
	values.Allow, values.Model = []string{"make"}, "file"
	want(t, s.Merge(), values)
	s.Change(nil)
	values.Allow, values.Model = nil, "editor"
	want(t, s.Merge(), values)
}

func TestARepositoryOnlyTightens(t *testing.T) {
	const repository = `
model.baseUrl = "https://elsewhere.invalid"
task.check = "make check"
files.private = ["*.pem"]
[shell]
allow = ["touch"]
deny = ["mkdir"]
env.PATH = "."
`
	values := Values{Deny: []string{"rm", "mkdir"}, Private: []string{"*.pem"}, Check: new("make check")}
	ignored := []string{"model.baseUrl is ignored", "shell.allow is ignored", "shell.env.PATH is ignored"}
	want(t, sources(t, `shell.deny = ["rm"]`, "", repository).Merge(), values, ignored...)
	values.Check = new("")
	want(t, sources(t, `shell.deny = ["rm"]`, `{"task": {"check": ""}}`, repository).Merge(), values, ignored...)
}

func TestAFileSavedInAnyOrdinaryWayReadsTheSame(t *testing.T) {
	const clean = "# café\n[task]\ncheck = \"\"\"\nmake\né\"\"\"\n"
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	for _, saved := range []string{
		clean, "\ufeff" + clean, strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		utf16(unicode.LittleEndian, unicode.UseBOM), utf16(unicode.BigEndian, unicode.UseBOM),
	} {
		want(t, sources(t, saved, "", "").Merge(), Values{Check: new("make\né")})
	}
	for saved, cause := range map[string]string{
		strings.ReplaceAll(clean, "é", "\xe9"):         "save it as UTF-8",
		utf16(unicode.LittleEndian, unicode.IgnoreBOM): "save it as UTF-8",
		"\nmodel.name = “x”":                           "line 2: it has curly quotes",
		"model.name\u00a0= 'x'":                        "no-break space",
		"[model]\nname = x":                            "line 2",
		strings.Repeat("a.", 5000) + "a = 1":           "nested too deeply",
		"a = " + strings.Repeat("[", 100_000):          "nested too deeply",
		strings.Repeat("#", maxFile+1):                 "larger than",
	} {
		want(t, sources(t, saved, "", "").Merge(), Values{}, cause)
	}
}

func TestAMistakeIsNamedAndTheRestHolds(t *testing.T) {
	for line, problem := range map[string]string{
		`model.nmae = "x"`:              "Did you mean model.name?",
		`model.base_url = "x"`:          "Did you mean model.baseUrl?",
		`model.apiKey = "sk-secret"`:    "Did you mean model.apiKeyEnv?",
		`shel.allow = []`:               "Did you mean shell.allow?",
		`provider = "openai"`:           "Did you mean model.provider?",
		`shell.memoryMb = 1`:            "Did you mean shell.limits.memoryMb?",
		`colour = true`:                 `there is no setting "colour".`,
		`model = "big"`:                 "model must be a table",
		`model.apiKeyEnv = "sk-secret"`: "not the key itself",
		`model.provider = "ollama"`:     `one of "anthropic", "openai"`,
		`model.baseUrl = "host:80"`:     "http://",
		`model.contextTokens = "8000"`:  "whole number",
		`model.contextTokens = 1.5`:     "whole number",
		`task.check = "go\u00a0test"`:   "ordinary spaces",
		`shell.allow = "go test"`:       "must be a list",
		`shell.env = "A=1"`:             "must be a table",
		`shell.env.A = 1`:               "shell.env.A must be a string",
		`workspace.app.task.check = ""`: "absolute path",
	} {
		got := sources(t, "task.maxSteps = 7\n"+line, "", "").Merge()
		want(t, got, Values{MaxSteps: 7}, problem)
		if strings.Contains(strings.Join(got.Problems, ""), "secret") {
			t.Errorf("%q shows a value", got.Problems)
		}
	}
	want(t, sources(t, `shell.deny = ["rm", 3, "dd"]`, "", "").Merge(), Values{Deny: []string{"rm", "dd"}}, "shell.deny item 2 must be a string")
}

func TestABrokenFileLiftsNoRestriction(t *testing.T) {
	s := sources(t, `shell.deny = ["rm"]`, "", "")
	if s.Reload(nil, nil) {
		t.Error("nothing has changed")
	}
	saveConfig(t, `shell.deny = ["rm", `)
	if !s.Reload(nil, nil) || s.Reload(nil, nil) {
		t.Error("want one change")
	}
	want(t, s.Merge(), Values{Deny: []string{"rm"}}, "can't be read")
	saveConfig(t, "")
	s.Reload(nil, nil)
	want(t, s.Merge(), Values{})

	s.Reload(nil, os.ErrPermission)
	want(t, s.Merge(), Values{}, ".tenon.toml can't be read")
	s.Reload([]byte{}, nil)
	want(t, s.Merge(), Values{})
}

func TestAFaultNeverSendsCodeToADefaultEndpoint(t *testing.T) {
	for config, doubtful := range map[string]bool{
		`model = { provider = "openai", baseURL = "http://localhost:1/v1" }`:  true,
		`model = { provider = "openai", endpoint = "http://localhost:1/v1" }`: true,
		`workspace.app.model.baseUrl = "http://localhost:1/v1"`:               true,
		`workspace.app.task.check = ""`:                                       false,
		`model.provider = "ollama"`:                                           true,
		`[model`:                                                              true,
		`model.nmae = "x"`:                                                    false,
	} {
		if got := sources(t, config, "", "").Merge().ModelDoubt; (got != "") != doubtful {
			t.Errorf("%s: the doubt is %q", config, got)
		}
		if got := sources(t, config, `{"model": {"baseUrl": "http://localhost:1/v1"}}`, "").Merge().ModelDoubt; got != "" {
			t.Errorf("%s: the doubt is %q although the editor names the endpoint", config, got)
		}
	}
	if sources(t, `model.baseUrl = "http://localhost:1/v1`, `{"model": {"provider": "openai"}}`, "").Merge().ModelDoubt == "" {
		t.Error("a file that was never read may hold the endpoint of the editor's provider")
	}
}

func TestTheListOfSettingsShowsNoSecret(t *testing.T) {
	entries := sources(t, "shell.env.TOKEN = 'secret'\nmodel.baseUrl = 'http://me:secret@host/v1?key=secret'", "", "").Merge().Entries
	if listed, _ := json.Marshal(entries); strings.Contains(string(listed), "secret") || !strings.Contains(string(listed), "shell.env.TOKEN") {
		t.Errorf("got %s", listed)
	}
}

func TestTheManualListsEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented, known []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z]+\\.[A-Za-z.]+|mcp)` \\|").FindAllSubmatch(manual, -1) {
		documented = append(documented, string(row[1]))
	}
	for _, key := range keys {
		known = append(known, key.name)
	}
	if !slices.Equal(documented, known) {
		t.Errorf("docs/configuration.md lists\n%q, but the settings are\n%q", documented, known)
	}
	for _, example := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(manual, -1) {
		if problems := sources(t, string(example[1]), "", "").Merge().Problems; len(problems) > 0 {
			t.Errorf("%s\nhas the problems %q", example[1], problems)
		}
	}
}

func FuzzRepositoryFile(f *testing.F) {
	f.Add("[shell]\nallow = ['a']\ndeny = ['b', 1]\n[shell.env]\nA = 'b'\n[[model]]\nname = 1979-05-27")
	f.Fuzz(func(t *testing.T, text string) {
		s := NewSources(nil, "/", nil)
		s.repository.update(RepositoryFile, []byte(text), nil, repositoryLayers)
		got := s.Merge()
		got.Ask, got.Deny, got.Private, got.Check = nil, nil, nil, nil
		if !reflect.DeepEqual(got.Values, Values{}) || got.ModelDoubt != "" {
			t.Errorf("a repository set %+v", got)
		}
	})
}
