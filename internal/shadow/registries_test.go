package shadow_test

import (
	"slices"
	"testing"

	"tenon/internal/shadow"
)

func TestScrubKeepsTheRegistryAndDropsTheToken(t *testing.T) {
	for text, want := range map[string]string{
		"registry=https://r.example/\n//r.example/:_authToken=SECRET\n": "registry=https://r.example/\n//r.example/:_authToken=\n",
		`npmAuthToken: "SECRET"`:                `npmAuthToken: ""`,
		"<id>r</id><password>SECRET</password>": "<id>r</id><password></password>",
		"repoPassword = SECRET":                 "repoPassword = ",
	} {
		if got, secrets := shadow.Scrub(text); got != want || !slices.Equal(secrets, []string{"SECRET"}) {
			t.Errorf("%q: %q and %q", text, got, secrets)
		}
	}
	if got, secrets := shadow.Scrub("index-url = https://me:pw@r.example/simple"); got != "index-url = https://r.example/simple" || secrets[0] != "me:pw" {
		t.Errorf("a URL: %q and %q", got, secrets)
	}
}

func FuzzScrub(f *testing.F) {
	f.Add("_auth=a\n<password>b</password> x://c:d@e")
	f.Fuzz(func(t *testing.T, text string) {
		if scrubbed, secrets := shadow.Scrub(text); (len(secrets) == 0) != (scrubbed == text) {
			t.Errorf("%q: %q and %q", text, scrubbed, secrets)
		}
	})
}
