package workspace

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tenon/internal/api"
	"tenon/internal/finding"
)

func TestAChangeOnDiskIsAnnouncedAndOutdatesAPass(t *testing.T) {
	for _, name := range []string{"app/closed", "sibling/k"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			top, changed := t.TempDir(), make(chan string, 100)
			put := func(name, text string) {
				name = filepath.Join(top, name)
				if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil ||
					os.WriteFile(name, []byte(text), 0o644) != nil {
					t.Fatal("writing", name)
				}
			}
			for _, name := range []string{"go.work", "app/closed", "sibling/k"} {
				put(name, "one\n")
			}
			w, err := Open(filepath.Join(top, "app"), Options{
				StateHome: t.TempDir(), OnChange: func(id string) { changed <- id },
			})
			if err != nil {
				t.Fatal(err)
			}
			defer w.Close()
			d := &fixture{t: t, Workspace: w}
			c := w.NewChangeset("test")
			d.write(c, "new", "1")
			d.pass(c)
			for len(changed) > 0 {
				<-changed
			}

			ctx, stop := context.WithCancel(t.Context())
			stopped := make(chan struct{})
			go func() { w.AnnounceDiskChanges(ctx); close(stopped) }()
			defer func() { stop(); <-stopped }()
			announced := func(text string, want Tested) {
				put(name, text)
				select {
				case <-changed:
					d.wantTested(c, want)
				case <-time.After(30 * time.Second):
					t.Fatal("nothing was announced")
				}
			}
			announced("two\n", TestsStale)
			announced("one\n", TestsPassed)
		})
	}
}

func TestTheEvidenceSurvivesARestart(t *testing.T) {
	d := newFixture(t, tree{"a": "one\n"})
	c := d.replace(nil, "a", "one", "two")
	d.run(c, c.View(), Check{Command: "test", IsTest: true, ExitCode: 1}, nil)
	found := finding.Finding{Role: finding.Check, Final: true}
	found.Outcome, found.KnownFailures = api.OutcomeNoNewFailures, []api.Test{{Name: "old"}}
	d.must(c.ReviseCheck(c.Evidence(background).CheckID, found))

	c = d.crash(c)
	if got := c.Evidence(background); got.Headline != "No new failures · 1 failed already" {
		t.Errorf("got %+v", got)
	}
	d.must(c.OutdateChecks())
	d.wantTested(c, TestsStale)
}
