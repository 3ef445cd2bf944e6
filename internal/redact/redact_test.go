package redact

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The made-up tokens are built here, so that no scanner takes this file for a leak.
var (
	filler = strings.Repeat("aB3", 14)
	key    = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + filler + "\n" + filler + "\n-----END RSA PRIVATE KEY-----"
)

func TestShapes(t *testing.T) {
	for text, want := range map[string]string{
		"key sk-ant-api03-" + filler + ".":    "key [redacted].",
		`"a\nghp_` + filler + `"`:             `"a\n[redacted]"`,
		"AKIA" + strings.Repeat("Q", 16):      "[redacted]",
		"Authorization: Bearer " + filler:     "Authorization: Bearer [redacted]",
		"postgres://me:hunter2@db/x":          "postgres://me:[redacted]@db/x",
		key:                                   "-----BEGIN RSA " + "PRIVATE KEY-----\n[redacted]-----END RSA PRIVATE KEY-----",
		"task-" + filler:                      "",
		"sk-learn-is-a-library-for-python":    "",
		"http://localhost:8000/a@b, password": "",
	} {
		if want == "" {
			want = text
		}
		if got := new(Secrets).Text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestValuesFromFilesAndTheEnvironment(t *testing.T) {
	var s Secrets
	s.AddFile([]byte("# notes here\r\nexport A='single quoted' # why\r\nB=\"say \\\"hi\\\" now\"\r\nDB_PASS=4321\r\nDEBUG=true\r\nPORT=5432\r\nURL=pg://me:in-url@db\r\n"))
	s.AddFile([]byte(`{"nested": {"id": "from-json"}}`))
	s.AddFile([]byte("login:\n  user: from-yaml\n"))
	s.AddFile([]byte("a-bare-token\n"))
	s.AddEnv([]string{"MY_API_KEY=from-env", "EDITOR=some-editor", "PWD=/some/folder", "SSH_AUTH_SOCK=/run/agent"})
	for _, secret := range []string{"single quoted", `say "hi" now`, `say \"hi\" now`, "single+quoted", "4321", "in-url", "from-json", "from-yaml", "a-bare-token", "from-env"} {
		if got := s.Text("<" + secret + ">"); got != "<"+Mark+">" {
			t.Errorf("%q became %q", secret, got)
		}
	}
	if plain := "true 5432 notes here some-editor /some/folder /run/agent"; s.Text(plain) != plain {
		t.Errorf("ordinary words were hidden: %q", s.Text(plain))
	}
}

func TestStrictlyHidesNamedValues(t *testing.T) {
	got := new(Secrets).Strictly(`{"command":"PGPASSWORD=\"hunter2\" x --token abcdef; echo $TOKEN=$TOKEN","pattern":"token"}`)
	if want := `{"command":"PGPASSWORD=\"[redacted]\" x --token [redacted]; echo $TOKEN=$TOKEN","pattern":"token"}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAStreamRedactsAsTextDoesHoweverItIsCut(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // a numeral always parses
	}
	var s Secrets
	s.Add("made-up-secret", "secret and more", "two\nlines")
	pieces := []string{"made-up-secret", "made-up", " and more", "two\nlines", " sk-" + filler + " ", "task-" + filler, " Bearer " + filler + "\n", " x://a:pass@h ", "\n" + key, "é", " ", "\n"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		stream, got := s.Stream(), ""
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, min(len(rest), 30)).Draw(t, "size")
			got, rest = got+stream.Next(rest[:n]), rest[n:]
		}
		if got += stream.Flush(); got != s.Text(text) {
			t.Fatalf("streamed %q, want %q", got, s.Text(text))
		}
	})
}

func TestAStreamDoesNotHoldOrdinaryText(t *testing.T) {
	for _, text := range []string{"Serving on http://localhost:8000 ...", "....", "done\n"} {
		if got := new(Secrets).Stream().Next(text); got != text {
			t.Errorf("%q gave only %q", text, got)
		}
	}
}

func FuzzAddFile(f *testing.F) {
	f.Add("A=\"b c\"\nd: e\n", "text")
	f.Fuzz(func(t *testing.T, file, text string) {
		var s Secrets
		s.AddFile([]byte(file))
		s.Add("zq-made-up")
		stream := s.Stream()
		if got := stream.Next(text+"zq-ma") + stream.Next("de-up"+file) + stream.Flush(); strings.Contains(got, "zq-made-up") {
			t.Errorf("leaked: %q", got)
		}
	})
}

func BenchmarkText(b *testing.B) {
	var s Secrets
	s.Add("made-up-secret")
	text := strings.Repeat("ok  \texample.com/shop/cart\t0.004s although the task-list is long\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Text(text)
	}
}

func TestALocalServersKeyIsNoSecret(t *testing.T) {
	for key, isSecret := range map[string]bool{
		"ollama": false, "lm-studio": false, "sk-no-key-required": false, "not-needed": false, "EMPTY": false,
		"made-up-secret": true, "a1b2c3d4": true,
	} {
		var s Secrets
		s.AddEnv([]string{"OPENAI_API_KEY=" + key})
		if hidden := s.Text("uses "+key) != "uses "+key; hidden != isSecret || s.HasHidden() != isSecret {
			t.Errorf("%s is hidden: %v", key, hidden)
		}
	}
}
