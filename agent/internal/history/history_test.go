package history

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"tenon/agent/internal/model"
	"tenon/internal/api"
)

// The fixture is a version 1 task whose second turn was rewound, and whose server died in the middle of a call
// and of a line. It must stay readable as it is.
const fixtureID = "t-fixture"

func fixture(t *testing.T) Store {
	t.Helper()
	store := Store{Dir: t.TempDir()}
	must(t, os.CopyFS(store.Dir, os.DirFS("testdata/v1")))
	return store
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func outline(events []api.TaskEvent) (text string) {
	for _, e := range events {
		text += fmt.Sprintf("%d:%s%s ", e.Seq, e.Type, e.Status)
	}
	return text
}

func TestVersion1OpensAndRecoversFromACrash(t *testing.T) {
	const want = "1:prompt 2:toolCall 3:toolResult 4:text 5:donecompleted 8:prompt 9:toolCall 10:donefailed "
	store := fixture(t)
	if headers, problems := store.List(); len(headers) != 1 || problems != nil || headers[0].Status != api.Failed || headers[0].Title != "Fix the total" {
		t.Fatalf("the list is %+v, %v", headers, problems)
	}
	if _, events, err := store.Read(fixtureID); outline(events) != want {
		t.Fatalf("before recovery: %s, %v", outline(events), err)
	}

	log, err := store.Open(fixtureID)
	must(t, err)
	log.Recover(func() string { return "m3" })
	must(t, log.Err())
	log.Close()
	if _, events, err := store.Read(fixtureID); outline(events) != want {
		t.Fatalf("after recovery: %s, %v", outline(events), err)
	}

	log, err = store.Open(fixtureID)
	must(t, err)
	defer log.Close()
	transcript := log.Transcript()
	last := transcript.Messages[len(transcript.Messages)-1]
	if len(last.Results) != 1 || last.Results[0].CallID != "call_2" || transcript.Messages[1].Echo == nil || transcript.Rules["."] == "" || transcript.Decisions != 1 {
		t.Errorf("the transcript is %+v", transcript)
	}
	said := append(transcript.Prompts, transcript.Waiting...)
	if got := fmt.Sprint(len(transcript.Waiting), said[0].Paths(), said[0].Text, said[1].Text, said[2].Text); got != "1 [price.py]Fix the totalNow test itBe quick" {
		t.Errorf("the prompts are %s", got)
	}
	if err := log.Rewind(1, errors.New); err == nil || err.Error() != "m1" || log.Transcript().Turn != 2 {
		t.Errorf("a rewind whose mark fails gave %v, at turn %d", err, log.Transcript().Turn)
	}
}

func TestANewerOrDamagedRecordIsReportedAndLeftAlone(t *testing.T) {
	for _, c := range []struct{ file, from, to, want string }{
		{headerFile, `"version":1`, `"version":2,"turns":"many"`, "newer Tenon"},
		{headerFile, `"id"`, `id`, "damaged"},
		{headerFile, `"version":1,`, ``, "damaged"},
	} {
		store := fixture(t)
		path := store.path(fixtureID, c.file)
		data, err := os.ReadFile(path)
		must(t, err)
		data = bytes.Replace(data, []byte(c.from), []byte(c.to), 1)
		must(t, os.WriteFile(path, data, 0o600))

		_, _, readErr := store.Read(fixtureID)
		_, openErr := store.Open(fixtureID)
		for _, err := range []error{readErr, openErr} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %s", c.to, err, c.want)
			}
		}
		if _, problems := store.List(); len(problems) != 1 {
			t.Errorf("%s: the problems are %v", c.to, problems)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(after, data) {
			t.Errorf("%s: the file was changed", c.to)
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	log, err := Store{Dir: t.TempDir()}.Create(Header{ID: NewID(), ChangesetID: "c"})
	must(t, err)
	log.Begin()
	log.Close()
	log.Add(Addition{Message: model.Message{Role: model.User, Text: "Hello"}})
	if log.Err() == nil || len(log.Transcript().Messages) != 1 {
		t.Errorf("got %v, with %v", log.Err(), log.Transcript())
	}
}

// FuzzReplay's seeds cut the fixture off after each line, as a crash would.
func FuzzReplay(f *testing.F) {
	whole, err := os.ReadFile("testdata/v1/" + fixtureID + "/" + logFile)
	if err != nil {
		f.Fatal(err)
	}
	for end, b := range whole {
		if b == '\n' {
			f.Add(whole[:end+1])
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		replayed, size, err := replay(bytes.NewReader(data))
		if err != nil {
			if bytes.HasPrefix(whole, data) {
				t.Fatal(err)
			}
			return
		}
		replayed.transcript.unanswered()
		if want := bytes.LastIndexByte(data, '\n') + 1; size != int64(want) {
			t.Errorf("%d bytes are whole, want %d", size, want)
		}
	})
}

func TestPruneDeletesOnlyOldTasksThatNobodyWants(t *testing.T) {
	store := fixture(t)
	header, err := store.Header(fixtureID)
	must(t, err)
	survives := func(before time.Time, wanted bool) bool {
		must(t, store.Prune(before, func(Header) bool { return wanted }))
		headers, _ := store.List()
		return len(headers) == 1
	}
	later := header.Updated.Add(time.Hour)
	log, err := store.Open(fixtureID)
	must(t, err)
	held := survives(later, false)
	log.Close()
	if recent, wanted, old := survives(header.Updated, false), survives(later, true), survives(later, false); !held || !recent || !wanted || old {
		t.Errorf("kept when held %v, recent %v, wanted %v, old %v", held, recent, wanted, old)
	}
}
