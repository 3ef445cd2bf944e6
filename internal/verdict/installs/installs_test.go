package installs

import (
	"errors"
	"os"
	"slices"
	"testing"

	"tenon/internal/policy"
)

func TestInstallsArePendingAcrossRestartsUntilTheyRunLive(t *testing.T) {
	state := t.TempDir()
	record := Open(state)
	err := errors.Join(
		record.Add("1", "npm i a"), record.Add("1", Line(policy.Install{Command: "npm i b", Dir: "web app"}, ".")),
		record.Add("1", "npm i a"), record.Add("2", "npm i a"))
	if err != nil {
		t.Fatal(err)
	}
	record = Open(state)
	expect := func(id string, want ...string) {
		t.Helper()
		if got, err := record.Pending(id); err != nil || !slices.Equal(got, want) {
			t.Errorf("changeset %s: got %q, %v; want %q", id, got, err, want)
		}
	}
	expect("1", "npm i a", "cd './web app' && npm i b")
	if err := record.RanLive("npm i a && npm test", "."); err != nil {
		t.Fatal(err)
	}
	expect("1", "cd './web app' && npm i b")
	expect("2")
}

func TestARecordThatCannotBeReadIsReportedAndKept(t *testing.T) {
	for _, text := range []string{`{"version": 2, "lines": ["x"]}`, `{"version": 1, "li`} {
		record := Open(t.TempDir())
		if err := errors.Join(record.Add("1", "x"), os.WriteFile(record.path("1"), []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
		_, err := record.Pending("1")
		addErr := record.Add("1", "y")
		if kept, _ := os.ReadFile(record.path("1")); err == nil || addErr == nil || string(kept) != text {
			t.Errorf("%s: got %v and %v, and left %s", text, err, addErr, kept)
		}
	}
}
