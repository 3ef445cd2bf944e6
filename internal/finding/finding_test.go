package finding

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"tenon/internal/api"
)

// run reads "command role outcome [final] [exit] [old]".
func run(id int, text string) Run {
	words := strings.Fields(text)
	r := Run{ID: fmt.Sprint(id), Current: !strings.Contains(text, " old")}
	r.Command, r.Role, r.Outcome = words[0], Role(words[1]), api.Outcome(words[2])
	r.Final = strings.Contains(text, " final")
	if r.Failed() || strings.Contains(text, " exit") {
		r.ExitCode, r.CheckFailed = 1, true
	}
	return r
}

func TestWhichRunDecides(t *testing.T) {
	for name, c := range map[string]struct {
		runs     []string
		outcome  api.Outcome
		deciding string
		withheld bool
	}{
		"nothing ran":            {nil, "untested", "", false},
		"only a narrow pass":     {[]string{"b other passed"}, "untested", "0", false},
		"an old narrow pass":     {[]string{"b other passed old"}, "untested", "", false},
		"an old verdict":         {[]string{"a check broken final old", "b other passed old"}, "stale", "0", false},
		"a pass clears no other": {[]string{"a check failing", "b other passed"}, "failing", "0", true},
		"another failure counts": {[]string{"b other failing", "a check passed final"}, "failing", "0", true},
		"unless it passes again": {[]string{"b other failing", "a check passed", "b other passed"}, "passed", "1",
			false},
		"another known failure": {[]string{"a check passed", "b other no_new_failures final"}, "no_new_failures",
			"1", true},
		"that needs the check":     {[]string{"b other no_new_failures final"}, "failing", "0", true},
		"a repeat keeps the first": {[]string{"a check passed final", "a check passed"}, "passed", "0", false},
		"a doubt clears nothing":   {[]string{"a check broken final", "a check untested"}, "broken", "0", true},
		"a check that can't run":   {[]string{"a check untested final exit"}, "untested", "0", true},
		"gives way to a stand-in": {[]string{"a check untested final exit", "b standIn passed final"}, "passed", "1",
			false},
		"the check over that": {[]string{"a check passed", "b standIn passed"}, "passed", "0", false},
	} {
		var runs []Run
		for i, text := range c.runs {
			runs = append(runs, run(i, text))
		}
		if got := Combine(runs); got.Outcome != c.outcome || got.CheckID != c.deciding ||
			(got.Withholds(false) != "") != c.withheld {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAcceptingKnownFailuresLiftsNoOtherGround(t *testing.T) {
	known := run(0, "a check no_new_failures final")
	if got := Combine([]Run{known}); got.Withholds(true) != "" || got.Fails(true) || !got.Fails(false) {
		t.Errorf("%+v", got)
	}
	known.Withheld = "It skips a failing test."
	if got := Combine([]Run{known}); got.Withholds(true) != known.Withheld {
		t.Errorf("%+v", got)
	}
}

func TestAStoredFindingOpens(t *testing.T) {
	const stored = `{"outcome": "passed", "command": "make test", "role": "check", "caveat": "a was skipped", "final": true,
		"warnings": [{"kind": "tests_changed", "message": "In t.py, a was skipped.", "path": "t.py"}]}`
	r := Run{ID: "c1", Current: true}
	if err := json.Unmarshal([]byte(stored), &r.Finding); err != nil {
		t.Fatal(err)
	}
	got := Combine([]Run{r})
	if got.Summary() != "Passed, but a was skipped\nIn t.py, a was skipped." ||
		!reflect.DeepEqual(got.Fixed, []api.Test{}) {
		t.Errorf("%+v", got)
	}
}
