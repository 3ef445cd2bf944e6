package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tenon/internal/redact"
)

func open(t testing.TB, dir string) *Log {
	secrets := new(redact.Secrets)
	secrets.Add("made-up-secret")
	log := Open(dir, secrets)
	t.Cleanup(func() { log.Close() })
	return log
}

func add(t testing.TB, log *Log, input string) {
	if err := log.Record(Entry{Event: "call", Tool: "bash", Input: input, Outcome: "ok"}); err != nil {
		t.Error(err)
	}
}

func TestNoSecretIsStoredEvenWhereAFieldIsCut(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir)
	add(t, log, "echo made-up-secret; PASSWORD=made-by-hand x")
	add(t, log, strings.Repeat("x", maxField-10)+"made-up-secret")
	data, err := os.ReadFile(filepath.Join(dir, currentName))
	if err != nil || strings.Contains(string(data), "made-") || !strings.Contains(string(data), "echo [redacted]") {
		t.Errorf("%v: %s", err, data)
	}
}

func TestTwoServersShareTheLogAcrossARotation(t *testing.T) {
	dir := t.TempDir()
	var servers sync.WaitGroup
	for server := range 2 {
		log := open(t, dir)
		log.maxFile = 30 << 10
		servers.Go(func() {
			for i := range 200 {
				add(t, log, fmt.Sprint(server, i))
			}
		})
	}
	servers.Wait()
	entries, problems, err := Read(dir, 0)
	if _, missing := os.Stat(filepath.Join(dir, previousName)); len(entries) != 400 || problems != nil || err != nil || missing != nil {
		t.Errorf("%d entries, %q, %v, %v", len(entries), problems, err, missing)
	}
}

func TestTheLogIsBoundedAndKeepsTheLatest(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir)
	log.maxFile = 1000
	for i := range 100 {
		add(t, log, fmt.Sprint(i))
	}
	all, _, _ := Read(dir, 0)
	latest, _, _ := Read(dir, 2)
	if len(all) > 25 || len(latest) != 2 || latest[0].Input != "98" || latest[1].Input != "99" {
		t.Errorf("%d entries, ending in %v", len(all), latest)
	}
}

func TestVersion1Opens(t *testing.T) {
	const line = `{"v":1,"time":"2026-01-02T03:04:05Z","event":"call","taskId":"t","changesetId":"c","tool":"bash","input":"{}","outcome":"failed","detail":"why","durationMs":7}`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "audit.jsonl"), []byte(line+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	want := Entry{time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), "call", "t", "c", "bash", "{}", "failed", "why", 7}
	if entries, problems, err := Read(dir, 0); len(entries) != 1 || entries[0] != want {
		t.Errorf("%v, %q, %v", entries, problems, err)
	}
}

func TestNewerAndTornRecordsAreReported(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, currentName), []byte(`{"v":2,"time":7}`+"\n"+`{"v":1,"ev`), 0o600); err != nil {
		t.Fatal(err)
	}
	add(t, open(t, dir), "after")
	entries, problems, _ := Read(dir, 0)
	if len(entries) != 1 || len(problems) != 2 || !strings.Contains(problems[0], ":1: a newer") || !strings.Contains(problems[1], "damaged") {
		t.Errorf("%v, %q", entries, problems)
	}
}

func BenchmarkRecord(b *testing.B) {
	log := open(b, b.TempDir())
	for b.Loop() {
		add(b, log, `{"pattern":"func NewReader","glob":"**/*.go"}`)
	}
}
